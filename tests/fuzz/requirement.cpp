// Versions, specifiers, markers, requirements and wheel names. Whatever is accepted must survive being written out.
#include "python/requirement.hpp"

#include "python/wheel_name.hpp"
#include "support/target.hpp"

void envresolve::fuzz(std::string_view input) {
    const auto [text, other_text] = cut(input, "\n");
    const auto other = Version::try_parse(other_text).value_or(Version{.release = {2, 7}});
    const auto python = Python::parse(other_text).value_or(Python{3, 12});
    const auto values = marker_values(python, Platform::linux_x86_64);
    if (const auto version = Version::try_parse(text)) {
        expect(Version::try_parse(version->str()) == version, "a version can be read back");
        expect((*version < other) == (other > *version), "the order of versions is antisymmetric");
    }
    if (const auto specifier = Specifier::parse(text)) {
        const auto again = Specifier::parse(specifier->str());
        expect(again && again->admits(other) == specifier->admits(other), "a specifier can be read back");
    }
    if (const auto marker = Marker::parse(text)) marker->holds(values, other_text);
    if (const auto requirement = Requirement::parse(text)) {
        const auto again = Requirement::parse(requirement->str());
        expect(again && again->str() == requirement->str(), "a requirement can be read back");
        expect(again->applies(values) == requirement->applies(values), "its marker keeps its meaning");
    }
    if (const auto wheel = WheelName::parse(text)) {
        python_accepts(python, Platform::linux_x86_64, wheel->python_tag);
        platform_accepts(Platform::linux_x86_64, wheel->platform_tag);
        glibc_of_tag(wheel->platform_tag);
    }
}
