# Writes a source file that defines util/embedded.hpp's table from the files matching the patterns.
# A file in the source tree is named by its path there.
function(embed_files result)
    file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${ARGN})
    list(SORT files)
    set(definitions "")
    set(entries "")
    set(paths "")
    foreach(name ${files})
        string(MAKE_C_IDENTIFIER "embedded_${name}" id)
        list(APPEND paths ${PROJECT_SOURCE_DIR}/${name})
        string(APPEND definitions
            "asm(R\"(.pushsection .rodata\n.balign 16\n${id}:\n.incbin \"${PROJECT_SOURCE_DIR}/${name}\"\n"
            "${id}_end:\n.byte 0\n.popsection)\");\nextern \"C\" const char ${id}[], ${id}_end[];\n")
        string(APPEND entries "        {\"${name}\", {${id}, ${id}_end}},\n")
    endforeach()
    set(source ${PROJECT_BINARY_DIR}/embedded_files.cpp)
    file(CONFIGURE OUTPUT ${source} @ONLY CONTENT "#include \"util/embedded.hpp\"\n${definitions}
std::span<const envresolve::EmbeddedFile> envresolve::embedded_files() {
    static const EmbeddedFile files[] = {\n${entries}    };\n    return files;\n}\n")
    set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS "${paths}" SKIP_PRECOMPILE_HEADERS ON)
    set(${result} ${source} PARENT_SCOPE)
endfunction()
