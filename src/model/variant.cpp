#include "model/variant.hpp"

namespace envresolve::inline model {

Variant Variant::of(CudaVersion cuda) {
    Variant variant;
    variant.kind_ = Kind::cuda;
    variant.cuda_ = cuda.size() > 1 ? cuda.major_minor() : cuda;
    variant.name_ = cuda.size() > 1 ? variant_of(cuda) : "cu" + cuda.str();
    return variant;
}

Variant Variant::of(std::string_view name) {
    Variant variant;
    variant.name_ = name;
    if (name.empty()) return variant;
    variant.kind_ = Kind::other;
    if (name == "cpu") variant.kind_ = Kind::cpu;
    if (name.starts_with("rocm")) variant.kind_ = Kind::rocm;
    if (name.starts_with("xpu")) variant.kind_ = Kind::xpu;
    if (name == "cu" || (name.starts_with("cu") && is_digit(name[2]))) {
        variant.kind_ = Kind::cuda;
        variant.cuda_ = cuda_in_tag(name);
    }
    return variant;
}

std::optional<rocm::RocmVersion> Variant::rocm() const {
    return kind_ == Kind::rocm ? rocm::RocmVersion::try_parse(cut(name_, "rocm").second) : std::nullopt;
}

}  // namespace envresolve::inline model
