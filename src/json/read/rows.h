/* Finding the rows of JSON. They are objects that follow one another, on one line each or not, or
 * else the elements of one array. */
#ifndef NOCK_JSON_READ_ROWS_H
#define NOCK_JSON_READ_ROWS_H

#include "text/read/reader.h"
#include "json/read/marks.h"

/* What may stand between rows outside an array: space, and the separator of RFC 7464. */
static inline bool nock_json_separates_rows(char c) { return nock_json_is_space(c) || c == 0x1E; }

/* How many of the bytes are whole rows, as nock_text_format's `cut`. They start behind a row or the
 * array's bracket. Malformed text may be cut anywhere behind its fault. */
int64_t nock_json_cut(const char *text, int64_t size, bool in_array);

/* As nock_text_format's `cut_rows`. */
int64_t nock_json_cut_rows(const char *text, int64_t size, int64_t rows);

/* About how many members the first row has, if it starts in these bytes, which may be any. */
int64_t nock_json_count_members(nock_bytes text);

/* A step of a walk over the object that opens at `next`. */
typedef nock_json_mark *nock_json_row_step(void *context, nock_json_mark *next);

/* Takes the first mark or the one behind a row, and checks the text up to the next row. Returns the
 * mark that opens that, or else the end of the marks, or NULL after a fault. */
nock_json_mark *nock_json_find_row(const nock_json_walk *walk, const nock_text_block *block,
                                   bool in_array, nock_json_mark *next);

/* Calls `step` for each row of the block that `walk` is over. Returns how many there are, or -1. */
NOCK_INLINE int64_t nock_json_walk_rows(const nock_json_walk *walk, const nock_text_block *block,
                                        bool in_array, nock_json_row_step *step, void *context) {
    enum { AHEAD = 32 }; /* long strings hide from the processor which text is needed next */
    nock_json_mark *next = walk->marks;
    int64_t count = 0;
    for (bool may_follow = false; count < block->row_limit; count++) {
        if (!may_follow || !NOCK_JSON_HAS_WORD(walk->text + next[-1], "}\n{")) {
            if (!(next = nock_json_find_row(walk, block, in_array, next))) return -1;
            if (next == walk->end) break;
        }
        if (!(next = step(context, next))) return -1;
        bool has_many = walk->end - next > AHEAD;
        if (has_many) nock_prefetch(walk->text + next[AHEAD]);
        may_follow = has_many && !in_array;
    }
    return count;
}

/* After a walk has failed: if the text is malformed, sets or replaces the error with one that says
 * how and where, and returns true. Otherwise the walk's own error is set, and has no place yet. */
bool nock_json_explain_malformed(nock_json_walk *walk, const nock_text_block *block, bool in_array);

/* Puts the line and column before the error. */
void nock_json_locate(const nock_text_block *block, const char *at, nock_error *err);

#endif
