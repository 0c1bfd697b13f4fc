#include "support/random.h"

#include "type/text.h"

#define PICK(seed, items) (items)[random_below(seed, NOCK_COUNT(items))]

enum { MOST_FIELDS = 4, NAME_SIZE = 40 };

static const nock_pair some_pairs[] = {
    {{"PARQUET:field_id", 16}, {"7", 1}},
    {{"note", 4}, {"a\0b\xFF", 4}},
    {{"empty", 5}, {"", 0}},
};

static bool one_in(uint64_t *seed, int64_t count) { return random_below(seed, count) == 0; }

static nock_metadata random_metadata(uint64_t *seed) {
    int64_t start = random_below(seed, NOCK_COUNT(some_pairs));
    return (nock_metadata){some_pairs + start,
                           one_in(seed, 4) ? NOCK_COUNT(some_pairs) - start : 0};
}

/* Whether some of the type's slots have to be null. */
static bool needs_nulls(const nock_type *type) {
    bool passes_through = type->members || type->id == NOCK_RUN_END_ENCODED;
    for (int64_t i = 0; passes_through && i < type->field_count; i++)
        if (needs_nulls(type->fields[i].type)) return true;
    return type->id == NOCK_NULL || (type->values && needs_nulls(type->values));
}

static nock_field random_field(uint64_t *seed, int depth, unsigned flags, const char *name) {
    static const char *const odd[] = {"",     "a b",    "x",        "名前",        "q\"'\\",
                                      "a: b", "sorted", "not null", "\x1B[0m\n\t", "\xE2\x80\xAEz"};
    nock_field field = {.name = name, .type = random_type(seed, depth, flags)};
    if ((flags & RANDOM_ODD_NAMES) && one_in(seed, 2)) field.name = PICK(seed, odd);
    field.not_null = one_in(seed, 4) && !needs_nulls(field.type);
    field.metadata = random_metadata(seed);
    return field;
}

static void release_fields(const nock_field *fields, int64_t count) {
    for (int64_t i = 0; i < count; i++) nock_type_release(fields[i].type);
}

static nock_type *make(const nock_type *model) {
    nock_error err = {0};
    nock_type *type = nock_type_make(model, &err);
    assert_ok(err);
    release_fields(model->fields, model->field_count);
    nock_type_release(model->values);
    return type;
}

static nock_field random_entries(uint64_t *seed, int depth, unsigned flags) {
    bool usual = !one_in(seed, 4);
    nock_field pair[2] = {random_field(seed, depth - 1, flags, usual ? "key" : "k")};
    while (needs_nulls(pair[0].type)) {
        nock_type_release(pair[0].type);
        pair[0].type = random_type(seed, 0, flags);
    }
    pair[0].not_null = true;
    pair[1] = random_field(seed, depth, flags, usual ? "value" : "v");
    nock_type *type = make(&(nock_type){.id = NOCK_STRUCT, .fields = pair, .field_count = 2});
    return (nock_field){.name = usual ? "entries" : "pairs", .type = type, .not_null = true};
}

static nock_type *random_values(uint64_t *seed, int depth, unsigned flags) {
    for (;;) {
        nock_type *type = random_type(seed, depth, flags);
        if (type->id != NOCK_DICTIONARY && !(type->extension && (flags & RANDOM_FOR_IPC)))
            return type;
        nock_type_release(type);
    }
}

