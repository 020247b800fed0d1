#include "explain/excerpt.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "explain/facts.hpp"
#include "explain/key_scanner.hpp"
#include "explain/rule_files.hpp"
#include "explain/signatures.hpp"
#include "os/files.hpp"
#include "util/encoding.hpp"
#include "util/log.hpp"

namespace envresolve::explain {
namespace {

constexpr std::size_t block_size = 256 << 10;  ///< Also how much of the start and of the end is kept whole.
constexpr std::size_t context_before = 1500, context_after = 3000, line_reach = 300;
constexpr std::size_t max_kept_per_pattern = 4, max_tries_per_pattern = 20'000, max_excerpt_size = 4 << 20;

/// A piece of a routine line is not known as one, and would count as evidence. That of a long line is kept.
void drop_cut_line(std::string& text) {
    const auto line_end = text.rfind('\n');
    if (line_end != std::string::npos && text.size() - line_end <= line_reach) text.resize(line_end);
}

/// The same for the piece with which a text starts.
std::size_t cut_line_size(std::string_view text) {
    const auto line_end = text.substr(0, line_reach).find('\n');
    return line_end == std::string_view::npos ? 0 : line_end;
}

/// Appends the next block of the stream. False if the stream ended in it.
bool read_block(Stream& stream, std::string& text) {
    const auto old_size = text.size();
    text.resize(old_size + block_size);
    text.resize(old_size + stream.read_fully(std::span(text).subspan(old_size)));
    return text.size() == old_size + block_size;
}

/// Zero bytes prove nothing: logs on network file systems have runs of them.
bool is_binary(std::string_view start) {
    const auto is_control = [](char c) {
        return c > 0 && c < ' ' && !is_space(c) && !contains("\a\b\x1a\x1b", {&c, 1});
    };
    const auto zeros = static_cast<std::size_t>(std::ranges::count(start, '\0'));
    const auto controls = static_cast<std::size_t>(std::ranges::count_if(start, is_control));
    return 40 * controls > start.size() - zeros;
}

/// The part of a long text that is in memory.
struct Window {
    std::string text;
    std::uint64_t offset = 0;  ///< Of its start in the whole.
};

/// What is worth keeping of a long text: the surroundings of the first matches of each pattern.
class Excerpt {
public:
    /// `sample` is typical of the text.
    explicit Excerpt(std::string_view sample) : scanner_(index_patterns(), sample) {}

    /// The window must have context on both sides of the range.
    void keep_matches(const Window& window, std::size_t begin, std::size_t end) {
        scanner_.scan(window.text, begin, end, [&](std::size_t key, std::size_t place) {
            if (is_new_match(key, window.text, place))
                keep(window, place - std::min(place, context_before), place + context_after);
            return !searches_[key].empty() && text_.size() < max_excerpt_size;
        });
    }

    void keep(const Window& window, std::size_t begin, std::size_t end) {
        end = std::min(end, window.text.size());
        if (window.offset + end <= kept_until_) return;
        if (window.offset + begin > kept_until_) {
            drop_cut_line(text_);
            text_ += "\n\n";
            begin += cut_line_size(std::string_view(window.text).substr(begin, end - begin));
        } else {
            begin = kept_until_ - window.offset;
        }
        text_.append(window.text, begin, end - begin);
        kept_until_ = window.offset + end;
    }

    std::string text() && { return std::move(text_); }

private:
    /// A pattern that is still looked for.
    struct Search {
        const Pattern* pattern = nullptr;
        bool is_signature = false;
        std::size_t matches = 0;
        std::size_t tries = 0;

        bool is_over() const { return matches == max_kept_per_pattern || tries == max_tries_per_pattern; }
    };

    /// Fills `searches_`, and returns the keys in its order.
    Strings index_patterns() {
        Strings keys;
        const auto add = [&](const Pattern& pattern, bool is_signature) {
            if (pattern.key().size() < KeyScanner::shortest_key) return;
            add_unique(keys, pattern.key());
            searches_.resize(keys.size());
            const auto key = static_cast<std::size_t>(std::ranges::find(keys, pattern.key()) - keys.begin());
            searches_[key].push_back({.pattern = &pattern, .is_signature = is_signature});
        };
        for (const auto& signature : signatures()) {
            for (const auto& pattern : signature.patterns) add(pattern, true);
        }
        static const auto unknown_errors = patterns_field(rule_file("passages"), "unknown_errors");
        for (const auto& pattern : unknown_errors) add(pattern, true);
        for (const auto& pattern : fact_patterns()) add(pattern, false);
        return keys;
    }

