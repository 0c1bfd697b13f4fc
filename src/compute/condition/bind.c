/* Binding a condition to a schema: its names become paths, and its literals ranges and values. */
#include "compute/condition/match.h"

/* Up to this many numbers in a list cost less to compare with than one look into the table. */
enum { SHORT_LIST = 12 };

/* The type of the values behind any dictionaries and runs, or the first that says they are UUIDs.
 */
static const nock_type *decoded(const nock_type *type) {
    while ((type->values || type->id == NOCK_RUN_END_ENCODED) && !nock_type_is_uuid(type))
        type = type->values ? type->values : type->fields[1].type;
    return type;
}

static bool orders_entries(const nock_type *type) {
    while (type->id == NOCK_RUN_END_ENCODED) type = type->fields[1].type;
    return type->values && type->ordered;
}

static void add_value(nock_clause *test, nock_bytes value, nock_arena *arena, nock_error *err) {
    if (err->code || (test->value_count && nock_clause_lists(test, value))) return;
    char *copy = nock_arena_alloc(arena, value.size + 1, err);
    if (!copy) return;
    test->values[test->value_count] =
        (nock_bytes){memcpy(copy, value.data, (size_t)value.size), value.size};
    test->shortest = test->value_count ? nock_min(test->shortest, value.size) : value.size;
    test->longest = nock_max(test->longest, value.size);
    if (test->digests) nock_bitmap_set((uint8_t *)test->digests, nock_value_digest(value), true);
    nock_hash_table_add(&test->table, nock_bytes_key(value), test->value_count++, err);
}

static void add_range(nock_clause *test, nock_rank low, nock_rank high) {
    if (!nock_rank_below(high, low))
        test->ranges[test->range_count++] = (nock_rank_range){low, high};
}

/* The ranks of the type that stand to a literal in one of `orders`; it may be empty. */
static nock_rank_range range_for(const nock_type *type, nock_ranking literal, unsigned orders) {
    nock_rank_range range = {nock_rank_least(type), nock_rank_most(type)};
    if (nock_id_is_float(type->id)) {
        int64_t infinity = nock_rank_of_infinity(type);
        range = (nock_rank_range){nock_rank_of(~infinity), nock_rank_of(infinity)};
    }
    nock_rank low = orders & NOCK_EQUAL ? literal.ceiling : nock_rank_step(literal.floor, 1);
    nock_rank high = orders & NOCK_EQUAL ? literal.floor : nock_rank_step(literal.ceiling, -1);
    if (!(orders & NOCK_LESS) && nock_rank_below(range.low, low)) range.low = low;
    if (!(orders & NOCK_GREATER) && nock_rank_below(high, range.high)) range.high = high;
    return range;
}

static void add_ranked(nock_clause *test, const nock_type *type, nock_bytes text, nock_arena *arena,
                       nock_error *err) {
    nock_ranking literal;
    if (!nock_rank_literal(type, text, &literal, err)) return;
    unsigned orders = test->by_entry_order ? NOCK_EQUAL : test->orders;
    if (literal.is_nan) {
        if (!(orders & NOCK_EQUAL)) return;
        int64_t infinity = nock_rank_of_infinity(type);
        add_range(test, nock_rank_of(infinity + 1), nock_rank_most(type));
        add_range(test, nock_rank_least(type), nock_rank_of(~infinity - 1));
        return;
    }
    nock_rank_range range = range_for(type, literal, orders);
    bool is_one_value = !memcmp(&range.low, &range.high, sizeof range.low);
    if (!is_one_value || test->literal_count <= SHORT_LIST || type->id == NOCK_BOOL) {
        add_range(test, range.low, range.high);
        return;
    }
    if (nock_id_is_float(type->id) && range.low.limbs[3])
        range.low.limbs[0] ^= nock_rank_most(type).limbs[0];
    add_value(test, (nock_bytes){(const char *)range.low.limbs, type->width}, arena, err);
}

