# The library, compiled once and linked both ways.
include(${CMAKE_CURRENT_LIST_DIR}/codecs.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/platform.cmake)

file(GLOB_RECURSE nock_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/*.c)
add_library(nock_objects OBJECT ${nock_sources})
nock_configure(nock_objects)
set_target_properties(nock_objects PROPERTIES
  POSITION_INDEPENDENT_CODE ${nock_has_shared_libraries} C_VISIBILITY_PRESET hidden)
target_include_directories(nock_objects PRIVATE include src)
target_include_directories(nock_objects SYSTEM PRIVATE ${NOCK_XXHASH_HEADERS})
target_compile_definitions(nock_objects PRIVATE XXH_INLINE_ALL ${nock_part_definitions})
target_link_libraries(nock_objects PRIVATE nock_codecs)
if(nock_is_elf)
  target_compile_options(nock_objects PRIVATE
    -fno-semantic-interposition -ffunction-sections -fdata-sections)
endif()

# Outside src/os the standard headers declare only standard C, so a call to anything else fails.
file(GLOB os_sources ${PROJECT_SOURCE_DIR}/src/os/*.c)
set_source_files_properties(${os_sources} PROPERTIES COMPILE_DEFINITIONS _GNU_SOURCE)
if(NOT MSVC)
  target_compile_options(nock_objects PRIVATE -Werror=implicit-function-declaration)

  # -O3 everywhere makes the library a quarter larger to save a few percent of its instructions, so
  # only the kernels get it. Loops are aligned, but padding before other jump targets only adds size.
  set(gcc_options -fvect-cost-model=dynamic -funswitch-loops -falign-jumps=1)
  target_compile_options(nock_objects PRIVATE
    "$<$<CONFIG:Release>:-O2;$<$<C_COMPILER_ID:GNU>:${gcc_options}>>")
  file(GLOB kernel_sources ${PROJECT_SOURCE_DIR}/src/simd/*.c)
  set_source_files_properties(${kernel_sources} PROPERTIES
    COMPILE_OPTIONS "$<$<CONFIG:Release>:-O3>;${nock_kernel_options}")
endif()

add_library(nock_static STATIC $<TARGET_OBJECTS:nock_objects>)
set(nock_targets nock_static)
if(nock_has_shared_libraries)
  add_library(nock_shared SHARED $<TARGET_OBJECTS:nock_objects>)
  list(APPEND nock_targets nock_shared)
  # Until 1.0 each minor version may change the ABI.
  set_target_properties(nock_shared PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  target_link_options(nock_shared PRIVATE ${nock_drop_unused})
  nock_link_with_if_known(nock_shared -Bsymbolic-functions)
else()
  target_link_options(nock_static INTERFACE ${nock_large_stack})
endif()

foreach(target ${nock_targets})
  nock_configure(${target})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME nock)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_link_libraries(${target} PRIVATE $<BUILD_INTERFACE:nock_codecs> ${nock_system_libraries})
endforeach()

if(WIN32)
  nock_write_exports(${PROJECT_BINARY_DIR}/nock.def)
  target_sources(nock_shared PRIVATE ${PROJECT_BINARY_DIR}/nock.def)
  target_compile_definitions(nock_shared INTERFACE NOCK_DLL)
  target_link_libraries(nock_shared PRIVATE ${nock_static_runtime})
endif()
if(MSVC)
  set_target_properties(nock_static PROPERTIES OUTPUT_NAME nock_static)
endif()

# Inside another project nock::nock follows BUILD_SHARED_LIBS, and only what is linked gets built.
add_library(nock::static ALIAS nock_static)
if(BUILD_SHARED_LIBS AND nock_has_shared_libraries)
  add_library(nock::nock ALIAS nock_shared)
else()
  add_library(nock::nock ALIAS nock_static)
endif()
if(NOT PROJECT_IS_TOP_LEVEL AND NOT NOCK_INSTALL)
  set_target_properties(nock_objects ${nock_targets} PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
