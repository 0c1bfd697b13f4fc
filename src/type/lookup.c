/* Finding a schema's columns by name. */
#include "base/names.h"
#include "base/vector.h"
#include "type/type.h"

#include <stdlib.h>

/* Sorting pays only for a wide schema in which many names are looked up. */
enum { NAMES_SHOWN = 5, MOST_COLUMNS_TO_SCAN = 64, SCANS_BEFORE_SORTING = 16 };

static int compare_fields(const void *left, const void *right) {
    const nock_field *a = *(const nock_field *const *)left, *b = *(const nock_field *const *)right;
    int order = nock_bytes_order(nock_field_name(a), nock_field_name(b));
    return order ? order : (a > b) - (a < b);
}

/* NULL if the columns are to be scanned, which is also what happens when memory runs out. */
static const nock_field **sorted_columns(const nock_schema *shared) {
    nock_schema *schema = (nock_schema *)shared;
    int64_t count = schema->type->field_count;
    if (count <= MOST_COLUMNS_TO_SCAN) return NULL;
    const nock_field **sorted = atomic_load_explicit(&schema->by_name, memory_order_acquire);
    if (sorted ||
        atomic_fetch_add_explicit(&schema->scans, 1, memory_order_relaxed) < SCANS_BEFORE_SORTING)
        return sorted;
    const nock_field **made = nock_alloc(count * (int64_t)sizeof(void *), &(nock_error){0});
    if (!made) return NULL;
    for (int64_t i = 0; i < count; i++) made[i] = &schema->type->fields[i];
    qsort(made, (size_t)count, sizeof(void *), compare_fields);
    if (atomic_compare_exchange_strong(&schema->by_name, &sorted, made)) return made;
    nock_free(made); /* another thread was first */
    return sorted;
}

/* How many columns have a name before `name`, or, if `inclusive`, not after it. */
static int64_t count_before(const nock_field **sorted, int64_t count, nock_bytes name,
                            bool inclusive) {
    int64_t low = 0, high = count;
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        if (nock_bytes_order(nock_field_name(sorted[middle]), name) < inclusive)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The first column from `start` on that has the name, or -1. */
static int64_t scan(const nock_type *type, nock_bytes name, int64_t start) {
    for (int64_t i = start; i < type->field_count; i++)
        if (nock_bytes_equal(nock_field_name(&type->fields[i]), name)) return i;
    return -1;
}

int64_t nock_schema_lookup(const nock_schema *schema, nock_bytes name, int64_t *count) {
    int64_t unused;
    if (!count) count = &unused;
    *count = 0;
    if (!schema || name.size < 0 || (name.size && !name.data)) return -1;
    const nock_type *type = schema->type;
    const nock_field **sorted = sorted_columns(schema);
    if (sorted) {
        int64_t first = count_before(sorted, type->field_count, name, false);
        *count = count_before(sorted, type->field_count, name, true) - first;
        return *count ? sorted[first] - type->fields : -1;
    }
    int64_t first = scan(type, name, 0);
    for (int64_t i = first; i >= 0; i = scan(type, name, i + 1)) ++*count;
    return first;
}

/* Lists the nearest names, or the first ones if none is near. */
static void fail_missing(const nock_type *type, const char *name, nock_error *err) {
    int64_t nearest[NAMES_SHOWN + 1], distances[NAMES_SHOWN + 1], near = 0;
    for (int64_t i = 0; i < type->field_count; i++) {
        int64_t distance = nock_name_distance(name, type->fields[i].name), at = near;
        if (distance < 0) continue;
        for (; at > 0 && distances[at - 1] > distance; at--) {
            nearest[at] = nearest[at - 1];
            distances[at] = distances[at - 1];
        }
        nearest[at] = i;
        distances[at] = distance;
        near = nock_min(near + 1, NAMES_SHOWN);
    }
    nock_vector list = {0};
    int64_t shown = near ? near : nock_min(type->field_count, NAMES_SHOWN);
    for (int64_t i = 0; i < shown; i++)
        nock_vector_print(&list, err, "%s%.60s", i ? near ? " or " : ", " : "",
                          type->fields[near ? nearest[i] : i].name);
    if (!near && shown < type->field_count)
        nock_vector_print(&list, err, " and %lld more", (long long)(type->field_count - shown));
    char *text = nock_vector_take_text(&list, err);
    const char *lead = near ? "did you mean " : shown ? "the columns are " : "there are none";
    if (text)
        nock_fail(err, NOCK_NO_SUCH_COLUMN, "no column is called \"%.100s\"; %s%s%s", name, lead,
                  text, near ? "?" : "");
    nock_free(text);
}

int64_t nock_schema_find(const nock_schema *schema, const char *name, nock_error *err) {
    if (!schema || !name) nock_fail(err, NOCK_MISUSE, "finding a column takes a schema and a name");
    if (err->code || !schema) return -1;
    int64_t count, first = nock_schema_lookup(schema, nock_string(name), &count);
    if (count == 1) return first;
    if (count)
        nock_fail(err, NOCK_NO_SUCH_COLUMN,
                  "the name \"%.100s\" is ambiguous: columns %lld and %lld have it", name,
                  (long long)first, (long long)scan(schema->type, nock_string(name), first + 1));
    else
        fail_missing(schema->type, name, err);
    return -1;
}

bool nock_schema_find_all(const nock_schema *schema, const char *const *names, int64_t count,
                          int64_t *indices, nock_error *err) {
    for (int64_t i = 0; i < count && !err->code; i++)
        indices[i] = nock_schema_find(schema, names[i], err);
    return !err->code;
}
