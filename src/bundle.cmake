# Copies the libraries `opened`, and all they need but glibc, into `folder`. Run with cmake -P.
cmake_minimum_required(VERSION 3.24)
file(GET_RUNTIME_DEPENDENCIES LIBRARIES ${opened} RESOLVED_DEPENDENCIES_VAR needed
     PRE_EXCLUDE_REGEXES "^(ld-linux.*|lib(c|m|dl|rt|pthread|resolv|util|lzo2))\\.so")
file(MAKE_DIRECTORY ${folder})
foreach(library ${needed} ${opened})
    get_filename_component(name ${library} NAME)
    execute_process(COMMAND ${strip} --strip-unneeded -o ${folder}/${name} ${library} COMMAND_ERROR_IS_FATAL ANY)
    # DT_RPATH, unlike DT_RUNPATH, comes before a site's LD_LIBRARY_PATH.
    execute_process(COMMAND ${patchelf} --force-rpath --set-rpath "$ORIGIN" ${folder}/${name} COMMAND_ERROR_IS_FATAL ANY)
endforeach()

# LZO is under the GPL, so it is not shipped. The program gives libsquashfuse the system's own in its place.
file(WRITE ${folder}/renamed "lzo1x_decompress_safe abort\n")
execute_process(COMMAND ${patchelf} --remove-needed liblzo2.so.2 ${folder}/libsquashfuse.so.0 COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${patchelf} --rename-dynamic-symbols ${folder}/renamed ${folder}/libsquashfuse.so.0
                COMMAND_ERROR_IS_FATAL ANY)
file(REMOVE ${folder}/renamed)
