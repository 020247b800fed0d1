# The interface target envresolve_dependencies. libcurl, ISA-L and libsquashfuse are opened on first use, so only their
# headers are needed here: linking libcurl would add milliseconds to every start.
find_package(Threads REQUIRED)
add_library(envresolve_dependencies INTERFACE)

foreach(header CLI/CLI.hpp archive.h curl/curl.h fmt/format.h inja/inja.hpp isa-l/igzip_lib.h nlohmann/json.hpp
               openssl/evp.h rapidjson/encodedstream.h squashfuse/squashfuse.h tl/expected.hpp toml++/toml.h
               yaml-cpp/yaml.h zlib.h)
    string(MAKE_C_IDENTIFIER ${header} name)
    find_path(${name}_folder ${header} REQUIRED)
    target_include_directories(envresolve_dependencies SYSTEM INTERFACE ${${name}_folder})
endforeach()

set(libraries archive yaml-cpp crypto pcre2-8 zstd lz4 z)
if(ENVRESOLVE_PORTABLE)
    list(APPEND libraries bz2 lzma iconv crypto)
    list(TRANSFORM libraries REPLACE "(.+)" "lib\\1.a")
    target_compile_definitions(envresolve_dependencies INTERFACE ENVRESOLVE_PORTABLE YAML_CPP_STATIC_DEFINE)
    target_link_options(envresolve_dependencies INTERFACE -static-libstdc++ -static-libgcc -no-pie $<$<CONFIG:Release>:-s>)
else()
    list(APPEND libraries fmt)
endif()
foreach(library ${libraries})
    string(MAKE_C_IDENTIFIER ${library} name)
    find_library(${name}_file ${library} REQUIRED)
    target_link_libraries(envresolve_dependencies INTERFACE ${${name}_file})
endforeach()
target_link_libraries(envresolve_dependencies INTERFACE Threads::Threads ${CMAKE_DL_LIBS} rt)

# Makes the build folder relocatable: the program, and beside it lib/envresolve with all that it opens but glibc.
function(bundle_runtime_libraries program)
    find_program(patchelf patchelf REQUIRED)
    find_library(curl_file libcurl.so.4 REQUIRED)
    find_library(isal_file libisal.so.2 REQUIRED)
    find_library(squashfuse_file libsquashfuse.so.0 REQUIRED)
    set(folder ${PROJECT_BINARY_DIR}/lib/envresolve)
    add_custom_command(OUTPUT ${folder}/libcurl.so.4
        COMMAND ${CMAKE_COMMAND} "-Dopened=${curl_file};${isal_file};${squashfuse_file}" -Dfolder=${folder}
                -Dpatchelf=${patchelf} -DCMAKE_OBJDUMP=${CMAKE_OBJDUMP} -Dstrip=${CMAKE_STRIP} -P ${PROJECT_SOURCE_DIR}/src/bundle.cmake
        DEPENDS ${PROJECT_SOURCE_DIR}/src/bundle.cmake VERBATIM)
    add_custom_target(runtime_libraries DEPENDS ${folder}/libcurl.so.4)
    add_dependencies(${program} runtime_libraries)
    # conda-forge's compiler writes its own prefix into every program as a search path.
    add_custom_command(TARGET ${program} POST_BUILD COMMAND ${patchelf} --remove-rpath $<TARGET_FILE:${program}>)
    install(DIRECTORY ${folder} DESTINATION lib)
endfunction()
