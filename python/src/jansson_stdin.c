/* Debian's libjansson.a is compiled for executables, and its one mention of `stdin` cannot be
 * linked into a shared object. The linker's --wrap points it here. It is in json_loadf(), which
 * nock never calls. */
#include <stdio.h>

FILE *__wrap_stdin;
