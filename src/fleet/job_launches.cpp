#include "fleet/job_launches.hpp"

#include <span>

#include "environment/locate.hpp"
#include "fleet/job_shell.hpp"
#include "fleet/job_syntax.hpp"
#include "fleet/job_words.hpp"
#include "util/lists.hpp"

namespace envresolve::fleet {
namespace {

using Arguments = std::span<const std::string>;

// Bounds for scripts that source each other, or are no scripts at all.
constexpr int max_script_depth = 5;
constexpr std::size_t max_script_commands = 20000;
constexpr std::size_t max_script_size = 1 << 20;
constexpr std::size_t max_subshells = 32;
constexpr std::size_t max_launches = 8;
constexpr std::size_t max_place_size = 200;

constexpr auto conda_programs = "conda mamba micromamba";
constexpr auto container_programs = "apptainer singularity docker podman enroot shifter ch-run";
constexpr auto module_programs = "module ml spack";
/// They run another command, after options of their own.
constexpr auto wrapper_programs = "srun mpirun mpiexec time timeout exec nohup nice stdbuf numactl taskset env";
constexpr auto shell_programs = "bash sh zsh";

bool is_among(std::string_view name, std::string_view list) { return has(words(list), name); }

bool is_python(std::string_view program) {
    auto name = base_name(program);
    if (name.ends_with(".py")) return true;
    return consume(name, "python") && name.find_first_not_of("0123456789.t") == name.npos;
}

/// The shell that submits the job has been through these, or they only define commands.
bool is_start_up_file(const fs::path& file) {
    return is_among(file.filename().native(), ".bashrc .bash_profile .profile .zshrc bashrc profile") ||
           file.parent_path().filename() == "profile.d" || file.parent_path().filename() == "init";
}

/// The value of `--name VALUE` or `--name=VALUE`, for any of the names.
std::string option_value(Arguments arguments, std::string_view names) {
    for (std::size_t i = 0; i < arguments.size() && !is_python(arguments[i]); ++i) {
        const auto [name, value] = cut(arguments[i], "=");
        if (!is_among(name, names)) continue;
        if (!value.empty()) return std::string(value);
        if (i + 1 < arguments.size()) return arguments[i + 1];
    }
    return {};
}

std::string first_operand(Arguments arguments) {
    const auto found = std::ranges::find_if(arguments, [](const std::string& word) { return !word.starts_with('-'); });
    return found != arguments.end() ? *found : "";
}

class ScriptFollower {
public:
    ScriptFollower(const Job& job, const System& system) : system_(system), state_(ShellState::at_start(job, system)) {
        follow(job.text, job.script);
    }

    Variables variables() const { return state_.launch().variables; }

    std::vector<Launch> launches() && {
        if (launches_.empty()) return {last_in_environment_.value_or(state_.launch())};
        // What runs before any activation, such as `python --version`, is not the job's work.
        const auto is_unchosen = [](const Launch& launch) { return !launch.environment; };
        if (!std::ranges::all_of(launches_, is_unchosen)) {
            std::erase_if(launches_, is_unchosen);
        } else if (last_in_environment_) {
            return {*last_in_environment_};
        }
        return std::move(launches_);
    }

private:
    void follow(std::string_view text, const std::string& file) {
        const auto outer_place = place_;
        const bool outer_is_conditional = is_conditional_;
        std::vector<ShellState> outer_states;
        ++depth_;
        for (const auto& command : read_shell_commands(text)) {
            if (++commands_ > max_script_commands || outer_states.size() > max_subshells) {
                give_up();
                break;
            }
            if (command.kind == ShellCommand::Kind::subshell_begins) {
                outer_states.push_back(state_);
            } else if (command.kind == ShellCommand::Kind::subshell_ends) {
                state_ = std::move(outer_states.back());
                outer_states.pop_back();
            } else {
                place_ =
                    fmt::format("{}:{}: {}", file, command.line, join(command.words, " ").substr(0, max_place_size));
                is_conditional_ = outer_is_conditional || command.is_conditional;
                follow_command(command.words);
            }
        }
        --depth_;
        place_ = outer_place;
        is_conditional_ = outer_is_conditional;
    }

    void follow_command(Arguments typed) {
        const auto program = std::ranges::find_if(typed, [](const auto& word) { return assigned_name(word).empty(); });
        const Arguments assignments(typed.begin(), program);
        if (program == typed.end()) {
            for (const auto& word : assignments) assign(word);
            return;
        }
        if (is_among(*program, "export declare typeset readonly local")) return declare({program, typed.end()});
        Strings arguments;
        for (const auto& word : Arguments(program, typed.end())) append(arguments, expand_word(word, state_.variables));
        if (arguments.empty()) return;
        if (arguments.front() == "eval") {
            // conda's hook only defines its commands, where pixi's activates an environment.
            const auto text = join({program, typed.end()}, " ");
            if (!contains(text, " hook")) give_up();
            return;
        }
        if (follow_builtin(arguments)) return;
        const auto before = state_;
        const bool was_conditional = std::exchange(is_conditional_, false);
        for (const auto& word : assignments) state_.exported.insert(assign(word));
        follow_program(arguments);
        is_conditional_ = was_conditional;
        const auto unfollowed = std::move(state_.unfollowed);
        state_ = before;
        // With no launch seen, the script that could not be read may hold it.
        if (launches_.empty()) state_.unfollowed = unfollowed;
    }

