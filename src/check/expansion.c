/* Limiting how many more values and bytes a column's rows show than it stores.
 *
 * A quick upper bound passes nearly every column. The rest are counted exactly, by following their
 * rows. Once a node has cost more steps than it has items, it gets a table of running totals, so
 * the count takes linear time however often values are shared. */
#include "array/slots.h"
#include "check/validate.h"

typedef struct amount {
    int64_t values, bytes;
} amount;

static amount plus(amount a, amount b) {
    return (amount){nock_sum(a.values, b.values), nock_sum(a.bytes, b.bytes)};
}

static amount times(amount a, int64_t factor) {
    return (amount){nock_product(a.values, factor), nock_product(a.bytes, factor)};
}

/* A total that has saturated at INT64_MAX stays there, whatever is subtracted. */
static amount minus(amount a, amount b) {
    return (amount){a.values == INT64_MAX ? a.values : a.values - b.values,
                    a.bytes == INT64_MAX ? a.bytes : a.bytes - b.bytes};
}

/* What one slot counts for by itself. One that only groups or selects other slots adds nothing. */
static amount own_amount(const nock_type *type) {
    bool groups = type->layout == NOCK_LAYOUT_FIXED_LIST ? type->list_size > 0
                  : nock_id_is_list(type->id)            ? false
                                                         : type->field_count || type->values;
    return (amount){!groups, type->id == NOCK_FIXED_SIZE_BINARY ? type->width : 0};
}

typedef struct bounds {
    amount most, stored; /* an upper bound on what the rows show, and what the buffers hold */
    int64_t bytes_limit;
} bounds;

/* Each of the next three functions bounds the longest value of an array. They settle for a loose
 * bound if it is within the limit, or if a tighter one would take more steps than `visits`, since
 * the array may be a large dictionary of which the batch uses little. */

/* No value is longer than a stretch of values that holds it. */
static int64_t longest_bytes(const nock_array *array, int64_t visits) {
    int64_t longest = 0, step = array->length / nock_min(visits, 1024) + 1;
    for (int64_t i = 0; i < array->length; i += step) {
        int64_t end = nock_offset_at(array, nock_min(i + step, array->length));
        longest = nock_max(longest, end - nock_offset_at(array, i));
    }
    return longest;
}

static int64_t longest_view(const nock_array *array, int64_t visits, bounds *s) {
    if (array->variadic_count > visits) return INT32_MAX;
    int64_t longest = NOCK_VIEW_INLINE, stored = array->length * NOCK_VIEW_INLINE;
    for (int32_t i = 0; i < array->variadic_count; i++) {
        longest = nock_max(longest, array->variadic[i].size);
        stored = nock_sum(stored, array->variadic[i].size);
    }
    s->stored.bytes = nock_sum(s->stored.bytes, stored);
    if (array->length > visits || nock_product(longest, visits) <= s->bytes_limit) return longest;
    const nock_view *views = nock_view_at(array, 0);
    uint32_t merged = 0;
    for (int64_t i = 0; i < array->length; i++) merged |= (uint32_t)views[i].size;
    return nock_min(longest, merged);
}

static int64_t longest_list_view(const nock_array *array, int64_t visits) {
    int64_t elements = array->children[0]->length;
    if (array->length > visits || nock_product(elements, visits) <= UINT16_MAX) return elements;
    int64_t row = 0;
    for (int64_t bound = 8; bound < nock_min(elements, INT32_MAX); bound *= 2) {
        nock_slots sizes = nock_valid_slots(array, row, array->length - row);
        sizes.values = array->buffers[2].data + (array->offset + row) * sizes.width;
        row += nock_simd()->find_above(&sizes, (uint64_t)bound);
        if (row == array->length) return bound;
    }
    return elements;
}

