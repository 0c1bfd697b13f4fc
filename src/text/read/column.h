/* Making a column of flat values from their texts, 64 at a time. */
#ifndef NOCK_TEXT_READ_COLUMN_H
#define NOCK_TEXT_READ_COLUMN_H

#include "array/arena.h"
#include "text/read/facts.h"

/* Fill the first six members and zero the rest. */
typedef struct nock_text_column {
    /* The null type, utf8 or binary (which is base64) with 32-bit offsets, fixed_size_binary, or a
     * type that nock_has_value_text() accepts. */
    const nock_type *type;
    const nock_text_rules *rules;
    const nock_text_facts *facts; /* NULL, or what was learnt of the column */
    /* The type was inferred from other values than these, so it does not suffice that a text
     * parses: "007" must not become 7. It needs `facts`. */
    bool is_guessed;
    bool keeps_codes; /* nobody asked for the type, so "007" and "+47" are no numbers */
    int64_t expected; /* about how many values will come, or 0 */

    int64_t length, capacity, null_count, byte_count;
    nock_allocation *validity, *values, *bytes;
    uint64_t unusual; /* the latest texts that were not null, nor in a form of nock_parse_many() */
    int misfit;       /* after NOCK_VALUE_DOES_NOT_FIT, which of the texts it was */
} nock_text_column;

/* Appends up to 64 texts, which are UTF-8 and have NOCK_TEXT_SLACK readable bytes behind them.
 * Those with a bit in `nulls` are null, and must be empty. An error for a value names neither the
 * line nor the column. */
bool nock_text_column_add(nock_text_column *column, const nock_texts *texts, uint64_t nulls,
                          nock_error *err);

bool nock_text_column_add_nulls(nock_text_column *column, int64_t count, nock_error *err);

/* 64 bytes of 0 or 1 as a bit each. */
static inline uint64_t nock_bits_of_flags(const uint8_t flags[64]) {
    uint64_t bits = 0;
    for (int i = 0; i < 8; i++)
        bits |= (nock_load_uint64(flags, i) * UINT64_C(0x0102040810204080) >> 56) << 8 * i;
    return bits;
}

/* Hands the values over as a node in `arena`, which must hold the type. */
nock_array *nock_text_column_finish(nock_text_column *column, nock_arena *arena, nock_error *err);

/* Frees a column, finished or not. */
void nock_text_column_free(nock_text_column *column);

#endif
