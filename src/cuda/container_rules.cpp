#include "cuda/container_rules.hpp"

#include "cuda/gpu_names.hpp"

namespace envresolve::inline cuda {
namespace {

/// Negative if the host's is lower. A driver that is known only by its branch is taken for the branch's last.
std::optional<int> compare_versions(const std::string& own, std::string_view wanted) {
    const auto own_parts = words(own, ".");
    const auto wanted_parts = words(wanted, ".");
    for (std::size_t i = 0; i < std::max(own_parts.size(), wanted_parts.size()); ++i) {
        if (i == 1 && own_parts.size() == 1) return 1;
        const auto a = i < own_parts.size() ? parse_number(own_parts[i]) : 0;
        const auto b = i < wanted_parts.size() ? parse_number(wanted_parts[i]) : 0;
        if (!a || !b) return std::nullopt;
        if (a != b) return a < b ? -1 : 1;
    }
    return 0;
}

/// Empty if it is not known.
std::string value_of(const ContainerHost& host, std::string_view key) {
    if (key == "driver") return host.driver.version.str();
    if (key == "cuda" && host.driver.cuda()) return host.driver.cuda()->str();
    if (key == "arch" && host.capability) return host.capability->str();
    return {};
}

bool meets_condition(const ContainerHost& host, std::string_view condition) {
    const auto key = lower(consume_while(condition, is_letter));
    const auto sign = consume_while(condition, [](char c) { return has(std::string_view("<>=!"), c); });
    if (key == "brand") return host.brands.empty() || has(host.brands, lower(condition)) == (sign == "=");
    const auto own = value_of(host, key);
    const auto order = own.empty() ? std::nullopt : compare_versions(own, condition);
    if (!order) return true;
    if (sign == "!=") return *order != 0;
    if (*order == 0) return contains(sign, "=");
    return contains(sign, *order < 0 ? "<" : ">");
}

}  // namespace

Strings brands_of(std::string_view gpu_name) {
    const auto name = lower(gpu_name);
    if (gpu_name_tokens(name).empty() || Capability::parse(name) || contains(name, "jetson")) return {};
    if (contains(name, "titan")) return {"titan", "titanrtx", "geforce"};
    if (contains(name, "geforce")) return {"geforce", "geforcertx"};
    if (contains(name, "quadro")) return {"quadro", "quadrortx"};
    if (contains(name, "rtx")) return {"nvidiartx", "nvidia"};
    if (match_gpus(name).empty()) return {};
    return {"tesla", "nvidia"};
}

std::optional<bool> takes_forward_compatibility(std::string_view gpu_name) {
    const auto brands = brands_of(gpu_name);
    if (has(brands, "tesla")) return true;
    if (has(brands, "geforce")) return false;
    return std::nullopt;
}

bool meets_requirement(const ContainerHost& host, std::string_view requirement) {
    const auto alternatives = words(requirement);
    const auto is_met = [&](std::string_view alternative) {
        return std::ranges::all_of(words(alternative, ","),
                                   [&](std::string_view condition) { return meets_condition(host, condition); });
    };
    return alternatives.empty() || std::ranges::any_of(alternatives, is_met);
}

}  // namespace envresolve::inline cuda
