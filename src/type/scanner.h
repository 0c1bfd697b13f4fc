/* The words, numbers, names and quoted text that type text is made of. */
#ifndef NOCK_TYPE_SCANNER_H
#define NOCK_TYPE_SCANNER_H

#include "base/memory.h"

/* Every call skips the space before its token, and does nothing once `err` is set. */
typedef struct nock_scanner {
    const char *text, *at;
    const char *fault; /* where the error arose, if not at `at` */
    nock_error *err;
} nock_scanner;

/* The next character, without taking it. */
char nock_scan_peek(nock_scanner *s);

/* Takes a mark, or a keyword in any letter case, if it comes next. */
bool nock_scan_mark(nock_scanner *s, char mark);
bool nock_scan_keyword(nock_scanner *s, const char *keyword);

/* Fails with "expected WHAT but found ...". */
bool nock_scan_fail(nock_scanner *s, const char *what);
bool nock_scan_expect(nock_scanner *s, char mark);

/* Letters, digits and underscores; empty if none come next. */
nock_bytes nock_scan_word(nock_scanner *s);
bool nock_word_is(nock_bytes word, const char *keyword);

int32_t nock_scan_number(nock_scanner *s, const char *what);

/* Whether a name and a colon come next. */
bool nock_scan_sees_name(nock_scanner *s);

/* Quoted text, or bare text up to the first of `stops`, a bracket, comma or line end. A NUL follows
 * it, and the caller frees it. */
nock_bytes nock_scan_text(nock_scanner *s, const char *stops, const char *what);

/* Puts the position before the message of the error. */
void nock_scan_place_error(const nock_scanner *s, const char *subject);

#endif
