/* The first of the two steps in which JSON is read: a kernel lists the marks, which are the
 * brackets and commas outside strings. The second step walks from mark to mark. A flat value is
 * whatever lies before the next mark, so no walk waits for the end of one to be found.
 *
 * A step of a walk takes the next mark and returns the one behind what it has read, or NULL. If it
 * sets no error then, the text is malformed, and the scanner is asked how (rows.h). The scanner may
 * also be used on unpadded text before a mark, since no token reaches across one. */
#ifndef NOCK_JSON_READ_MARKS_H
#define NOCK_JSON_READ_MARKS_H

#include "base/vector.h"
#include "scalar/json_scanner.h"
#include "text/read/rules.h"

/* The offset of a mark in its text. */
typedef const uint32_t nock_json_mark;

typedef struct nock_json_walk {
    const char *text; /* UTF-8, with NOCK_TEXT_SLACK bytes of any value behind it */
    int64_t size;
    /* The marks stop early at a control character in a string. */
    nock_json_mark *marks, *end;
    bool has_backslash;
    const nock_text_rules *rules; /* for its `nulls` and `round`; may be NULL */
    int64_t depth;                /* the most levels of arrays and objects within a row */
    const char *error_at;         /* what `err` is about, or NULL */
    nock_error *err;
    nock_vector scratch;
    nock_allocation *allocation;
} nock_json_walk;

/* The walk is to be freed after a failure too. */
bool nock_json_walk_start(nock_json_walk *walk, nock_bytes text, int64_t depth, nock_error *err);
void nock_json_walk_free(nock_json_walk *walk);

static inline nock_json_scanner nock_json_scanner_for(const nock_json_walk *walk) {
    return (nock_json_scanner){.allows_halves = walk->rules && walk->rules->round};
}

/* Sets the error and its place, and returns NULL. */
NOCK_COLD void *nock_json_walk_fail(nock_json_walk *walk, const char *at, int cause,
                                    const char *format, ...) NOCK_PRINTF(4, 5);

NOCK_COLD void *nock_json_walk_fail_depth(nock_json_walk *walk, const char *at);

NOCK_INLINE bool nock_json_opens(char mark) { return (mark | 0x20) == '{'; }

/* Whether only space lies between `at` and a mark. */
NOCK_INLINE bool nock_json_reaches(const char *text, const char *at, nock_json_mark *mark) {
    return NOCK_LIKELY(at == text + *mark) || nock_json_skip_space(at) == text + *mark;
}

/* Whether the array or object that opens at `at` closes at the mark `next`, with nothing in it. */
NOCK_INLINE bool nock_json_is_empty(const nock_json_walk *walk, const char *at,
                                    nock_json_mark *next, char closer) {
    return next != walk->end && walk->text[*next] == closer &&
           nock_json_reaches(walk->text, at + 1, next);
}

/* Takes the result of a step over an array or object that lies in another, and checks that a mark
 * comes next. */
NOCK_INLINE nock_json_mark *nock_json_end_nested(const nock_json_walk *walk, nock_json_mark *next) {
    bool is_sound =
        next && next != walk->end && nock_json_reaches(walk->text, walk->text + next[-1] + 1, next);
    return is_sound ? next : NULL;
}

/* Passes over the array or object that opens at `next`. It only counts brackets. */
nock_json_mark *nock_json_pass_nested(const nock_json_walk *walk, nock_json_mark *next);

/* Unescapes the string at `at` into the scratch memory, where padding follows it. It has no data
 * after a failure. `size` is at least that of the string. */
nock_bytes nock_json_walk_string(nock_json_walk *walk, const char *at, int64_t size);

#endif
