# The library, compiled once and linked both ways.
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)

set(nock_modules jansson)
if(NOCK_WITH_LZ4)
  list(APPEND nock_modules liblz4)
endif()
if(NOCK_WITH_ZSTD)
  list(APPEND nock_modules libzstd)
endif()
pkg_check_modules(NOCK_DEPS REQUIRED IMPORTED_TARGET GLOBAL ${nock_modules})
# xxHash is compiled in from its header, so nothing links to it.
pkg_check_modules(NOCK_XXHASH REQUIRED libxxhash)

# The language, warnings and sanitizers of every target in this project.
function(nock_configure target)
  set_target_properties(${target} PROPERTIES C_STANDARD 11 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF)
  target_compile_definitions(${target} PRIVATE _GNU_SOURCE _FILE_OFFSET_BITS=64)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wstrict-prototypes
    -Wmissing-prototypes -Wvla $<$<BOOL:${NOCK_WERROR}>:-Werror>)
  if(NOCK_SANITIZE)
    target_compile_options(${target} PRIVATE
      -fsanitize=${NOCK_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    target_link_options(${target} PRIVATE -fsanitize=${NOCK_SANITIZE})
  endif()
endfunction()

file(GLOB nock_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/*/*.c)
add_library(nock_objects OBJECT ${nock_sources})
nock_configure(nock_objects)
set_target_properties(nock_objects PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
target_include_directories(nock_objects PRIVATE include src)
target_include_directories(nock_objects SYSTEM PRIVATE ${NOCK_XXHASH_INCLUDE_DIRS})
target_compile_options(nock_objects PRIVATE
  -fno-semantic-interposition -ffunction-sections -fdata-sections)
target_compile_definitions(nock_objects PRIVATE XXH_INLINE_ALL
  NOCK_WITH_LZ4=$<BOOL:${NOCK_WITH_LZ4}> NOCK_WITH_ZSTD=$<BOOL:${NOCK_WITH_ZSTD}>)
target_link_libraries(nock_objects PRIVATE PkgConfig::NOCK_DEPS)

# -O3 everywhere makes the library a quarter larger to save a few percent of its instructions. So
# only the kernels get it, and code that runs once a file or prints for people is built for size.
function(nock_optimise options)
  list(TRANSFORM ARGN REPLACE ".+" "${PROJECT_SOURCE_DIR}/src/\\0.c" OUTPUT_VARIABLE patterns)
  file(GLOB sources ${patterns})
  set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS "$<$<CONFIG:Release>:${options}>")
endfunction()
set(gcc_options -fvect-cost-model=dynamic -funswitch-loops -fno-reorder-blocks-and-partition
  -falign-jumps=1 -falign-functions=8)
nock_optimise("-O2;$<$<C_COMPILER_ID:GNU>:${gcc_options}>" */*)
nock_optimise(-O3 simd/*)
nock_optimise(-Os
  array/builder_decimal array/compare array/construct array/graft array/tensor
  base/descriptor base/error base/io base/names base/target
  cdata/export_schema cdata/format_string cdata/stream
  convert/choice convert/conversion convert/plan convert/simple
  ipc/append ipc/dictionary_ids ipc/ending ipc/footer ipc/format* ipc/identify ipc/inspect ipc/probe
  ipc/reader ipc/reading_types ipc/salvage ipc/scanner_seals ipc/schema_encode
  text/cell text/describe text/fit text/keys text/printer text/schema_json text/speller text/table
  type/constructors type/parse type/print type/scanner type/schema type/tensor_type)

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
