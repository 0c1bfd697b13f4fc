# The library, compiled once and linked both ways.
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)

set(nock_modules "")
include(${CMAKE_CURRENT_LIST_DIR}/codecs.cmake)

if(nock_modules)
  pkg_check_modules(NOCK_DEPS REQUIRED IMPORTED_TARGET GLOBAL ${nock_modules})
else()
  add_library(PkgConfig::NOCK_DEPS INTERFACE IMPORTED GLOBAL)
endif()
# libsnappy is C++, and its pkg-config module does not say what a static link then needs.
set(nock_cxx_library -lstdc++)
if(CMAKE_SYSTEM_NAME MATCHES "Darwin|FreeBSD")
  set(nock_cxx_library -lc++)
endif()
if(NOCK_WITH_SNAPPY)
  list(APPEND NOCK_DEPS_LDFLAGS ${nock_cxx_library})
endif()
# xxHash is compiled in from its header, so nothing links to it.
pkg_check_modules(NOCK_XXHASH REQUIRED libxxhash)

# The language, warnings and sanitizers of every target in this project.
function(nock_configure target)
  set_target_properties(${target} PROPERTIES C_STANDARD 11 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF)
  target_compile_definitions(${target} PRIVATE _FILE_OFFSET_BITS=64)
  if(NOT target STREQUAL "nock_objects")
    target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
  endif()
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wstrict-prototypes
    -Wmissing-prototypes -Wvla $<$<BOOL:${NOCK_WERROR}>:-Werror>)
  if(NOCK_SANITIZE)
    target_compile_options(${target} PRIVATE
      -fsanitize=${NOCK_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    target_link_options(${target} PRIVATE -fsanitize=${NOCK_SANITIZE})
  endif()
endfunction()

file(GLOB_RECURSE nock_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/*.c)
add_library(nock_objects OBJECT ${nock_sources})
nock_configure(nock_objects)
set_target_properties(nock_objects PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
target_include_directories(nock_objects PRIVATE include src)
target_include_directories(nock_objects SYSTEM PRIVATE ${NOCK_XXHASH_INCLUDE_DIRS})
target_compile_options(nock_objects PRIVATE
  -fno-semantic-interposition -ffunction-sections -fdata-sections)
target_compile_definitions(nock_objects PRIVATE XXH_INLINE_ALL ${nock_part_definitions})
target_link_libraries(nock_objects PRIVATE PkgConfig::NOCK_DEPS)

# Outside src/os the standard headers declare only standard C, so a call to anything else fails.
file(GLOB os_sources ${PROJECT_SOURCE_DIR}/src/os/*.c)
set_source_files_properties(${os_sources} PROPERTIES COMPILE_DEFINITIONS _GNU_SOURCE)
target_compile_options(nock_objects PRIVATE -Werror=implicit-function-declaration)

# -O3 everywhere makes the library a quarter larger to save a few percent of its instructions, so
# only the kernels get it.
set(gcc_options -fvect-cost-model=dynamic -funswitch-loops)
target_compile_options(nock_objects PRIVATE
  "$<$<CONFIG:Release>:-O2;$<$<C_COMPILER_ID:GNU>:${gcc_options}>>")
file(GLOB kernel_sources ${PROJECT_SOURCE_DIR}/src/simd/*.c)
set_source_files_properties(${kernel_sources} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)

add_library(nock_static STATIC $<TARGET_OBJECTS:nock_objects>)
add_library(nock_shared SHARED $<TARGET_OBJECTS:nock_objects>)
foreach(target nock_static nock_shared)
  nock_configure(${target})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME nock)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_link_libraries(${target} PRIVATE $<BUILD_INTERFACE:PkgConfig::NOCK_DEPS> Threads::Threads m)
endforeach()

# Until 1.0 each minor version may change the ABI.
set_target_properties(nock_shared PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
if(NOT APPLE)
  target_link_options(nock_shared PRIVATE LINKER:--gc-sections,-Bsymbolic-functions)
endif()

# Inside another project nock::nock follows BUILD_SHARED_LIBS, and only what is linked gets built.
add_library(nock::static ALIAS nock_static)
if(BUILD_SHARED_LIBS)
  add_library(nock::nock ALIAS nock_shared)
else()
  add_library(nock::nock ALIAS nock_static)
endif()
if(NOT PROJECT_IS_TOP_LEVEL AND NOT NOCK_INSTALL)
  set_target_properties(nock_objects nock_static nock_shared PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
