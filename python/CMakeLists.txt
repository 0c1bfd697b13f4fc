# The wheel: the extension module and the command. `pip install .` configures this through
# scikit-build-core.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)

file(GLOB binding_sources CONFIGURE_DEPENDS src/*.c)
Python_add_library(_nock MODULE ${binding_sources})
nock_configure(_nock)
set_target_properties(_nock PROPERTIES C_VISIBILITY_PRESET hidden SUFFIX .abi3.so)
target_link_libraries(_nock PRIVATE nock_static)
if(NOT APPLE)
  target_compile_options(_nock PRIVATE -fno-plt)
  target_link_options(_nock PRIVATE LINKER:--gc-sections,--exclude-libs,ALL)
endif()

install(TARGETS _nock DESTINATION nock COMPONENT python)
install(FILES pyspark_nock.py DESTINATION . COMPONENT python)
if(NOCK_BUILD_CLI)
  install(TARGETS nock_cli DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT python)
endif()

# Sets `found` to whether the system keeps a licence for the library, and puts it in the wheel.
function(bundle_licence name found)
  string(REGEX REPLACE "^brotli.*" brotli name ${name})
  set(debian_name lib${name}-dev)
  if(name STREQUAL z)
    set(name zlib)
    set(debian_name zlib1g-dev)
  endif()
  find_file(licence NAMES doc/${debian_name}/copyright licenses/${name}/LICENSE
    PATHS ${CMAKE_SYSTEM_PREFIX_PATH} PATH_SUFFIXES share NO_CACHE)
  if(licence)
    file(REAL_PATH ${licence} licence)
    install(FILES ${licence} DESTINATION ${SKBUILD_METADATA_DIR}/licenses RENAME LICENSE.${name}
      COMPONENT python)
  endif()
  set(${found} ${licence} PARENT_SCOPE)
endfunction()

# A dependency goes inside the wheel if the system has its static library and its licence, as Debian
# does. Otherwise the wheel uses the system's shared library.
bundle_licence(xxhash licensed)
set(libraries)
foreach(name shared IN ZIP_LISTS NOCK_DEPS_LIBRARIES NOCK_DEPS_LINK_LIBRARIES)
  find_library(${name}_archive lib${name}.a HINTS ${NOCK_DEPS_LIBRARY_DIRS})
  if(${name}_archive)
    bundle_licence(${name} licensed)
  endif()
  if(NOT ${name}_archive OR NOT licensed)
    message(STATUS "The wheel will need ${shared}")
    list(APPEND libraries ${shared})
  elseif(NOT name STREQUAL snappy)
    list(APPEND libraries ${${name}_archive})
  elseif(nock_cxx_library STREQUAL -lstdc++)
    list(APPEND libraries ${${name}_archive} -l:libstdc++.a -static-libgcc)
  else()
    list(APPEND libraries ${${name}_archive} ${nock_cxx_library})
  endif()
endforeach()
set_target_properties(PkgConfig::NOCK_DEPS PROPERTIES INTERFACE_LINK_LIBRARIES "${libraries}")
