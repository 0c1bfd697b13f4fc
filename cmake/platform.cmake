# The compiler's and linker's options, and how they differ between platforms.

if(MSVC)
  message(WARNING "nock has not been built with this compiler. On Windows use MinGW-w64's gcc or "
    "clang; a program that MSVC compiles can use the DLL that they make.")
endif()

set(nock_options "")
if(NOT MSVC)
  # Fused multiplications would round differently from one processor to the next.
  set(nock_options -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
    -ffp-contract=off $<$<BOOL:${NOCK_WERROR}>:-Werror>)
  # So would the x87 unit, which 32-bit x86 compilers use by default.
  if(CMAKE_SIZEOF_VOID_P EQUAL 4 AND CMAKE_SYSTEM_PROCESSOR MATCHES "^(i.86|x86|x86_64|AMD64|amd64)$")
    list(APPEND nock_options -msse2 -mfpmath=sse)
  endif()
endif()

set(nock_definitions _FILE_OFFSET_BITS=64 _TIME_BITS=64 NOCK_WITH_THREADS=$<BOOL:${NOCK_WITH_THREADS}>)
if(WIN32)
  # MinGW's own printf() and strtod() are exact, which those of older C runtimes are not.
  list(APPEND nock_definitions _WIN32_WINNT=0x0A00 __USE_MINGW_ANSI_STDIO=1)
endif()

# GCC does not align the stack of Windows for AVX, yet uses instructions that need that.
set(nock_kernel_options "")
if(WIN32 AND CMAKE_C_COMPILER_ID STREQUAL GNU)
  set(nock_kernel_options -Wa,-muse-unaligned-vector-move)
endif()

set(nock_drop_unused LINKER:--gc-sections)
if(APPLE)
  set(nock_drop_unused LINKER:-dead_strip)
elseif(MSVC)
  set(nock_drop_unused "")
endif()

# Types may nest deeply, so nock's own programs get the stack that is usual on Linux. WebAssembly
# has 64 KB and no guard by default, so there every program gets it.
set(nock_large_stack "")
if(MINGW)
  set(nock_large_stack LINKER:--stack,8388608)
elseif(CMAKE_SYSTEM_NAME STREQUAL "WASI")
  set(nock_large_stack LINKER:-z,stack-size=8388608,--stack-first)
endif()

# With this, what MinGW makes needs no DLL of the compiler's own.
set(nock_static_runtime "")
if(MINGW AND CMAKE_C_COMPILER_ID STREQUAL GNU)
  set(nock_static_runtime -static-libgcc -Wl,--push-state,-Bstatic -lgcc_eh -lwinpthread -Wl,--pop-state)
elseif(MINGW)
  set(nock_static_runtime -static-libgcc)
endif()

if(WIN32 OR APPLE OR CMAKE_SYSTEM_NAME STREQUAL "WASI")
  set(nock_is_elf FALSE)
else()
  set(nock_is_elf TRUE)
endif()

# Adds an option that only makes an ELF library smaller or faster, if the linker has it.
include(CheckLinkerFlag)
function(nock_link_with_if_known target option)
  string(MAKE_C_IDENTIFIER NOCK_LINKS_WITH${option} is_known)
  if(nock_is_elf)
    check_linker_flag(C LINKER:${option} ${is_known})
    target_link_options(${target} PRIVATE $<$<BOOL:${${is_known}}>:LINKER:${option}>)
  endif()
endfunction()

# The language, warnings and sanitizers of every target in this project.
function(nock_configure target)
  set_target_properties(${target} PROPERTIES C_STANDARD 11 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF)
  target_compile_definitions(${target} PRIVATE ${nock_definitions})
  if(NOT target STREQUAL "nock_objects")
    target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
  endif()
  target_compile_options(${target} PRIVATE ${nock_options})
  get_target_property(type ${target} TYPE)
  if(type STREQUAL EXECUTABLE)
    target_link_options(${target} PRIVATE ${nock_drop_unused} ${nock_large_stack})
  endif()
  if(NOCK_SANITIZE)
    target_compile_options(${target} PRIVATE
      -fsanitize=${NOCK_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    target_link_options(${target} PRIVATE -fsanitize=${NOCK_SANITIZE})
  endif()
endfunction()

# The static library and the DLL are made of the same objects, and marks in those would make every
# program that links the static one export nock. So the DLL gets the public functions as a list.
function(nock_write_exports path)
  file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/nock/*.h)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers})
  separate_arguments(flags NATIVE_COMMAND "${CMAKE_C_COMPILER_ARG1} ${CMAKE_C_FLAGS}")
  if(CMAKE_C_COMPILER_TARGET)
    list(APPEND flags --target=${CMAKE_C_COMPILER_TARGET})
  endif()
  set(names "")
  foreach(inlining -DNOCK_NO_INLINE -UNOCK_NO_INLINE)
    execute_process(COMMAND ${CMAKE_C_COMPILER} ${flags} -E -DNOCK_DLL ${inlining} -Iinclude
      include/nock/nock.h
      WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
    string(REGEX MATCHALL "dllimport[^;{]*[ *\n]nock_[a-z0-9_]+\\(" declarations "${text}")
    list(TRANSFORM declarations REPLACE ".*(nock_[a-z0-9_]+)\\($" "\\1")
    list(APPEND names ${declarations})
  endforeach()
  list(REMOVE_DUPLICATES names)
  list(JOIN names "\n" names)
  file(CONFIGURE OUTPUT ${path} CONTENT "EXPORTS\n${names}\n")
endfunction()
