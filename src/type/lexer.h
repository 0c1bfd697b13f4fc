/* The words, numbers, names and quoted text that type text is made of. */
#ifndef NOCK_TYPE_LEXER_H
#define NOCK_TYPE_LEXER_H

#include "base/memory.h"

/* Every call skips the space before its token, and does nothing once `err` is set. */
typedef struct nock_lexer {
    const char *text, *at;
    const char *fault; /* where the error arose, if not at `at` */
    nock_error *err;
} nock_lexer;

/* The next character, without taking it. */
char nock_lex_peek(nock_lexer *s);

/* Takes a punctuation mark, or a keyword in any letter case, if it comes next. */
bool nock_lex_mark(nock_lexer *s, char mark);
bool nock_lex_keyword(nock_lexer *s, const char *keyword);

/* Fails with "expected WHAT but found ...". */
bool nock_lex_fail(nock_lexer *s, const char *what);
bool nock_lex_expect(nock_lexer *s, char mark);

/* Letters, digits and underscores; empty if none come next. */
nock_bytes nock_lex_word(nock_lexer *s);
bool nock_word_is(nock_bytes word, const char *keyword);

int32_t nock_lex_number(nock_lexer *s, const char *what);

/* Whether a name and a colon come next. */
bool nock_lex_sees_name(nock_lexer *s);

/* Quoted text, or bare text up to the first of `stops`, a bracket, comma or line end. A NUL follows
 * it, and the caller frees it. */
nock_bytes nock_lex_text(nock_lexer *s, const char *stops, const char *what);

/* Puts the position before the message of the error. */
void nock_lex_locate_error(const nock_lexer *s, const char *subject);

#endif
