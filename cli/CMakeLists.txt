# The command is linked statically, so it starts fast and runs from the build folder.
file(GLOB cli_sources CONFIGURE_DEPENDS *.c)
add_executable(nock_cli ${cli_sources})
nock_configure(nock_cli)
set_target_properties(nock_cli PROPERTIES
  OUTPUT_NAME nock RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Loading the codecs and Snappy's C++ runtime takes as long as all the rest of a short command. The
# wheel links them in by itself.
cmake_dependent_option(NOCK_BUNDLE_CODECS "Link the codecs into the command" ON
  "CMAKE_SYSTEM_NAME STREQUAL Linux;NOT CMAKE_CROSSCOMPILING;NOT NOCK_SANITIZE;NOT SKBUILD" OFF)
if(NOCK_BUNDLE_CODECS)
  if(NOCK_INSTALL)
    set(licences TYPE DOC)
  endif()
  nock_bundle_codecs(codecs ${licences})
  add_dependencies(nock_cli nock_static)
  target_include_directories(nock_cli PRIVATE ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(nock_cli PRIVATE
    $<TARGET_FILE:nock_static> ${codecs} ${nock_system_libraries})
else()
  target_link_libraries(nock_cli PRIVATE nock_static)
endif()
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
