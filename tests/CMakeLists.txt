# Each tests/FOLDER/test_NAME.c is one cmocka program, built and run as FOLDER_NAME.
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(nock_test_support STATIC ${support_sources})
nock_configure(nock_test_support)
target_include_directories(nock_test_support PUBLIC . ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(nock_test_support PUBLIC nock_static PkgConfig::CMOCKA PkgConfig::NOCK_DEPS m)
target_link_options(nock_test_support PUBLIC LINKER:--gc-sections)

# The programs that start threads or set a thread count, for ThreadSanitizer.
add_custom_target(threaded_tests)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.c)
if(NOT NOCK_BUILD_CLI)
  list(FILTER test_sources EXCLUDE REGEX "^cli/")
endif()
foreach(source ${test_sources})
  string(REGEX REPLACE "(.*)/test_(.*)\\.c" "\\1_\\2" name ${source})
  string(REPLACE / _ name ${name})
  add_executable(${name} ${source})
  nock_configure(${name})
  target_link_libraries(${name} PRIVATE nock_test_support)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300)
  if(source MATCHES "^cli/")
    add_dependencies(${name} nock_cli)
    target_compile_definitions(${name} PRIVATE NOCK_COMMAND_FOLDER="${PROJECT_BINARY_DIR}"
      NOCK_COMMAND_SOURCES="${PROJECT_SOURCE_DIR}/cli")
  endif()
  file(STRINGS ${source} threaded REGEX "pthread_create|threads( = |\\.h)" LIMIT_COUNT 1)
  if(threaded)
    add_dependencies(threaded_tests ${name})
    # Forked children start threads of their own, which ThreadSanitizer refuses by default.
    set_tests_properties(${name} PROPERTIES LABELS threads ENVIRONMENT TSAN_OPTIONS=die_after_fork=0)
  endif()
endforeach()

foreach(call read pread64 pwrite64 writev ftruncate64 fsync rename)
  target_link_options(ipc_repair_faults PRIVATE LINKER:--wrap=${call})
endforeach()
foreach(call pwrite64 ftruncate64 fsync)
  target_link_options(ipc_repair_crashes PRIVATE LINKER:--wrap=${call})
endforeach()
