# Finds the xxHash header and the codecs that are on. Each is looked for through pkg-config, then as
# a CMake package, as vcpkg, conda and Homebrew supply them, and then as plain files. It defines:
#
#   nock_codecs           a target that brings the codecs' headers and libraries
#   nock_library_names    for each library, its name without "lib"
#   nock_libraries        and its file or target
#   nock_link_flags       what a program needs beside libnock.a, for pkg-config
#   nock_link_items       the same for CMake, which must first find `nock_packages`
find_package(PkgConfig QUIET)
add_library(nock_codecs INTERFACE IMPORTED GLOBAL)
foreach(list library_names libraries link_flags link_items packages)
  set(nock_${list} "")
endforeach()

function(nock_fail_to_find name option)
  if(option)
    set(option " To do without it, set -DNOCK_WITH_${option}=OFF.")
  endif()
  message(FATAL_ERROR "nock needs the development files of ${name}. "
    "${PROJECT_SOURCE_DIR}/scripts/packages.sh build installs or names the packages.${option}")
endfunction()

# The remaining arguments are the targets that the package may define, the best first.
macro(nock_find_codec option module name header package)
  if(NOCK_WITH_${option})
    set(found "")
    set(flags -l${name})
    if(PKG_CONFIG_FOUND)
      pkg_check_modules(nock_${name} QUIET ${module})
    endif()
    if(NOT nock_${name}_FOUND)
      find_package(${package} CONFIG QUIET)
      foreach(target ${ARGN})
        if(NOT found AND TARGET ${target})
          set(found ${target})
          list(APPEND nock_packages ${package})
          list(APPEND nock_link_items ${target})
        endif()
      endforeach()
    endif()
    if(NOT found)
      find_path(NOCK_${name}_HEADERS ${header} HINTS ${nock_${name}_INCLUDE_DIRS})
      # Debian's libzstd.pc names the folder above that of the architecture.
      find_library(NOCK_${name}_LIBRARY NAMES ${name} lib${name} NAMES_PER_DIR
        HINTS ${nock_${name}_LIBRARY_DIRS} PATH_SUFFIXES ${CMAKE_LIBRARY_ARCHITECTURE})
      if(NOT NOCK_${name}_HEADERS OR NOT NOCK_${name}_LIBRARY)
        nock_fail_to_find(${module} ${option})
      endif()
      set(found ${NOCK_${name}_LIBRARY})
      target_include_directories(nock_codecs INTERFACE ${NOCK_${name}_HEADERS})
      cmake_path(GET found PARENT_PATH folder)
      if(NOT folder IN_LIST CMAKE_C_IMPLICIT_LINK_DIRECTORIES)
        list(PREPEND flags -L${folder})
      endif()
      list(APPEND nock_link_items ${flags})
    endif()
    list(APPEND nock_library_names ${name})
    list(APPEND nock_libraries ${found})
    list(APPEND nock_link_flags ${flags})
  endif()
endmacro()

nock_find_codec(LZ4 liblz4 lz4 lz4frame.h lz4 LZ4::lz4_shared LZ4::lz4_static lz4::lz4)
nock_find_codec(ZSTD libzstd zstd zstd.h zstd zstd::libzstd_shared zstd::libzstd_static)
nock_find_codec(SNAPPY snappy snappy snappy-c.h Snappy Snappy::snappy)
nock_find_codec(GZIP zlib z zlib.h ZLIB ZLIB::ZLIB ZLIB::ZLIBSTATIC)
foreach(part enc dec common)
  nock_find_codec(BROTLI libbrotli${part} brotli${part} brotli/types.h unofficial-brotli
    unofficial::brotli::brotli${part})
endforeach()
list(REMOVE_DUPLICATES nock_packages)
target_link_libraries(nock_codecs INTERFACE ${nock_libraries})

# Snappy is C++, and does not say what a static link then needs.
set(nock_cxx_library -lstdc++)
if(CMAKE_SYSTEM_NAME MATCHES "Darwin|FreeBSD")
  set(nock_cxx_library -lc++)
endif()
if(NOCK_WITH_SNAPPY AND NOT MSVC)
  list(APPEND nock_link_flags ${nock_cxx_library})
  list(APPEND nock_link_items ${nock_cxx_library})
  if(NOCK_snappy_LIBRARY MATCHES "libsnappy\\.a$" OR "Snappy" IN_LIST nock_packages)
    target_link_libraries(nock_codecs INTERFACE ${nock_cxx_library})
  endif()
endif()

# xxHash is compiled in from its header, so nothing links to it.
if(PKG_CONFIG_FOUND)
  pkg_check_modules(nock_xxhash QUIET libxxhash)
endif()
find_path(NOCK_XXHASH_HEADERS xxhash.h HINTS ${nock_xxhash_INCLUDE_DIRS})
if(NOT NOCK_XXHASH_HEADERS)
  nock_fail_to_find(xxHash "")
endif()

# What the system supplies.
set(nock_system_libraries m)
if(WIN32)
  set(nock_system_libraries advapi32 ntdll)
endif()
foreach(name ${nock_system_libraries})
  list(APPEND nock_link_flags -l${name})
endforeach()
if(APPLE)
  # conda has an iconv of its own, whose header does not fit the system's library.
  find_library(NOCK_ICONV_LIBRARY iconv REQUIRED)
  list(APPEND nock_system_libraries ${NOCK_ICONV_LIBRARY})
  list(APPEND nock_link_flags -liconv)
endif()
if(NOCK_WITH_THREADS AND NOT WIN32)
  find_package(Threads REQUIRED)
  list(APPEND nock_system_libraries Threads::Threads)
  list(APPEND nock_link_flags -pthread)
endif()
