# Defines nock::nock, the shared library, and nock::static.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/nock-targets.cmake)
