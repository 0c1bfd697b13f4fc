#include "compute/condition/bounds.h"

#include "compute/condition/match.h"

/* A list of this many literals is always gone through, and a longer one if there are more rows. */
enum { SHORT_LIST = 1024 };

static nock_rank rank_of(const nock_type *type, nock_bytes value) {
    bool is_negative = nock_rank_least(type).limbs[3] && value.data[value.size - 1] & 0x80;
    nock_rank rank = nock_rank_of(-is_negative);
    memcpy(rank.limbs, value.data, (size_t)value.size);
    if (is_negative && nock_id_is_float(type->id)) rank.limbs[0] ^= nock_rank_most(type).limbs[0];
    return rank;
}

static int compare_bytes(nock_bytes a, nock_bytes b) {
    int64_t size = nock_min(a.size, b.size);
    int order = size ? memcmp(a.data, b.data, (size_t)size) : 0;
    return order ? order : (a.size > b.size) - (a.size < b.size);
}

/* Writers do not tell the two zeros of a float apart, so either stands for both. */
static nock_rank_range range_of(const nock_type *type, nock_bytes low, nock_bytes high) {
    nock_rank_range range = {rank_of(type, low), rank_of(type, high)};
    if (!nock_id_is_float(type->id)) return range;
    if (!range.low.limbs[0]) range.low = nock_rank_of(-1);
    if (range.high.limbs[0] == UINT64_MAX) range.high = nock_rank_of(0);
    return range;
}

static bool overlap(nock_rank_range a, nock_rank_range b) {
    return !nock_rank_below(a.high, b.low) && !nock_rank_below(b.high, a.low);
}

static bool contains(nock_rank_range outer, nock_rank_range inner) {
    return !nock_rank_below(inner.low, outer.low) && !nock_rank_below(outer.high, inner.high);
}

static bool has_nan(const nock_type *type, nock_rank_range range) {
    int64_t infinity = nock_rank_of_infinity(type);
    return nock_id_is_float(type->id) &&
           !contains((nock_rank_range){nock_rank_of(~infinity), nock_rank_of(infinity)}, range);
}

bool nock_bounds_are_sound(const nock_type *type, nock_bytes low, nock_bytes high) {
    if (!nock_type_is_ranked(type)) return compare_bytes(low, high) <= 0;
    nock_rank_range range = range_of(type, low, high);
    return !nock_rank_below(range.high, range.low) && !has_nan(type, range);
}

static bool some_rank_may_match(const nock_clause *test, const nock_known_values *known) {
    const nock_type *type = known->type;
    nock_rank_range bounds = range_of(type, known->low, known->high);
    for (int64_t i = 0; i < test->range_count; i++)
        if (overlap(test->ranges[i], bounds) ||
            (!known->has_no_nan && has_nan(type, test->ranges[i])))
            return true;
    for (int64_t i = 0; i < test->value_count; i++)
        if (overlap(range_of(type, test->values[i], test->values[i]), bounds)) return true;
    return false;
}

static bool is_one_listed_value(const nock_clause *test, const nock_known_values *known) {
    return test->value_count && nock_bytes_equal(known->low, known->high) &&
           nock_clause_lists(test, known->low);
}

static bool every_rank_matches(const nock_clause *test, const nock_known_values *known) {
    if (nock_id_is_float(known->type->id) && !known->has_no_nan) return false;
    nock_rank_range bounds = range_of(known->type, known->low, known->high);
    for (int64_t i = 0; i < test->range_count; i++)
        if (contains(test->ranges[i], bounds)) return true;
    return is_one_listed_value(test, known);
}

/* The ways in which a value within the bounds can stand to `literal`. */
static unsigned possible_orders(const nock_known_values *known, nock_bytes literal) {
    int low = compare_bytes(known->low, literal), high = compare_bytes(known->high, literal);
    return (low < 0 ? NOCK_LESS : 0U) | (low <= 0 && high >= 0 ? NOCK_EQUAL : 0U) |
           (high > 0 ? NOCK_GREATER : 0U);
}

/* Cutting strings to one size keeps their order. */
static bool like_may_pass(const nock_clause *test, nock_known_values known) {
    nock_bytes prefix = test->like.prefix;
    known.low.size = nock_min(known.low.size, prefix.size);
    known.high.size = nock_min(known.high.size, prefix.size);
    unsigned orders = possible_orders(&known, prefix);
    return test->negated ? !test->like.is_prefix || orders != NOCK_EQUAL : orders & NOCK_EQUAL;
}

static bool string_may_pass(const nock_clause *test, const nock_known_values *known) {
    if (test->kind == NOCK_CLAUSE_LIKE) return like_may_pass(test, *known);
    if (test->kind == NOCK_CLAUSE_ORDER)
        return possible_orders(known, test->values[0]) &
               (test->negated ? ~test->orders : test->orders);
    if (test->negated) return !is_one_listed_value(test, known);
    for (int64_t i = 0; i < test->value_count; i++)
        if (possible_orders(known, test->values[i]) & NOCK_EQUAL) return true;
    return false;
}

static bool test_may_pass(const nock_clause *test, const nock_known_values *known, int64_t rows) {
    if (test->kind == NOCK_CLAUSE_IS_NULL)
        return test->negated ? !known->has_only_nulls : !known->has_no_null;
    if (known->has_only_nulls || (test->negated ? test->has_null : !test->literals)) return false;
    if (!known->type || test->by_entry_order || test->literal_count > nock_max(rows, SHORT_LIST))
        return true;
    if (!test->is_ranked) return string_may_pass(test, known);
    return test->negated ? !every_rank_matches(test, known) : some_rank_may_match(test, known);
}

static bool may_pass(const nock_clause *clause, const nock_known_values *known, int64_t rows) {
    if (clause->subject) return test_may_pass(clause, &known[clause->subject->number], rows);
    bool is_or = clause->kind == NOCK_CLAUSE_OR;
    for (const nock_clause *part = clause->first; part; part = part->next)
        if (may_pass(part, known, rows) == is_or) return is_or;
    return !is_or;
}

bool nock_condition_may_pass(const nock_condition *condition, const nock_known_values *known,
                             int64_t rows) {
    return may_pass(condition->root, known, rows);
}
