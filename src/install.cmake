# What `cmake --install` puts in place. The wheel and the tarball are made from the same tree.
include(GNUInstallDirs)
install(TARGETS envresolve)

# Installs what the program prints for these arguments, so that it cannot fall behind the commands.
function(install_printed folder name)
    set(file ${PROJECT_BINARY_DIR}/printed/${name})
    install(CODE "file(MAKE_DIRECTORY \"${PROJECT_BINARY_DIR}/printed\")
        execute_process(COMMAND \"$<TARGET_FILE:envresolve>\" ${ARGN} OUTPUT_FILE \"${file}\" COMMAND_ERROR_IS_FATAL ANY)")
    install(FILES ${file} DESTINATION ${folder})
endfunction()

install_printed(${CMAKE_INSTALL_MANDIR}/man1 envresolve.1 manual)
install_printed(${CMAKE_INSTALL_DATADIR}/bash-completion/completions envresolve "completions bash")
install_printed(${CMAKE_INSTALL_DATADIR}/zsh/site-functions _envresolve "completions zsh")
install_printed(${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d envresolve.fish "completions fish")