    /// Whether a line like this was tried for this key before. It remembers the line.
    bool is_repeat(std::size_t key, std::string_view line) {
        const auto hash = hash_without_digits(line, key + 1);
        return std::exchange(tried_lines_[hash % tried_lines_.size()], hash) == hash;
    }

    /// Whether one of the key's patterns matches on the line where the key was found.
    bool is_new_match(std::size_t key, std::string_view text, std::size_t place) {
        const auto before = std::min(place, line_reach);
        const auto near = text.substr(place - before, before + line_reach);
        const auto line_start = near.substr(0, before).rfind('\n') + 1;
        const auto line = near.substr(line_start, near.find('\n', before) - line_start);
        if (is_repeat(key, line)) return false;
        bool matched = false;
        for (auto& search : searches_[key]) {
            ++search.tries;
            const auto match = search.pattern->find(near, line_start);
            if (!match || match->begin >= line_start + line.size()) continue;
            if (search.is_signature && tone_of(line) == Tone::routine) continue;
            ++search.matches;
            matched = true;
        }
        std::erase_if(searches_[key], std::mem_fn(&Search::is_over));
        return matched;
    }

    std::vector<std::vector<Search>> searches_;  ///< By key.
    KeyScanner scanner_;
    std::vector<std::uint64_t> tried_lines_ = std::vector<std::uint64_t>(65521);
    std::string text_;
    std::uint64_t kept_until_ = 0;
};

/// `start` is the first two blocks of the text.
std::string excerpt_of(std::string start, Stream& rest) {
    Window window{.text = std::move(start)};
    Excerpt excerpt(std::string_view(window.text).substr(block_size));
    excerpt.keep(window, 0, block_size + context_after);
    std::size_t scanned = block_size;
    for (bool more = true; more;) {
        more = read_block(rest, window.text);
        if (more && window.text.size() < scanned + 3 * block_size) continue;
        // The last block is left for the next round, since it may turn out to be the end, which is kept whole.
        const auto last_block = std::max(scanned, window.text.size() - block_size);
        excerpt.keep_matches(window, scanned, last_block);
        window.text.erase(0, last_block - context_before);
        window.offset += last_block - context_before;
        scanned = context_before;
    }
    excerpt.keep(window, 0, window.text.size());
    return std::move(excerpt).text();
}

class InputFile final : public Stream {
public:
    explicit InputFile(int descriptor) : file_(descriptor) {
        if (!file_) throw os::system_failure("open it");
        if (::isatty(file_.get()) != 0) log(LogLevel::progress, "paste the error, then press Ctrl-D on a new line");
    }
    std::size_t read(std::span<char> buffer) override { return file_.read_some(buffer); }

private:
    os::Descriptor file_;
};

Error binary_input() {
    return bad_input("this is binary data, not the text of an error; unpack it first if it is compressed");
}

}  // namespace

Report read_report(Stream& stream) {
    const auto utf8 = as_utf8(stream);
    std::string text;
    const bool has_second_block = read_block(*utf8, text);
    if (is_binary(text)) throw binary_input();
    if (has_second_block && read_block(*utf8, text)) text = excerpt_of(std::move(text), *utf8);
    Report report(text);
    if (!trim(report.text()).empty()) return report;
    if (contains(text, {"\0", 1})) throw binary_input();
    throw bad_input("it is empty, so there is nothing to explain; errors go to stderr, so a pipe needs 2>&1");
}

Report read_report(std::string_view bytes) {
    const MemorySource source(bytes);
    return read_report(*source.stream(0, source.size()));
}

Report read_report_file(const std::string& name) {
    const bool is_standard_input = name.empty() || name == "-";
    return located(is_standard_input ? "standard input" : name, [&] {
        InputFile file(is_standard_input ? ::dup(STDIN_FILENO) : ::open(name.c_str(), O_RDONLY | O_CLOEXEC));
        return read_report(file);
    });
}

}  // namespace envresolve::explain
