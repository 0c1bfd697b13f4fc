/* A condition on rows: its tree, and the calls that parse it, bind it to a schema and test rows.
 *
 * The tree has no node for `not`. De Morgan's laws hold under SQL's rules for null, so each `not`
 * is moved down to the tests. A row is then kept where the tree is true, and nothing has to tell
 * false from unknown. Once it is bound, a test on numbers or times is a set of ranges of stored
 * values, which the bounds of a column chunk can be held against. */
#ifndef NOCK_COMPUTE_CONDITION_CONDITION_H
#define NOCK_COMPUTE_CONDITION_CONDITION_H

#include "array/arena.h"
#include "base/hash_table.h"
#include "compute/column_path.h"
#include "compute/condition/like.h"
#include "compute/condition/literal.h"

enum { NOCK_CONDITION_DEPTH = 64 };

typedef enum nock_clause_kind {
    NOCK_CLAUSE_AND,
    NOCK_CLAUSE_OR,
    NOCK_CLAUSE_IS_NULL,
    NOCK_CLAUSE_IN, /* also `=`, and any comparison with null */
    NOCK_CLAUSE_ORDER,
    NOCK_CLAUSE_LIKE
} nock_clause_kind;

/* How a value can stand to a literal. */
enum { NOCK_LESS = 1, NOCK_EQUAL = 2, NOCK_GREATER = 4 };

/* The ranks from `low` to `high`, both included. It is never empty. */
typedef struct nock_rank_range {
    nock_rank low, high;
} nock_rank_range;

typedef struct nock_literal {
    nock_bytes text;
    const char *at; /* in the condition's text */
    struct nock_literal *next;
} nock_literal;

/* A column or struct field that the condition names. */
typedef struct nock_subject {
    const char *name, *at;
    int64_t number;
    nock_column_path path; /* once bound */
    struct nock_subject *next;
} nock_subject;

typedef struct nock_clause {
    nock_clause_kind kind;
    struct nock_clause *first, *next; /* the parts of an `and` or `or`, and the next such part */

    /* The rest is for tests. But for `is null`, a null value fails, negated or not. */
    const nock_subject *subject;
    const char *at; /* its operator */
    int64_t number;
    bool negated;
    bool has_null; /* a literal was null, so the test is never false, and its negation never true */
    unsigned orders; /* those that pass */
    nock_literal *literals;
    int64_t literal_count;

    /* Set by binding. A value passes if it lies in a range or is one of the values. */
    bool is_ranked; /* a bool, number or time, and not a string of bytes */
    /* The test is one of order on an ordered dictionary, so the positions of the entries decide.
     * The ranges and values then only find the entry that the literal names. */
    bool by_entry_order;
    nock_rank_range *ranges;
    nock_bytes *values; /* as they are stored */
    int64_t range_count, value_count;
    int64_t shortest, longest; /* the sizes of the values */
    nock_hash_table table;     /* of the values */
    uint64_t *digests;         /* a bit for the digest of each value, if they come from a list */
    nock_like like;
} nock_clause;

typedef struct nock_condition {
    nock_arena *arena; /* holds all of this */
    const char *text;
    nock_clause *root;
    nock_subject *subjects; /* each name once */
    int64_t subject_count, test_count;
    /* For each test, its results on the latest dictionary. A thread takes them out to use them. */
    _Atomic(struct nock_tested_entries *) tested;
} nock_condition;

nock_condition *nock_condition_parse(const char *text, nock_error *err);
void nock_condition_free(nock_condition *condition);

/* Puts the position `at`, and the words there, before an error that is set. Returns false. */
bool nock_condition_locate_error(const nock_condition *condition, const char *at, nock_error *err);

/* Finds the columns, and reads the literals as their types. It is called once. `paths` may
 * say where each subject is; those of depth 0 are found by name. */
bool nock_condition_bind(nock_condition *condition, const nock_schema *schema,
                         const nock_column_path *paths, nock_error *err);

/* Whether binding would set `by_entry_order` for some test. The condition may be NULL. */
bool nock_condition_needs_entry_order(const nock_condition *condition, const nock_schema *schema);

/* A bool array without nulls that is true for the rows of a batch that meet the condition. Several
 * threads may call this at once. */
nock_array *nock_condition_test(nock_condition *condition, const nock_array *rows, nock_error *err);

#endif
