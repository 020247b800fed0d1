// conda-forge has no static fmt, and header-only fmt is compiled again in every file, which doubles the build's time.
// So the portable build compiles fmt's definitions here, once.
#ifdef ENVRESOLVE_PORTABLE
#include <fmt/format-inl.h>

template fmt::detail::thousands_sep_result<char> fmt::detail::thousands_sep_impl<char>(fmt::locale_ref);
template char fmt::detail::decimal_point_impl<char>(fmt::locale_ref);
#endif