    /// Returns whether it is a command that acts on the shell itself.
    bool follow_builtin(Arguments arguments) {
        const auto name = base_name(arguments.front());
        const auto rest = arguments.subspan(1);
        const auto operand = first_operand(rest);
        if (name == "source" || arguments.front() == ".") {
            if (!rest.empty()) source(rest);
        } else if (name == "cd" || name == "pushd" || name == "popd") {
            change_folder(name == "cd" && rest.empty() ? state_.value("HOME") : operand);
        } else if (name == "unset") {
            for (const auto& variable : rest) unset(variable);
        } else if (name == "for") {
            state_.set(operand, {unknown_part}, place_);
        } else if (name == "set") {
            if (has(rest, "-a") || has(rest, "+a")) state_.exports_all = has(rest, "-a");
        } else {
            return follow_activation(name, rest);
        }
        return true;
    }

    /// Returns whether it is a command that loads a module, or enters or leaves an environment.
    bool follow_activation(std::string_view name, Arguments rest) {
        const auto operand = first_operand(rest);
        if (is_among(name, module_programs)) {
            if (!is_among(operand, "list avail show spider find") && !operand.empty()) give_up();
        } else if (name == "deactivate" || (is_among(name, conda_programs) && operand == "deactivate")) {
            if (!is_conditional_ && !state_.environments.empty()) state_.environments.pop_back();
        } else if (is_among(name, conda_programs) && operand == "activate") {
            activate_conda(first_operand(rest.subspan(1)));
        } else {
            return false;
        }
        return true;
    }

    /// The caller puts the shell's state back afterwards.
    void follow_program(Arguments arguments) {
        const auto& program = arguments.front();
        const auto name = base_name(program);
        const auto rest = arguments.subspan(1);
        const bool runs = first_operand(rest) == "run" || (name != "pixi" && has(rest, "run"));
        if (is_among(name, wrapper_programs)) {
            unwrap(rest);
        } else if (is_among(name, container_programs)) {
            if (name != "shifter" && name != "ch-run" && !is_among(first_operand(rest), "exec run start")) return;
            note_container(container_of_call(arguments, variables()));
        } else if (is_among(name, shell_programs) || name.ends_with(".sh")) {
            follow_shell(name.ends_with(".sh") ? arguments : rest);
        } else if (is_among(name, conda_programs) || name == "uv" || name == "pixi") {
            if (runs) follow_runner(name, rest);
        } else if (const auto prefix = prefix_of_program(program)) {
            choose(*prefix);
            note_launch();
        } else if (is_python(program) || is_in_environment(program)) {
            note_launch();
        } else if (!state_.environments.empty()) {
            last_in_environment_ = state_.launch();
        }
    }

    bool is_in_environment(const std::string& program) const {
        if (state_.environments.empty() || state_.environments.back().prefix.empty() || contains(program, "/"))
            return false;
        // These only manage the environment.
        if (is_among(program, "pip pip3 envresolve") || !is_known(program)) return false;
        return system_.files.is_file(state_.environments.back().prefix / "bin" / program);
    }

    /// For a program that is given by its path. Empty if it is a Python whose environment cannot be found.
    std::optional<fs::path> prefix_of_program(const std::string& program) const {
        const auto path = state_.absolute(program);
        if (!contains(program, "/") || path.parent_path().filename() != "bin") return std::nullopt;
        const auto prefix = path.parent_path().parent_path();
        if (!is_python(program) || program.ends_with(".py"))
            return is_own_environment(prefix) ? std::optional(prefix) : std::nullopt;
        return is_known(path.native()) && system_.files.exists(prefix / "lib") ? prefix : "";
    }

    bool is_own_environment(const fs::path& prefix) const {
        if (!is_known(prefix.native())) return false;
        return system_.files.is_file(prefix / "pyvenv.cfg") || system_.files.is_folder(prefix / "conda-meta");
    }

