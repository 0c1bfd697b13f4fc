/* How wide a character is on a terminal. */
#ifndef NOCK_OS_TEXT_WIDTH_H
#define NOCK_OS_TEXT_WIDTH_H

#include <stdint.h>

/* The columns that a code point takes, whatever the program's locale; 1 if that is not known. */
int nock_character_width(uint32_t code_point);

#endif
