# The command is linked statically, so it starts fast and runs from the build folder.
file(GLOB cli_sources CONFIGURE_DEPENDS *.c)
add_executable(nock_cli ${cli_sources})
nock_configure(nock_cli)
set_target_properties(nock_cli PROPERTIES
  OUTPUT_NAME nock RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(nock_cli PRIVATE nock_static)
if(MINGW)
  target_link_options(nock_cli PRIVATE -municode)
  target_link_libraries(nock_cli PRIVATE ${nock_static_runtime})
elseif(NOT WIN32)
  find_package(Threads REQUIRED)
  target_link_libraries(nock_cli PRIVATE Threads::Threads)
endif()

if(NOCK_INSTALL)
  install(TARGETS nock_cli)
  install(FILES nock.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES completions/nock.bash RENAME nock
    DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
  install(FILES completions/nock.zsh RENAME _nock
    DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
endif()
