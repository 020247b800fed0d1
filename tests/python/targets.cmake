add_executable(python_probe python/probe.cpp)
target_compile_options(python_probe PRIVATE -O0)
target_link_libraries(python_probe PRIVATE envresolve_core)
