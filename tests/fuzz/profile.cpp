// The JSON that envresolve stores: profiles of hosts and fleets, and rows of the matrix.
#include "host/profile.hpp"

#include "matrix/matrix.hpp"
#include "support/target.hpp"
#include "util/encoding.hpp"

void envresolve::fuzz(std::string_view input) {
    accepted([&] { fleet_profile({.kinds = {{merged_target(parse_profile(decode_text(input)).kinds)}}}); });
    const std::string origin = "rows";
    const Row row(input, origin, 1);
    const auto written = to_row(row.build(), true);
    expect(accepted([&] { build_from_row(written); }), "a row can be read back");
}
