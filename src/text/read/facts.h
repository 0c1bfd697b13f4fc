/* What inference learns of a column of flat values, and the type that follows from it. The facts of
 * blocks and of files merge, and give the type that all the values would give together. */
#ifndef NOCK_TEXT_READ_FACTS_H
#define NOCK_TEXT_READ_FACTS_H

#include "text/read/spelling.h"
#include "type/value_text.h"

/* Values of two families have no type in common but text. Null words go with any family. */
typedef enum nock_family {
    NOCK_FAMILY_BOOL,
    NOCK_FAMILY_NUMBER,
    NOCK_FAMILY_DATE, /* with or without a time of day */
    NOCK_FAMILY_TIME,
    NOCK_FAMILY_TEXT,
    NOCK_FAMILIES
} nock_family;

/* A value that a notice can show. */
typedef struct nock_example {
    int64_t line; /* 0 if there is none */
    char text[32];
} nock_example;

/* Zeroed means that no value has been seen. It holds no pointers. */
typedef struct nock_text_facts {
    int64_t counts[NOCK_FAMILIES];
    nock_example firsts[NOCK_FAMILIES];
    nock_example doubtful; /* the first value that can be read in two ways */
    uint32_t traits;       /* of spelling.h */
    int32_t whole_digits;  /* the most before a decimal mark, if more than 18 */
    int32_t scale;         /* the most behind one, in numbers */
    int32_t second_digits; /* the most behind one, in times */
    bool has_null_words;
    bool is_plainly_text; /* so much is text that no further value is looked at */
} nock_text_facts;

/* Tells the line of text `i`. It is called for a few values of a column only. */
typedef struct nock_line_finder {
    int64_t (*line_of)(const void *context, int i); /* may be NULL */
    const void *context;
} nock_line_finder;

/* Learns from up to 64 texts, passing over those with a bit in `nulls`. NOCK_TEXT_SLACK bytes
 * behind each must be readable. */
void nock_text_facts_add(nock_text_facts *facts, const nock_text_rules *rules,
                         const nock_texts *texts, uint64_t nulls, nock_line_finder lines);
void nock_text_facts_add_one(nock_text_facts *facts, const nock_text_rules *rules, nock_bytes text);

/* `from` is about values that come later. */
void nock_text_facts_merge(nock_text_facts *into, const nock_text_facts *from);

/* The type that holds every value: bool, int64, float64, a decimal, date32, a time, a timestamp or
 * utf8, or the null type if there was no value. */
nock_type *nock_text_facts_type(const nock_text_facts *facts, nock_error *err);

/* The decimal type that holds every value, or NULL without an error if there is none. */
nock_type *nock_text_facts_decimal(const nock_text_facts *facts, nock_error *err);

/* Whether the type that the facts give would also be right for this value. */
bool nock_text_facts_admit(const nock_text_facts *facts, const nock_text_rules *rules,
                           nock_bytes text);

/* If the column is text although it looks like something else, writes why, as words that follow its
 * name, and returns true. */
bool nock_text_facts_explain(const nock_text_facts *facts, char *words, size_t room);

#endif
