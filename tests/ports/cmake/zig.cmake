if(APPLE)
  # CMake sets this only if it can ask a running macOS for its version.
  set(CMAKE_SHARED_LIBRARY_RUNTIME_C_FLAG -Wl,-rpath,)
  # zig cannot link a bundle. Python loads a dynamic library just as well.
  set(CMAKE_SHARED_MODULE_CREATE_C_FLAGS -shared)
  # conda's iconv.h must come before zig's, for which there is no library.
  set(CMAKE_NO_SYSTEM_FROM_IMPORTED ON)
endif()