    /// The wrapper's options are passed over up to the first word that is known as a program.
    void unwrap(Arguments arguments) {
        for (std::size_t i = 0; i < arguments.size(); ++i) {
            const auto& word = arguments[i];
            const auto name = base_name(word);
            if (const std::string variable(assigned_name(word)); !variable.empty()) {
                state_.set(variable, std::string(cut(word, "=").second), place_);
                state_.exported.insert(variable);
            } else if (word == "-u" && i + 1 < arguments.size() && state_.variables.contains(arguments[i + 1])) {
                state_.unset(arguments[++i]);
            } else if (word.starts_with("--container")) {
                return follow_pyxis(arguments.subspan(i));
            } else if (!word.starts_with('-') && !is_among(name, wrapper_programs) && is_program(word)) {
                return follow_program(arguments.subspan(i));
            }
        }
        if (!state_.environments.empty()) last_in_environment_ = state_.launch();
    }

    void follow_pyxis(Arguments arguments) {
        const auto image = option_value(arguments, "--container-image");
        if (image.empty()) return note_container(std::nullopt);
        Strings command{"srun"};
        std::ranges::copy_if(arguments, std::back_inserter(command), [&](const std::string& word) {
            return !word.starts_with("--container") && word != image;
        });
        note_container(container_of_pyxis(image, std::move(command)));
    }

    /// None for an engine whose call is not read.
    void note_container(std::optional<Container> container) {
        const bool is_file = container && container->engine != Container::Engine::docker &&
                             !contains(cut(container->image, "/").first, ":");
        if (is_file) container->image = state_.absolute(container->image);
        choose({});
        note_launch(std::move(container));
    }

    bool is_program(const std::string& word) const {
        const auto name = base_name(word);
        for (const auto* list : {conda_programs, container_programs, shell_programs, "uv pixi"}) {
            if (is_among(name, list)) return true;
        }
        return is_python(word) || name.ends_with(".sh") || is_in_environment(word) || prefix_of_program(word);
    }

    void follow_shell(Arguments arguments) {
        const auto has_text = [](const std::string& word) {
            return glob_matches("-*c", word) && !word.starts_with("--");
        };
        const auto operand = first_operand(arguments);
        if (arguments.empty() ||
            std::ranges::none_of(arguments.first(std::min<std::size_t>(2, arguments.size())), has_text))
            return follow_file(state_.absolute(operand));
        if (depth_ < max_script_depth) return follow(operand, std::string(cut(place_, ": ").first) + ", in the quotes");
        give_up();
    }

    void follow_runner(std::string_view name, Arguments arguments) {
        if (is_among(name, conda_programs)) {
            const auto wanted = option_value(arguments, "-n --name -p --prefix");
            if (!wanted.empty()) activate_conda(wanted);
        } else if (name == "pixi") {
            const auto wanted = option_value(arguments, "-e --environment");
            const auto project = option_value(arguments, "--manifest-path -m");
            choose_in_project(project, fs::path(".pixi/envs") / (wanted.empty() ? "default" : wanted));
        } else if (!has(arguments, "--active")) {
            const auto folder = state_.value("UV_PROJECT_ENVIRONMENT");
            choose_in_project(option_value(arguments, "--project --directory"), folder.empty() ? ".venv" : folder);
        }
        note_launch();
    }

    void choose_in_project(const std::string& project, const fs::path& inside) {
        const auto start = state_.absolute(project);
        const bool can_tell = is_known(start.native()) && is_known(inside.native());
        choose(can_tell ? environment::environment_above(start, {inside}, system_.files).value_or("") : "");
    }

    void source(Arguments arguments) {
        const auto file = state_.absolute(arguments.front());
        if (file.filename() != "activate") {
            if (!is_start_up_file(file)) follow_file(file);
        } else if (arguments.size() > 1 || arguments.front() == "activate") {
            activate_conda(first_operand(arguments.subspan(1)));
        } else {
            const auto prefix = file.parent_path().parent_path();
            activate(is_own_environment(prefix) ? prefix : "");
        }
    }

    void follow_file(const fs::path& file) {
        std::optional<std::string> text;
        try {
            const bool can_read = is_known(file.native()) && system_.files.status(file).size <= max_script_size;
            if (can_read && depth_ < max_script_depth) text = system_.files.read(file);
        } catch (const Error&) {
            return give_up();
        }
        if (!text) return give_up();
        follow(*text, file);
    }

    void activate_conda(const std::string& name) {
        if (!is_known(name) || contains(name, "/")) {
            const auto prefix = state_.absolute(name);
            return activate(is_own_environment(prefix) ? prefix : "");
        }
        auto here = system_;
        here.variables = state_.launch().variables;
        // A login shell sets up conda again where sbatch passes no variables on.
        here.variables.insert(system_.variables.begin(), system_.variables.end());
        activate(environment::conda_environment(name.empty() ? "base" : name, here).value_or(""));
    }

