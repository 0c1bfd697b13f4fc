cmake_minimum_required(VERSION 3.21)
file(STRINGS include/nock/base.h nock_version REGEX "define NOCK_VERSION ")
string(REGEX MATCH "[0-9.]+" nock_version "${nock_version}")
project(nock VERSION ${nock_version} DESCRIPTION "Apache Arrow for C" LANGUAGES C)

option(NOCK_WITH_LZ4 "Read and write LZ4" ON)
option(NOCK_WITH_ZSTD "Read and write ZSTD" ON)
option(NOCK_BUILD_TESTS "Build the tests and examples" OFF)
option(NOCK_WERROR "Treat warnings as errors" OFF)
set(NOCK_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

include(cmake/library.cmake)

if(NOCK_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
