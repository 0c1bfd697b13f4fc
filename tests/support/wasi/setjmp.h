/* WebAssembly has no jumps between functions, and cmocka uses them only to leave a test. There a
 * failure ends the program, and support/posix.c has the host unwind the stack for a skip. */
#ifndef NOCK_TESTS_SUPPORT_WASI_SETJMP_H
#define NOCK_TESTS_SUPPORT_WASI_SETJMP_H

/* cmocka.h comes after this, and would otherwise define the type wrongly. */
#include <stdint.h>
#define _UINTPTR_T_DEFINED

typedef int jmp_buf[1];
#define setjmp(buffer) ((void)(buffer), 0)
#define longjmp(buffer, value) ((void)(buffer), __builtin_trap())

#endif
