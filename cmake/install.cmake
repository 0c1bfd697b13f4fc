# The libraries, headers, CMake package and nock.pc, and CPack's .deb and tarball of them.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

if(nock_has_shared_libraries)
  set_target_properties(nock_shared PROPERTIES EXPORT_NAME nock)
endif()
set_target_properties(nock_static PROPERTIES EXPORT_NAME static)
foreach(item ${nock_link_items})
  target_link_libraries(nock_static INTERFACE $<INSTALL_INTERFACE:${item}>)
endforeach()
install(TARGETS ${nock_targets} EXPORT nock
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/nock TYPE INCLUDE)
install(FILES LICENSE tests/abi/abi.txt TYPE DOC)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/nock)
# Source written for an earlier minor version still builds; the soname guards the binaries.
write_basic_package_version_file(nock-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT nock NAMESPACE nock:: FILE nock-targets.cmake DESTINATION ${package_folder})
configure_file(cmake/nock-config.cmake.in nock-config.cmake @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/nock-config.cmake ${PROJECT_BINARY_DIR}/nock-config-version.cmake
  DESTINATION ${package_folder})

# nock.pc finds the rest from its own folder, so an installed tree can be moved or unpacked anywhere.
file(RELATIVE_PATH pc_to_include
  ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(JOIN nock_link_flags " " pc_private_libraries)
configure_file(cmake/nock.pc.in nock.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/nock.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  if(CMAKE_SYSTEM_NAME STREQUAL Linux AND EXISTS /etc/debian_version)
    list(APPEND CPACK_GENERATOR DEB)
  endif()
  set(CPACK_PACKAGE_CONTACT "nock maintainers")
  set(CPACK_PACKAGE_VENDOR "nock maintainers")
  set(CPACK_PACKAGE_DESCRIPTION "A C library and a command that read and write Apache Arrow data.")
  set(CPACK_PACKAGE_FILE_NAME nock-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION libs)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  include(CPack)
endif()
