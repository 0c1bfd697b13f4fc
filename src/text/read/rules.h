/* How one input spells its values, as its options and its first rows say. */
#ifndef NOCK_TEXT_READ_RULES_H
#define NOCK_TEXT_READ_RULES_H

#include "base/memory.h"
#include "simd/texts.h"

#include <nock/text_input.h>

/* Zeroed, these are the rules for JSON's numbers. */
typedef struct nock_text_rules {
    bool dates_only;         /* as in JSON's strings: all is text but dates and times */
    bool has_null_words;     /* "NA", an empty text and the like are null where they are not text */
    bool has_any_case;       /* `TRUE` is as usual as `true` */
    bool may_have_commas;    /* a comma may be the decimal mark */
    char decimal;            /* the mark that is given or likely, or 0 */
    bool decimal_is_given;   /* so that the other mark can only separate thousands */
    bool round;              /* a value may be rounded to fit a type that is given */
    const char *date_format; /* may be NULL */
    const nock_bytes *nulls; /* NULL, or the words that replace the usual ones */
    int64_t null_count;
} nock_text_rules;

/* Checks the options and copies what they say about values. A copy of the struct may be changed,
 * and lasts until the original is freed. */
bool nock_text_rules_init(nock_text_rules *rules, const nock_text_input_options *options,
                          nock_error *err);
void nock_text_rules_free(nock_text_rules *rules);

/* Spaces around the text play no part in these two. */
bool nock_is_null_word(const nock_text_rules *rules, nock_bytes text);
bool nock_is_given_null(const nock_text_rules *rules, nock_bytes text);

/* Of the texts with a bit in `among`, the null words that no type takes for a value. */
uint64_t nock_find_null_words(const nock_text_rules *rules, const nock_texts *texts,
                              uint64_t among);

nock_bytes nock_without_spaces(nock_bytes text);

#endif
