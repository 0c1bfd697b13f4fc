/* How wide a character is on a terminal. */
#ifndef NOCK_DISPLAY_CHARACTER_WIDTH_H
#define NOCK_DISPLAY_CHARACTER_WIDTH_H

#include <stdint.h>

/* The columns that a code point takes: 0, 1 or 2. It is the same on every system and in every
 * locale. */
int nock_character_width(uint32_t code_point);

#endif
