#include "rocm/bundle.hpp"

#include "util/lists.hpp"

namespace envresolve::rocm {

Result<Bundle> Bundle::parse(std::string_view text) {
    const auto count = parse_number(consume_while(text, is_digit));
    if (!count) return refuse("the bundle '{}' does not start with its count", text);
    Bundle bundle{.count = *count};
    for (auto word : words(text, " ")) {
        if (consume(word, "code=")) {
            bundle.code_version = static_cast<unsigned>(parse_number(word).value_or(0));
        } else if (consume(word, "ccob=")) {
            bundle.compression = static_cast<unsigned>(parse_number(word).value_or(0));
        } else if (const auto target = Gfx::parse(word)) {
            bundle.targets.push_back(*target);
        } else {
            return tl::unexpected(target.error());
        }
    }
    sort_targets(bundle.targets);
    return bundle;
}

std::string Bundle::str() const {
    auto text = fmt::format("{} {}", count, join(strings_of(targets), " "));
    if (code_version != 0) text += fmt::format(" code={}", code_version);
    if (compression != 0) text += fmt::format(" ccob={}", compression);
    return text;
}

void merge_bundle(std::vector<Bundle>& bundles, Bundle more) {
    constexpr std::size_t max_kinds = 2000;
    sort_targets(more.targets);
    const auto same = std::ranges::find_if(bundles, [&](const Bundle& known) {
        return known.targets == more.targets && known.code_version == more.code_version &&
               known.compression == more.compression;
    });
    if (same != bundles.end()) {
        same->count += more.count;
        return;
    }
    if (bundles.size() == max_kinds) throw bad_input("more than the limit of {} distinct sets of targets", max_kinds);
    bundles.push_back(std::move(more));
}

std::size_t bundle_count(const std::vector<Bundle>& bundles) {
    std::size_t count = 0;
    for (const auto& bundle : bundles) count += bundle.count;
    return count;
}

std::vector<Gfx> targets_of(const std::vector<Bundle>& bundles) {
    std::vector<Gfx> targets;
    for (const auto& bundle : bundles) append(targets, bundle.targets);
    sort_targets(targets);
    return targets;
}

}  // namespace envresolve::rocm
