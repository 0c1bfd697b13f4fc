# The wheel: the extension module and the command. `pip install .` configures this through
# scikit-build-core.
# A cross build gives the target's headers in Python_INCLUDE_DIRS.
if(NOT Python_INCLUDE_DIRS)
  find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
endif()

# The module relies on the interpreter lock, as the stable ABI that it is built for does.
execute_process(COMMAND ${Python_EXECUTABLE} -c
  "import sys, sysconfig; sys.exit(3 * bool(sysconfig.get_config_var('Py_GIL_DISABLED')))"
  RESULT_VARIABLE outcome)
if(outcome EQUAL 3)
  message(FATAL_ERROR "nock's module does not run on free-threaded Python. "
    "Install it with a Python that has the interpreter lock.")
endif()

# Each C runtime of Windows has descriptors of its own, and Python passes its own to nock.
if(WIN32)
  include(CheckSymbolExists)
  check_symbol_exists(_UCRT stdio.h NOCK_USES_UCRT)
  if(NOT NOCK_USES_UCRT)
    message(FATAL_ERROR "nock's module needs a compiler for the Universal C Runtime, which Python "
      "uses: that of MSYS2's UCRT64 or CLANG64, or llvm-mingw.")
  endif()
endif()

file(GLOB binding_sources CONFIGURE_DEPENDS src/*.c)
add_library(_nock MODULE ${binding_sources})
target_include_directories(_nock SYSTEM PRIVATE ${Python_INCLUDE_DIRS})
nock_configure(_nock)
set_target_properties(_nock PROPERTIES C_VISIBILITY_PRESET hidden PREFIX "" SUFFIX .abi3.so)
target_link_libraries(_nock PRIVATE nock_static)
target_link_options(_nock PRIVATE ${nock_drop_unused})
if(WIN32)
  # python3.dll passes the stable ABI on to whichever version is running.
  find_library(NOCK_PYTHON_LIBRARY python3 HINTS ${Python_INCLUDE_DIRS}/../libs REQUIRED)
  target_link_libraries(_nock PRIVATE ${NOCK_PYTHON_LIBRARY} ${nock_static_runtime})
  set_target_properties(_nock PROPERTIES SUFFIX .pyd)
elseif(APPLE)
  target_link_options(_nock PRIVATE LINKER:-undefined,dynamic_lookup)
else()
  target_compile_options(_nock PRIVATE -fno-plt)
  nock_link_with_if_known(_nock --exclude-libs,ALL)
endif()

if(NOT SKBUILD)
  return()
endif()

install(TARGETS _nock DESTINATION nock COMPONENT python)
install(FILES pyspark_nock.py DESTINATION . COMPONENT python)
if(NOCK_BUILD_CLI)
  install(TARGETS nock_cli DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT python)
endif()

nock_bundle_codecs(libraries DESTINATION ${SKBUILD_METADATA_DIR}/licenses COMPONENT python)
set_target_properties(nock_codecs PROPERTIES INTERFACE_LINK_LIBRARIES "${libraries}")