    void activate(const fs::path& prefix) {
        choose(prefix);
        if (state_.environments.back().prefix.empty()) {
            for (const auto* name : {"CONDA_PREFIX", "VIRTUAL_ENV"}) state_.set(name, {unknown_part}, place_);
            return;
        }
        const bool is_conda = system_.files.is_folder(prefix / "conda-meta");
        const std::string variable = is_conda ? "CONDA_PREFIX" : "VIRTUAL_ENV";
        state_.set(variable, prefix, place_);
        state_.variables["PATH"] = (prefix / "bin").native() + ":" + state_.value("PATH");
        state_.exported.insert({variable, "PATH"});
        try {
            const auto hooks = prefix / "etc/conda/activate.d";
            for (const auto& name : system_.files.names_in(hooks)) {
                if (is_conda && name.ends_with(".sh")) follow_file(hooks / name);
            }
        } catch (const Error&) {
            give_up();
        }
    }

    /// Where the choice hangs on a condition, it is known only if no other is made.
    void choose(const fs::path& prefix) {
        const bool differs = !state_.environments.empty() && state_.environments.back().prefix != prefix;
        state_.environments.push_back({.prefix = is_conditional_ && differs ? "" : prefix, .place = place_});
        if (state_.environments.size() > max_subshells) state_.environments.erase(state_.environments.begin());
    }

    void change_folder(const std::string& folder) {
        const bool can_tell = !is_conditional_ && !folder.empty();
        state_.set("PWD", can_tell ? state_.absolute(folder).native() : std::string{unknown_part}, place_);
    }

    void declare(Arguments typed) {
        const bool exports = (typed.front() == "export" && !has(typed, "-n")) || has(typed, "-x");
        for (const auto& word : typed.subspan(1)) {
            if (word.starts_with('-')) continue;
            auto name = assigned_name(word).empty() ? expand_value(word, state_.variables) : assign(word);
            if (!assigned_name(name).empty()) {
                // The whole assignment was in quotes.
                const auto whole = std::exchange(name, std::string(assigned_name(name)));
                set(name, std::string(cut(whole, "=").second));
            }
            if (!is_known(name)) give_up();
            if (exports) state_.exported.insert(name);
        }
    }

    /// Returns the variable's name.
    std::string assign(const std::string& word) {
        std::string name(assigned_name(word));
        const auto start = word[name.size()] == '+' ? state_.value(name) : "";
        set(name, start + expand_value(cut(word, "=").second, state_.variables));
        return name;
    }

    void set(const std::string& name, std::string value) {
        const auto before = state_.value(name);
        if (is_conditional_ && value != before)
            value = name.ends_with("PATH") ? before + ":" + unknown_part : std::string{unknown_part};
        const fs::path first(cut(value, ":").first);
        if (name == "PATH" && first != cut(before, ":").first && first.filename() == "bin") {
            const auto prefix = state_.absolute(first).parent_path();
            if (is_own_environment(prefix)) choose(prefix);
        }
        state_.set(name, value.size() <= max_script_size ? std::move(value) : std::string{unknown_part}, place_);
    }

    void unset(const std::string& name) {
        if (!state_.variables.contains(name)) return;
        if (is_conditional_) return set(name, "");
        state_.unset(name);
    }

    void give_up() {
        if (state_.unfollowed.size() < max_launches) add_unique(state_.unfollowed, place_);
    }

    void note_launch(std::optional<Container> container = {}) {
        auto launch = state_.launch();
        launch.container = std::move(container);
        const auto prefix_of = [](const Launch& any) {
            return any.environment ? std::optional(any.environment->prefix) : std::nullopt;
        };
        std::erase_if(launches_, [&](const Launch& other) {
            return prefix_of(other) == prefix_of(launch) && other.variables == launch.variables &&
                   other.container == launch.container;
        });
        if (launches_.size() == max_launches) launches_.erase(launches_.begin());
        launches_.push_back(std::move(launch));
    }

    const System& system_;
    ShellState state_;
    std::vector<Launch> launches_;
    std::optional<Launch> last_in_environment_;  ///< Of any other program, which may start Python in its turn.
    std::string place_;                          ///< Of the command at hand.
    bool is_conditional_ = false;
    int depth_ = 0;
    std::size_t commands_ = 0;
};

}  // namespace

std::vector<Launch> launches_of(const Job& job, const System& system) {
    std::vector<Launch> launches;
    const ChosenEnvironment place{.place = job.script};
    for (const auto& pod : job.pods) {
        for (const auto& container : pod.containers) launches.push_back({.environment = place, .container = container});
    }
    if (!job.image.empty())
        launches.push_back({.environment = place, .container = container_of_pyxis(job.image, {"sh", "-c", job.text})});
    return launches.empty() ? ScriptFollower(job, system).launches() : launches;
}

Variables variables_after(const std::string& script, const System& system) {
    return ScriptFollower({.text = script}, system).variables();
}

}  // namespace envresolve::fleet
