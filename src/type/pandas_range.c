#include "type/pandas_range.h"

typedef struct range {
    int64_t start, step, length;
} range;

/* A frame has at most one range. */
static json_t *find_range(const json_t *root) {
    const json_t *levels = json_object_get(root, "index_columns");
    json_t *level = json_array_size(levels) == 1 ? json_array_get(levels, 0) : NULL;
    const char *kind = json_string_value(json_object_get(level, "kind"));
    return kind && strcmp(kind, "range") == 0 ? level : NULL;
}

static const json_t *name_of(const json_t *root) {
    const json_t *name = json_object_get(find_range(root), "name");
    return json_is_null(name) ? NULL : name;
}

bool nock_pandas_range_is_named(const json_t *root) { return name_of(root) != NULL; }

void nock_pandas_range_remove(json_t *root) {
    if (find_range(root)) json_array_clear(json_object_get(root, "index_columns"));
}

/* The bound keeps every sum in this file from overflowing. */
static bool read_member(const json_t *level, const char *name, int64_t *value) {
    const json_t *member = json_object_get(level, name);
    *value = json_integer_value(member);
    return json_is_integer(member) && *value > -(INT64_MAX / 4) && *value < INT64_MAX / 4;
}

static bool read_range(const json_t *root, range *found) {
    const json_t *level = find_range(root);
    int64_t stop;
    if (!read_member(level, "start", &found->start) || !read_member(level, "stop", &stop) ||
        !read_member(level, "step", &found->step) || !found->step)
        return false;
    int64_t sign = found->step < 0 ? -1 : 1, distance = (stop - found->start) * sign;
    found->length = distance > 0 ? (distance - 1) / (found->step * sign) + 1 : 0;
    return true;
}

static int64_t stop_of(range values) { return values.start + values.length * values.step; }

static bool write_range(json_t *root, range values, nock_error *err) {
    json_t *level = find_range(root);
    if (json_object_set_new(level, "start", json_integer(values.start)) ||
        json_object_set_new(level, "stop", json_integer(stop_of(values))) ||
        json_object_set_new(level, "step", json_integer(values.step)))
        nock_fail(err, NOCK_NO_MEMORY, "out of memory");
    return !err->code;
}

/* Adds `next` to `*all` if it goes on from there. A range of one value fits any step. */
static bool extend(range *all, range next) {
    if (!next.length) return true;
    if (!all->length) {
        *all = next;
        return true;
    }
    if (all->length == 1 && next.length > 1) all->step = next.step;
    if (next.start != stop_of(*all) || (next.length > 1 && next.step != all->step)) return false;
    all->length += next.length;
    return true;
}

static bool refuse(const json_t *name, const char *reason, nock_error *err) {
    return nock_fail(err, NOCK_METADATA_DIFFERS,
                     "the metadata key pandas holds the index %.60s as a range of numbers, %s, so "
                     "the index would be lost; store it as a column",
                     json_is_string(name) ? json_string_value(name) : "of the table", reason);
}

bool nock_pandas_range_join(json_t *root, const json_t *first, const json_t *second,
                            nock_error *err) {
    const json_t *a = name_of(first), *b = name_of(second);
    if ((a || b) && !json_equal(a, b))
        return refuse(a ? a : b, "and the other table has no range of that name", err);
    range all, next;
    if (read_range(first, &all) && read_range(second, &next) && extend(&all, next))
        return write_range(root, all, err);
    if (a) return refuse(a, "and the later table's range does not continue the earlier one", err);
    nock_pandas_range_remove(root);
    return true;
}

bool nock_pandas_range_slice(json_t *root, int64_t start, int64_t count, int64_t total,
                             nock_error *err) {
    range all;
    if (read_range(root, &all) && all.length == total)
        return write_range(root, (range){all.start + start * all.step, all.step, count}, err);
    nock_pandas_range_remove(root);
    return false;
}
