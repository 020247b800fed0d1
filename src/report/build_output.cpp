#include "report/build_output.hpp"

#include "catalog/baseline.hpp"
#include "report/output.hpp"

namespace envresolve::report {
namespace {

constexpr std::size_t shapes_shown = 6;

/// Names come from the file, and must not start a line of their own.
template <class... Args>
void print_row(fmt::format_string<Args...> format, Args&&... args) {
    print_line("{}", replace_all(fmt::format(format, std::forward<Args>(args)...), "\n", "\\n"));
}

/// Remote inspection names a library that never holds GPU code, and does not fetch it.
bool is_unread(const binary::Library& library) { return library.format.empty(); }

/// " (PTX ISA 8.4, zstd)"
std::string details_of(const std::vector<Image>& images) {
    Strings details;
    for (const auto& image : images) {
        if (image.isa) add_unique(details, "PTX ISA " + image.isa->str());
    }
    for (const auto& image : images) {
        if (image.compression != Image::Compression::none) add_unique(details, name_of(image.compression));
    }
    return details.empty() ? "" : " (" + join(details, ", ") + ")";
}

/// " (code object 6, CCOB 3)"
std::string details_of(const rocm::Bundle& bundle) {
    Strings details;
    if (bundle.code_version != 0) details.push_back(fmt::format("code object {}", bundle.code_version));
    if (bundle.compression != 0) details.push_back(fmt::format("CCOB {}", bundle.compression));
    return details.empty() ? "" : " (" + join(details, ", ") + ")";
}

void print_bundles(const std::string& owner, std::vector<rocm::Bundle> bundles) {
    print_row("  {}: {}", owner, counted(rocm::bundle_count(bundles), "bundle"));
    std::ranges::stable_sort(bundles, std::greater(), &rocm::Bundle::count);
    const auto shown = output_settings().verbose ? bundles.size() : std::min(bundles.size(), shapes_shown);
    for (const auto& bundle : std::span(bundles).first(shown))
        print_row("    {:>5} x {}{}", bundle.count, join(strings_of(bundle.targets), " "), details_of(bundle));
    if (shown < bundles.size())
        print_row("          and {} more; --verbose shows them", counted(bundles.size() - shown, "shape"));
}

void print_amd_code(const binary::Library& library) {
    if (library.bundles.empty()) return print_row("  {}: its GPU code is in kpack archives", library.path);
    print_bundles(library.path, library.bundles);
}

void print_library(const Build& build, const binary::Library& library, const catalog::Catalog& catalog) {
    if (library.has_amd_code()) print_amd_code(library);
    if (library.has_amd_code() && library.shapes.empty()) {
        if (!library.linkage.needed.empty()) print_row("    needs {}", join(library.linkage.needed, " "));
        return;
    }
    const bool hidden = catalog.library(library.path).kind == catalog::KnownLibrary::Kind::hidden;
    print_row("  {}: {}{}{}{}", library.path, library.sampled ? "a sample of the first " : "",
              counted(library.module_count(), "module"), library.cuda ? ", CUDA " + library.cuda->str() : "",
              hidden ? "; the rest of its code is in a form that cannot be read" : "");
    const auto baseline = catalog::baseline_shapes(build, library, catalog);
    std::vector<const Shape*> shapes;
    for (const auto& shape : library.shapes) shapes.push_back(&shape);
    std::ranges::stable_sort(shapes, std::greater(),
                             [&](const Shape* shape) { return std::pair(shape == baseline.front(), shape->modules); });
    const auto shown = output_settings().verbose ? shapes.size() : std::min(shapes.size(), shapes_shown);
    for (const auto* shape : std::span(shapes).first(shown)) {
        print_row("    {:>5} x {}{}{}", shape->modules,
                  shape->images.empty() ? "neither machine code nor PTX" : join(shape->targets(), " "),
                  details_of(shape->images), shape == baseline.front() && shapes.size() > 1 ? "  <- baseline" : "");
    }
    if (shown < shapes.size())
        print_row("          and {} more; --verbose shows them", counted(shapes.size() - shown, "shape"));
    for (const auto& module : library.modules)
        print_row("    at {:#x}: {}", module.offset, join(strings_of(module.images), " "));
    if (!library.linkage.needed.empty()) print_row("    needs {}", join(library.linkage.needed, " "));
}

Json images_json(const std::vector<Image>& images) {
    Json object{{"images", Shape{images}.targets()}};
    for (const auto& image : images) {
        if (image.isa) object["ptx_isa"][image.target()] = image.isa->str();
        if (image.compression != Image::Compression::none)
            object["compression"][image.target()] = name_of(image.compression);
    }
    return object;
}

/// Modules with the same targets count as one shape here, however each is compressed.
Json shapes_json(const binary::Library& library) {
    auto shapes = Json::array();
    for (const auto& shape : library.shapes) {
        const auto images = images_json(shape.images);
        auto same =
            std::ranges::find_if(shapes, [&](const Json& known) { return known["images"] == images["images"]; });
        if (same == shapes.end()) same = shapes.insert(same, Json{{"modules", 0}});
        same->update(images, true);
        (*same)["modules"] = (*same)["modules"].get<std::size_t>() + shape.modules;
    }
    std::ranges::stable_sort(shapes.get_ref<Json::array_t&>(), std::greater(),
                             [](const Json& shape) { return shape["modules"].get<std::size_t>(); });
    return shapes;
}

void print_build_facts(const Build& build) {
    print_row("{}{}", build.label(), build.is_sample() ? "  (a sample: --quick read only the first modules)" : "");
    const auto field = [](const char* name, const std::string& value) {
        if (!value.empty()) print_row("  {:<10}{}", name, value);
    };
    field("Tags", std::string(trim(join(build.python_tags, " ") + " " + build.platform_tag)));
    field("CUDA", build.cuda ? build.cuda->str() : "");
    const auto unread = std::ranges::count_if(build.libraries, is_unread);
    const std::string floor =
        unread != 0 || build.is_sample() ? " or newer, by the libraries that were read in full" : " or newer";
    field("glibc", build.glibc ? build.glibc->str() + floor : "");
    field("libstdc++", build.glibcxx ? "GLIBCXX_" + build.glibcxx->str() + floor : "");
    field("C++ ABI", build.cxx11_abi ? abi_name(*build.cxx11_abi) : "");
    field("Python", build.requires_python);
    Strings always;
    for (const auto& requirement : build.requirements) {
        if (output_settings().verbose || !contains(cut(requirement, ";").second, "extra"))
            always.emplace_back(trim(cut(requirement, ";").first));
    }
    field("Requires", join(always, ", "));
    for (const auto& compiler : build.compilers)
        field("Compiler", fmt::format("{}, CUDA {}", compiler.path, compiler.cuda.str()));
    for (const auto& [library, targets] : build.kernel_files) field(library.c_str(), join(targets, " "));
}

void print_build(const Build& build, const catalog::Catalog& catalog) {
    print_build_facts(build);
    const bool shows_all = build.libraries.size() == 1 || output_settings().verbose;
    std::size_t unread = 0;
    std::size_t without_code = 0;
    std::vector<rocm::Bundle> code_objects;  // Some packages have thousands.
    for (const auto& library : build.libraries) {
        if (is_unread(library)) {
            ++unread;
        } else if (library.format == "hsaco" && !shows_all) {
            rocm::merge_bundle(code_objects, library.bundles.front());
        } else if (library.shapes.empty() && !library.has_amd_code() && !shows_all) {
            ++without_code;
        } else {
            print_library(build, library, catalog);
        }
    }
    if (!code_objects.empty()) print_bundles("Code objects in files of their own", code_objects);
    if (without_code != 0) print_row("  No GPU code in {} of the {} libraries.", without_code, build.libraries.size());
    if (unread != 0) print_row("  Not fetched: {} of the libraries, which are known to hold no GPU code.", unread);
}

void put_amd_code(Json& object, const binary::Library& library) {
    put(object, "kpack_names", library.kpack_names);
    if (library.bundles.empty()) return;
    for (const auto& target : rocm::targets_of(library.bundles)) object["gfx"][target.str()] = std::size_t{0};
    for (const auto& bundle : library.bundles) {
        Json entry{{"count", bundle.count}, {"targets", strings_of(bundle.targets)}};
        if (bundle.code_version != 0) entry["code_object_version"] = bundle.code_version;
        if (bundle.compression != 0) entry["ccob_version"] = bundle.compression;
        object["bundles"].push_back(std::move(entry));
        for (const auto& target : bundle.targets) {
            auto& holders = object["gfx"][target.str()];
            holders = holders.get<std::size_t>() + bundle.count;
        }
    }
}

Json library_json(const binary::Library& library) {
    Json object{
        {"path", library.path}, {"modules", library.module_count()}, {"sass", Json::object()}, {"ptx", Json::object()}};
    std::map<Image, std::size_t> holders;
    for (const auto& shape : library.shapes) {
        for (const auto& target : shape.targets()) holders[must(Image::parse(target))] += shape.modules;
    }
    for (const auto& [image, count] : holders) object[image.is_ptx() ? "ptx" : "sass"][image.target()] = count;
    object["shapes"] = shapes_json(library);
    put_amd_code(object, library);
    put(object, "format", library.format);
    put(object, "machine", library.machine);
    put(object, "cuda", library.cuda);
    object["needed"] = library.linkage.needed;
    put(object, "glibc", library.glibc());
    put(object, "glibcxx", library.glibcxx());
    put(object, "cxx11_abi", library.cxx11_abi);
    if (library.sampled) object["sample"] = true;
    if (is_unread(library)) object["fetched"] = false;
    for (const auto& module : library.modules) {
        Json entry{{"offset", module.offset}, {"size", module.size}};
        entry.update(images_json(module.images));
        object["module_list"].push_back(std::move(entry));
    }
    return object;
}

}  // namespace

Json build_json(const Build& build, const catalog::Catalog& catalog) {
    auto object = package_json(build);
    put(object, "full_version", build.version);
    put(object, "index", build.origin.name());
    put(object, "file", build.file);
    put(object, "sha256", build.sha256);
    if (build.platform) object["platform"] = name_of(*build.platform);
    put(object, "python_tags", build.python_tags);
    put(object, "platform_tag", build.platform_tag);
    put(object, "cuda", build.cuda);
    put(object, "glibc", build.glibc);
    put(object, "glibcxx", build.glibcxx);
    put(object, "cxx11_abi", build.cxx11_abi);
    put(object, "requires_python", build.requires_python);
    put(object, "requirements", build.requirements);
    for (const auto& compiler : build.compilers)
        object["compilers"].push_back({{"path", compiler.path}, {"cuda", compiler.cuda.str()}});
    for (const auto& [library, targets] : build.kernel_files) object["kernel_files"][library] = targets;
    if (const auto* baseline = catalog::baseline_of(build, catalog)) object["baseline"] = baseline->targets();
    return object;
}

void print_inspection(const inspect::Inspection& inspection, const Target& target, const catalog::Catalog& catalog) {
    const auto& judgement = inspection.judgement;
    if (output_settings().json) {
        auto report = judgement ? report_of(target, *judgement) : report_of(target);
        report["libraries"] = Json::array();
        for (const auto& build : inspection.builds) {
            report["packages"].push_back(build_json(*build, catalog));
            for (const auto& library : build->libraries) {
                report["libraries"].push_back(library_json(library));
                report["libraries"].back()["package"] = build->name;
            }
        }
        report["sample"] = std::ranges::any_of(inspection.builds, &Build::is_sample);
        return print_json(report);
    }
    if (output_settings().quiet) return print_findings(judgement.value_or(Judgement()), Outlet::err);
    for (const auto& build : inspection.builds) print_build(*build, catalog);
    if (!judgement) return;
    print_line("{}", describe(target));
    print_findings(*judgement);
    print_verdict(*judgement, target);
}

}  // namespace envresolve::report
