/* The flat values that a walk has found at one place in the rows. They are gathered 64 at a time,
 * so that one tight loop can look at them. */
#ifndef NOCK_JSON_READ_TOKENS_H
#define NOCK_JSON_READ_TOKENS_H

#include "type/value_text.h"
#include "json/read/marks.h"

enum { NOCK_JSON_TOKENS = 64 };

/* Token `i` lies from `starts[i]` to `ends[i]`, perhaps with space around it. It is unchecked. */
typedef struct nock_json_tokens {
    uint32_t starts[NOCK_JSON_TOKENS], ends[NOCK_JSON_TOKENS];
} nock_json_tokens;

/* A bit for each token, under the kind that its first byte shows. */
typedef struct nock_json_kinds {
    uint64_t nulls, strings, bools, nested;
    uint64_t numbers; /* and whatever is of no other kind */
} nock_json_kinds;

/* Whether the text between two offsets is `null`, or a value that is given as a null. */
bool nock_json_is_null(nock_json_walk *walk, uint32_t start, uint32_t end);

/* Tells the kinds of `count` tokens, of which those in `missing` are null whatever they hold. It
 * cuts off space and the quotes of strings, and empties the nulls. No key is a given null. */
nock_json_kinds nock_json_tokens_sort(nock_json_walk *walk, nock_json_tokens *tokens, int count,
                                      uint64_t missing, bool are_keys);

static inline nock_bytes nock_json_token(const nock_json_walk *walk, const nock_json_tokens *tokens,
                                         int i) {
    return (nock_bytes){walk->text + tokens->starts[i], tokens->ends[i] - tokens->starts[i]};
}

static inline nock_texts nock_json_texts(const nock_json_walk *walk, const nock_json_tokens *tokens,
                                         int first, int count) {
    return (nock_texts){walk->text, walk->size + NOCK_JSON_PADDING, tokens->starts + first,
                        tokens->ends + first, count};
}

/* Which of the `strings` hold a backslash. */
uint64_t nock_json_tokens_escaped(const nock_json_walk *walk, const nock_json_tokens *tokens,
                                  uint64_t strings);

/* Whether each of the `chosen` tokens, none of which is a string, is one well-formed value. */
bool nock_json_tokens_are_sound(nock_json_walk *walk, const nock_json_tokens *tokens,
                                uint64_t chosen);

/* Which of the `strings` are "NaN", "Infinity" or "-Infinity", as nock writes such floats. */
uint64_t nock_json_tokens_non_finite(const nock_json_walk *walk, const nock_json_tokens *tokens,
                                     uint64_t strings);

#endif