static bool bind_test(nock_condition *condition, nock_clause *test, const nock_type *type,
                      nock_error *err) {
    nock_arena *arena = condition->arena;
    if (!test->literals || type->id == NOCK_NULL) return true;
    test->is_ranked = nock_type_is_ranked(type);
    if (test->kind == NOCK_CLAUSE_LIKE && !nock_id_is_text(type->id))
        nock_fail(err, NOCK_MISUSE, "like is for text");
    bool is_string =
        nock_id_is_text(type->id) || nock_id_is_binary(type->id) || nock_type_is_uuid(type);
    if (!is_string && !nock_has_value_text(type))
        nock_fail(err, NOCK_MISUSE, "it can only be tested with is null or is not null");
    if (!is_string && !test->is_ranked && test->kind == NOCK_CLAUSE_ORDER && !test->by_entry_order)
        nock_fail(err, NOCK_MISUSE, "intervals have no order");
    if (err->code) {
        nock_error_prefix(err, "column %.100s is %s", test->subject->name,
                          nock_type_brief(type).text);
        return nock_condition_locate_error(condition, test->at, err);
    }
    if (test->kind == NOCK_CLAUSE_LIKE)
        return nock_like_compile(&test->like, test->literals->text, arena, err) ||
               nock_condition_locate_error(condition, test->literals->at, err);
    int64_t count = test->literal_count, most_ranges = test->is_ranked ? 2 * count : 0;
    test->ranges = nock_arena_alloc(arena, most_ranges * (int64_t)sizeof *test->ranges, err);
    test->values = nock_arena_alloc(arena, count * (int64_t)sizeof *test->values, err);
    if (count > (test->is_ranked ? SHORT_LIST : 1) &&
        (test->digests = nock_arena_alloc(arena, NOCK_DIGESTS / 8, err)))
        memset(test->digests, 0, NOCK_DIGESTS / 8);
    for (const nock_literal *literal = test->literals; literal && !err->code;
         literal = literal->next) {
        uint8_t room[NOCK_VALUE_ROOM];
        if (test->is_ranked)
            add_ranked(test, type, literal->text, arena, err);
        else
            add_value(test, nock_string_literal(type, literal->text, room, err), arena, err);
        if (err->code) nock_condition_locate_error(condition, literal->at, err);
    }
    return !err->code;
}

static bool bind_clause(nock_condition *condition, nock_clause *clause, const nock_schema *schema,
                        nock_error *err) {
    if (clause->subject) {
        const nock_type *type = nock_column_path_field(schema, &clause->subject->path).type;
        clause->by_entry_order = clause->kind == NOCK_CLAUSE_ORDER && orders_entries(type);
        return bind_test(condition, clause, decoded(type), err);
    }
    for (nock_clause *part = clause->first; part; part = part->next)
        if (!bind_clause(condition, part, schema, err)) return false;
    return true;
}

bool nock_condition_bind(nock_condition *condition, const nock_schema *schema,
                         const nock_column_path *paths, nock_error *err) {
    if (err->code) return false;
    for (nock_subject *subject = condition->subjects; subject; subject = subject->next) {
        if (paths && paths[subject->number].depth)
            subject->path = paths[subject->number];
        else if (!nock_column_path_find(schema, subject->name, false, &subject->path, err))
            return nock_condition_locate_error(condition, subject->at, err);
    }
    return bind_clause(condition, condition->root, schema, err);
}

static bool tests_entry_order(const nock_clause *clause, const nock_schema *schema) {
    nock_column_path path;
    if (clause->kind == NOCK_CLAUSE_ORDER)
        return nock_column_path_find(schema, clause->subject->name, false, &path,
                                     &(nock_error){0}) &&
               orders_entries(nock_column_path_field(schema, &path).type);
    for (const nock_clause *part = clause->first; part; part = part->next)
        if (tests_entry_order(part, schema)) return true;
    return false;
}

bool nock_condition_needs_entry_order(const nock_condition *condition, const nock_schema *schema) {
    return condition && tests_entry_order(condition->root, schema);
}