static void choose_children(uint64_t *seed, nock_type *model, nock_field *fields, int depth,
                            unsigned flags) {
    static const char *const names[MOST_FIELDS] = {"a", "b", "c", "d"};
    model->fields = fields;
    if (model->id == NOCK_DICTIONARY) {
        model->values = random_values(seed, depth, flags);
    } else if (model->id == NOCK_MAP) {
        fields[model->field_count++] = random_entries(seed, depth, flags);
    } else if (nock_id_is_list(model->id)) {
        const char *name = one_in(seed, 4) ? "element" : "item";
        fields[model->field_count++] = random_field(seed, depth, flags, name);
    } else if (model->id == NOCK_RUN_END_ENCODED) {
        fields[0] = nock_default_child(model->id, 0);
        fields[0].type = nock_type_of((nock_type_id)(NOCK_INT16 + random_below(seed, 3)));
        fields[1] = nock_default_child(model->id, 1);
        /* Arrow has no runs of runs. */
        while ((fields[1].type = random_type(seed, depth, flags))->id == model->id)
            nock_type_release(fields[1].type);
        model->field_count = 2;
    } else if (model->id != NOCK_STRUCT || !one_in(seed, 10)) {
        model->field_count = 1 + random_below(seed, MOST_FIELDS);
        for (int64_t i = 0; i < model->field_count; i++)
            fields[i] = random_field(seed, depth, flags, names[i]);
    }
}

/* Each type takes the parameters that it has from these. */
static void choose_parameters(uint64_t *seed, nock_type *model) {
    static const char *const zones[] = {NULL, "UTC", "+05:30", "America/New_York"};
    static const int32_t widths[] = {0, 1, 3, 8, 16, 21};
    static const int8_t codes[] = {5, 127, 0, 1, 2, 3};
    model->precision = 1 + (int32_t)random_below(seed, nock_decimal_digits(model->id));
    model->scale = (int32_t)random_below(seed, model->precision + 4) - 2;
    model->unit = (nock_unit)random_below(seed, 4);
    if (model->id == NOCK_TIME32) model->unit &= 1;
    if (model->id == NOCK_TIME64) model->unit |= 2;
    model->zone = PICK(seed, zones);
    model->width = PICK(seed, widths);
    model->list_size = (int32_t)random_below(seed, 4);
    model->ordered = one_in(seed, 6);
    model->codes = codes + random_below(seed, 3);
    model->index_id = (nock_type_id)(NOCK_INT8 + random_below(seed, 8));
}

nock_type *random_type(uint64_t *seed, int depth, unsigned flags) {
    static const nock_bytes data[] = {{"", 0}, {"{\"k\": 'v'}", 10}, {"\0\xFE\\", 3}};
    nock_field fields[MOST_FIELDS];
    nock_type model = {0};
    if (depth > 0 && !one_in(seed, 3)) {
        /* Dictionaries get a double share. */
        int64_t id = NOCK_LIST + random_below(seed, NOCK_TYPE_COUNT - NOCK_LIST + 1);
        model.id = (nock_type_id)nock_min(id, NOCK_DICTIONARY);
        choose_children(seed, &model, fields, depth - 1, flags);
    } else if (one_in(seed, 4)) {
        model.id = (nock_type_id)(NOCK_UTF8 + random_below(seed, NOCK_LIST - NOCK_UTF8));
    } else {
        model.id = (nock_type_id)random_below(seed, NOCK_LIST);
    }
    choose_parameters(seed, &model);
    if (!(flags & RANDOM_NO_EXTENSIONS) && one_in(seed, 12)) {
        model.extension = "example.thing";
        model.extension_data = PICK(seed, data);
    }
    return make(&model);
}

nock_schema *random_schema(uint64_t *seed, int64_t columns, int depth, unsigned flags) {
    nock_error err = {0};
    nock_field *fields = nock_alloc_zeroed(columns, sizeof *fields, &err);
    char(*names)[NAME_SIZE] = nock_alloc_zeroed(columns, sizeof *names, &err);
    assert_ok(err);
    for (int64_t i = 0; i < columns; i++) {
        snprintf(names[i], NAME_SIZE, "c%lld", (long long)i);
        fields[i] = random_field(seed, depth, flags, names[i]);
    }
    nock_metadata metadata = random_metadata(seed);
    nock_schema *schema = nock_schema_create(fields, columns, &metadata, &err);
    assert_ok(err);
    release_fields(fields, columns);
    nock_free(fields);
    nock_free(names);
    return schema;
}
