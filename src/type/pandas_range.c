#include "type/pandas_range.h"

typedef struct range {
    int64_t start, step, length;
} range;

/* A frame has at most one range. */
static nock_json *find_range(const nock_json *root) {
    const nock_json *levels = nock_json_get(root, "index_columns");
    nock_json *level = nock_json_length(levels) == 1 ? nock_json_at(levels, 0) : NULL;
    return nock_json_member_is(level, "kind", "range") ? level : NULL;
}

static const nock_json *name_of(const nock_json *root) {
    const nock_json *name = nock_json_get(find_range(root), "name");
    return nock_json_is(name, NOCK_JSON_NULL) ? NULL : name;
}

bool nock_pandas_range_is_named(const nock_json *root) { return name_of(root) != NULL; }

void nock_pandas_range_remove(nock_json *root) {
    if (find_range(root)) nock_json_clear(nock_json_get(root, "index_columns"));
}

/* The bound keeps every sum in this file from overflowing. */
static bool read_member(const nock_json *level, const char *name, int64_t *value) {
    const nock_json *member = nock_json_get(level, name);
    *value = nock_json_integer(member);
    return nock_json_is(member, NOCK_JSON_INTEGER) && *value > -(INT64_MAX / 4) &&
           *value < INT64_MAX / 4;
}

static bool read_range(const nock_json *root, range *found) {
    const nock_json *level = find_range(root);
    int64_t stop;
    if (!read_member(level, "start", &found->start) || !read_member(level, "stop", &stop) ||
        !read_member(level, "step", &found->step) || !found->step)
        return false;
    int64_t sign = found->step < 0 ? -1 : 1, distance = (stop - found->start) * sign;
    found->length = distance > 0 ? (distance - 1) / (found->step * sign) + 1 : 0;
    return true;
}

int64_t nock_pandas_range_named_length(const nock_json *root) {
    range all;
    return nock_pandas_range_is_named(root) && read_range(root, &all) ? all.length : -1;
}

static int64_t stop_of(range values) { return values.start + values.length * values.step; }

static bool write_range(nock_json *root, range values, nock_error *err) {
    nock_json *level = find_range(root);
    nock_json_set(level, "start", nock_json_new_integer(values.start, err), err);
    nock_json_set(level, "stop", nock_json_new_integer(stop_of(values), err), err);
    nock_json_set(level, "step", nock_json_new_integer(values.step, err), err);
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

static bool refuse(const nock_json *name, const char *reason, nock_error *err) {
    return nock_fail(err, NOCK_METADATA_DIFFERS,
                     "the metadata key pandas holds the index %.60s as a range of numbers, %s, so "
                     "the index would be lost; store it as a column",
                     nock_json_is(name, NOCK_JSON_STRING) ? nock_json_text(name) : "of the table",
                     reason);
}

bool nock_pandas_range_join(nock_json *root, const nock_json *first, const nock_json *second,
                            nock_error *err) {
    const nock_json *a = name_of(first), *b = name_of(second);
    if ((a || b) && !nock_json_equal(a, b))
        return refuse(a ? a : b, "and the other table has no range of that name", err);
    range all, next;
    if (read_range(first, &all) && read_range(second, &next) && extend(&all, next))
        return write_range(root, all, err);
    if (a) return refuse(a, "and the later table's range does not continue the earlier one", err);
    nock_pandas_range_remove(root);
    return true;
}

bool nock_pandas_range_slice(nock_json *root, int64_t start, int64_t count, int64_t total,
                             nock_error *err) {
    range all;
    if (read_range(root, &all) && all.length == total)
        return write_range(root, (range){all.start + start * all.step, all.step, count}, err);
    nock_pandas_range_remove(root);
    return false;
}
