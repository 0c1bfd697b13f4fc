cmake_minimum_required(VERSION 3.21)
file(STRINGS include/nock/base.h nock_version REGEX "define NOCK_VERSION ")
string(REGEX MATCH "[0-9.]+" nock_version "${nock_version}")
project(nock VERSION ${nock_version} DESCRIPTION "Apache Arrow for C" LANGUAGES C)

# WASI has only the static library, without threads.
include(CMakeDependentOption)
string(COMPARE NOTEQUAL ${CMAKE_SYSTEM_NAME} WASI nock_has_shared_libraries)
cmake_dependent_option(NOCK_WITH_THREADS "Use threads" ON nock_has_shared_libraries OFF)
cmake_dependent_option(NOCK_BUILD_CLI "Build the nock command" ${PROJECT_IS_TOP_LEVEL}
  nock_has_shared_libraries OFF)
option(NOCK_BUILD_TESTS "Build the tests and examples" OFF)
option(NOCK_BUILD_FUZZERS "Build the libFuzzer targets; needs clang and the tests" OFF)
option(NOCK_BUILD_PYTHON "Build the Python module without pip, as for another platform" OFF)
option(NOCK_INSTALL "Add the rules that install and package nock" ${PROJECT_IS_TOP_LEVEL})
option(NOCK_WERROR "Treat warnings as errors" OFF)
set(NOCK_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

include(cmake/library.cmake)
include(cmake/bundle.cmake)

if(NOCK_INSTALL)
  include(cmake/install.cmake)
endif()

if(NOCK_BUILD_CLI)
  add_subdirectory(cli)
endif()

if(NOCK_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(examples)
endif()

if(NOCK_BUILD_FUZZERS)
  add_subdirectory(fuzz)
endif()

if((SKBUILD OR NOCK_BUILD_PYTHON) AND PROJECT_IS_TOP_LEVEL)
  add_subdirectory(python)
endif()
