/* The formula guard's test: whether a spreadsheet could compute something from a field of text. */
#ifndef NOCK_CSV_FORMULA_H
#define NOCK_CSV_FORMULA_H

#include "os/compiler.h"

/* False for most first bytes that neither start a formula nor are skipped before one. */
NOCK_INLINE bool nock_may_start_formula(char first) {
    uint8_t byte = (uint8_t)first;
    return (byte <= '-') | (byte == '=') | (byte == '@') | (byte == 0xEF);
}

/* True for a leading `=`, and for a leading `+`, `-` or `@` unless all that follows is letters,
 * digits, spaces and `.,_%` and names no cell. Spreadsheets skip spaces, tabs, line ends and byte
 * order marks before a formula, and some take full-width forms for ASCII, so this does both too. */
bool nock_is_formula(nock_bytes text);

#endif