/* The array's slots are visited at most `visits` times in all, and none over `repeats` times. */
static void bound_node(const nock_array *array, int64_t visits, int64_t repeats, bounds *s) {
    const nock_type *type = array->type;
    amount own = own_amount(type);
    s->most = plus(s->most, times(own, visits));
    if (type->width || type->layout == NOCK_LAYOUT_BITS || (array->validity && own.values))
        s->stored = plus(s->stored, times((amount){1, own.bytes}, array->length));
    int64_t first_child = 0, bytes = 0;
    switch (type->layout) {
    case NOCK_LAYOUT_BYTES:
        bytes = nock_product(array->buffers[2].size, repeats);
        if (visits && repeats > 1 && bytes > s->bytes_limit)
            bytes = nock_min(bytes, nock_product(longest_bytes(array, visits), visits));
        s->stored.bytes = nock_sum(s->stored.bytes, array->buffers[2].size);
        break;
    case NOCK_LAYOUT_VIEW: bytes = nock_product(longest_view(array, visits, s), visits); break;
    case NOCK_LAYOUT_LIST: visits = nock_product(array->children[0]->length, repeats); break;
    case NOCK_LAYOUT_LIST_VIEW:
        repeats = visits;
        visits = nock_product(longest_list_view(array, visits), visits);
        break;
    case NOCK_LAYOUT_FIXED_LIST: visits = nock_product(visits, type->list_size); break;
    case NOCK_LAYOUT_DENSE_UNION: repeats = visits; break;
    case NOCK_LAYOUT_DICTIONARY: bound_node(array->dictionary, visits, visits, s); break;
    case NOCK_LAYOUT_RUN_END:
        repeats = visits;
        first_child = 1;
        break;
    case NOCK_LAYOUT_NULL:
    case NOCK_LAYOUT_BITS:
    case NOCK_LAYOUT_FIXED:
    case NOCK_LAYOUT_STRUCT:
    case NOCK_LAYOUT_SPARSE_UNION: break;
    }
    s->most.bytes = nock_sum(s->most.bytes, bytes);
    for (int64_t i = first_child; i < type->field_count; i++)
        bound_node(array->children[i], visits, repeats, s);
}

/* The state of the exact count at one node. Its items are its slots, or its runs. */
typedef struct counter {
    const nock_array *array;
    struct counter *below; /* one for each child, or for the dictionary */
    int64_t steps;
    int64_t ceiling; /* the values beyond which counting may stop */
    amount *totals;  /* of the items before each one */
} counter;

static int64_t count_below(const nock_type *type) { return type->values ? 1 : type->field_count; }

static bool counter_init(counter *c, const nock_array *array, int64_t ceiling, nock_error *err) {
    int64_t count = count_below(array->type);
    c->array = array;
    c->ceiling = ceiling;
    if (count && !(c->below = nock_alloc_zeroed(count, sizeof *c, err))) return false;
    for (int64_t i = 0; i < count; i++)
        if (!counter_init(&c->below[i],
                          array->type->values ? array->dictionary : array->children[i], ceiling,
                          err))
            return false;
    return true;
}

static void counter_free(counter *c) {
    for (int64_t i = 0; c->below && i < count_below(c->array->type); i++)
        counter_free(&c->below[i]);
    nock_free(c->below);
    nock_free(c->totals);
}

static amount count_slots(counter *c, int64_t start, int64_t count, nock_error *err);

/* The part of a run that lies within [start, stop). */
static amount count_run(counter *c, int64_t run, int64_t start, int64_t stop, nock_error *err) {
    if (run) start = nock_max(start, nock_run_end(c->array, run - 1));
    stop = nock_min(stop, nock_run_end(c->array, run));
    return times(count_slots(&c->below[1], run, 1, err), nock_max(0, stop - start));
}

static amount count_views(const nock_array *array, int64_t start, int64_t stop) {
    int64_t bytes = 0;
    for (int64_t i = start; i < stop; i++)
        bytes = nock_sum(bytes, nock_view_at(array, i)->size & -(int32_t)nock_bit_valid(array, i));
    return (amount){0, bytes};
}

/* What an item points at, in a layout where each may point anywhere. */
static amount follow_item(counter *c, int64_t i, nock_error *err) {
    const nock_array *array = c->array;
    if (array->type->layout == NOCK_LAYOUT_RUN_END) return count_run(c, i, 0, array->length, err);
    if (!nock_bit_valid(array, i)) return (amount){array->type->values != NULL, 0};
    if (array->type->values)
        return count_slots(c->below, (int64_t)nock_unsigned_at(array, i), 1, err);
    if (array->type->members)
        return count_slots(&c->below[nock_member_at(array, i)], nock_member_slot(array, i), 1, err);
    nock_extent list = nock_list_at(array, i);
    return count_slots(c->below, list.start, list.count, err);
}

