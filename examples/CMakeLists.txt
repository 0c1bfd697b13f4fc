# Each NAME.c is the program example_NAME. tests/examples/test_programs.c runs and checks them.
set(examples demo produce record sum)
if(TARGET examples_programs)
  list(APPEND examples event_loop graft) # these two use POSIX calls
  find_package(SQLite3)
endif()
if(SQLite3_FOUND)
  list(APPEND examples sqlite)
endif()

foreach(name ${examples})
  add_executable(example_${name} ${name}.c)
  nock_configure(example_${name})
  target_link_libraries(example_${name} PRIVATE nock_static)
endforeach()
if(NOT TARGET examples_programs)
  return()
endif()

list(TRANSFORM examples PREPEND example_)
add_dependencies(examples_programs ${examples})
find_package(Threads REQUIRED)
target_link_libraries(example_graft PRIVATE Threads::Threads)
if(SQLite3_FOUND)
  target_link_libraries(example_sqlite PRIVATE SQLite::SQLite3)
  target_link_libraries(examples_programs PRIVATE SQLite::SQLite3)
endif()
target_compile_definitions(examples_programs PRIVATE
  EXAMPLES="${CMAKE_CURRENT_BINARY_DIR}" HAVE_SQLITE=$<BOOL:${SQLite3_FOUND}>)