static amount follow_items(counter *c, int64_t start, int64_t count, nock_error *err) {
    const nock_array *array = c->array;
    amount total = times(own_amount(array->type), count);
    int64_t stop = start + count;
    c->steps++;
    switch (array->type->layout) {
    case NOCK_LAYOUT_BYTES:
        total.bytes = nock_offset_at(array, stop) - nock_offset_at(array, start);
        break;
    case NOCK_LAYOUT_VIEW:
        c->steps += count - 1;
        return plus(total, count_views(array, start, stop));
    case NOCK_LAYOUT_LIST:
    case NOCK_LAYOUT_FIXED_LIST: {
        nock_extent first = nock_list_at(array, start), last = nock_list_at(array, stop - 1);
        int64_t elements = last.start + last.count - first.start;
        return plus(total, count_slots(c->below, first.start, elements, err));
    }
    case NOCK_LAYOUT_STRUCT:
    case NOCK_LAYOUT_SPARSE_UNION:
        for (int64_t i = 0; i < array->type->field_count; i++)
            total = plus(total, count_slots(&c->below[i], start, count, err));
        break;
    case NOCK_LAYOUT_LIST_VIEW:
    case NOCK_LAYOUT_DENSE_UNION:
    case NOCK_LAYOUT_DICTIONARY:
    case NOCK_LAYOUT_RUN_END:
        c->steps += count - 1;
        for (int64_t i = start; i < stop && total.values <= c->ceiling; i++)
            total = plus(total, follow_item(c, i, err));
        break;
    case NOCK_LAYOUT_NULL:
    case NOCK_LAYOUT_BITS:
    case NOCK_LAYOUT_FIXED: break;
    }
    return total;
}

static amount count_items(counter *c, int64_t start, int64_t count, nock_error *err) {
    const nock_array *array = c->array;
    if (count <= 0 || err->code) return (amount){0, 0};
    int64_t items =
        (array->type->layout == NOCK_LAYOUT_RUN_END ? array->children[0] : array)->length;
    if (!c->totals && c->steps > items) {
        if (!(c->totals = nock_alloc_zeroed(items + 1, sizeof(amount), err))) return (amount){0, 0};
        for (int64_t i = 0; i < items; i++)
            c->totals[i + 1] = plus(c->totals[i], follow_items(c, i, 1, err));
    }
    return c->totals ? minus(c->totals[start + count], c->totals[start])
                     : follow_items(c, start, count, err);
}

static amount count_slots(counter *c, int64_t start, int64_t count, nock_error *err) {
    if (c->array->type->layout != NOCK_LAYOUT_RUN_END || !count)
        return count_items(c, start, count, err);
    int64_t stop = start + count;
    int64_t first = nock_run_at(c->array, start), last = nock_run_at(c->array, stop - 1);
    amount total = count_run(c, first, start, stop, err);
    if (last == first) return total;
    total = plus(total, count_items(c, first + 1, last - first - 1, err));
    return plus(total, count_run(c, last, start, stop, err));
}

static bool refuse(nock_detail detail, const char *what, int64_t found, int64_t limit,
                   const nock_path *path, nock_error *err) {
    return nock_fail_at(
        err, (int)detail, path, -1,
        "the data expands to at least %lld %s beyond those stored, over the limit of %lld "
        "(expanded_%s)",
        (long long)found, what, (long long)limit, what);
}

bool nock_check_expansion(const nock_array *column, const nock_limits *limits,
                          const nock_path *path, nock_error *err) {
    if (NOCK_UNLIKELY(err->code)) return false;
    if (!nock_may_expand(column->type)) return true;
    bounds s = {.bytes_limit = limits->expanded_bytes};
    bound_node(column, column->length, 1, &s);
    amount excess = minus(s.most, s.stored);
    if (excess.values <= limits->expanded_values && excess.bytes <= limits->expanded_bytes)
        return true;

    counter root = {0};
    if (counter_init(&root, column, nock_sum(limits->expanded_values, s.stored.values), err))
        excess = minus(count_slots(&root, 0, column->length, err), s.stored);
    counter_free(&root);
    if (excess.values > limits->expanded_values)
        return refuse(NOCK_LIMIT_EXPANDED_VALUES, "values", excess.values, limits->expanded_values,
                      path, err);
    if (excess.bytes > limits->expanded_bytes)
        return refuse(NOCK_LIMIT_EXPANDED_BYTES, "bytes", excess.bytes, limits->expanded_bytes,
                      path, err);
    return !err->code;
}
