/* The entries that a dictionary has before Python values go into it, which give it their order. */
#include "targets.h"

/* polars keeps the categories of an Enum here, each as its size, a semicolon and its bytes. */
#define ENUM_KEY "_PL_ENUM_VALUES2"

static bool next_category(nock_bytes *rest, nock_bytes *category) {
    int64_t size = 0, at = 0;
    for (; at < rest->size && size <= rest->size && rest->data[at] >= '0' && rest->data[at] <= '9';
         at++)
        size = size * 10 + (rest->data[at] - '0');
    if (size >= rest->size - at || rest->data[at] != ';') return false;
    *category = (nock_bytes){rest->data + at + 1, size};
    *rest = (nock_bytes){category->data + size, rest->size - at - 1 - size};
    return true;
}

/* Its `data` is NULL unless the field is an Enum. */
static nock_bytes categories_of(const nock_field *field) {
    bool has_text =
        is_between(nock_type_get_id(nock_type_values(field->type)), NOCK_UTF8, NOCK_UTF8_VIEW);
    return has_text ? nock_metadata_get(field->metadata, ENUM_KEY) : (nock_bytes){0};
}

static void add_categories(nock_builder *builder, nock_bytes categories, nock_error *err) {
    nock_builder *texts = nock_builder_create(nock_type_values(nock_builder_type(builder)), err);
    for (nock_bytes category; next_category(&categories, &category);)
        nock_append_bytes(texts, category, err);
    nock_array *entries = nock_builder_finish(texts, err);
    nock_builder_add_entries(builder, entries, err);
    nock_array_release(entries);
    nock_builder_release(texts);
}

bool nock_py_start_orders(nock_builder *builder, const nock_field *field, const nock_array *model,
                          nock_error *err) {
    if (nock_type_values(field->type)) {
        nock_bytes categories = categories_of(field);
        if (categories.data)
            add_categories(builder, categories, err);
        else if (model && nock_type_is_ordered(field->type))
            nock_builder_add_entries(builder, nock_array_dictionary(model), err);
    }
    bool is_encoded = is_encoding(nock_type_get_id(field->type));
    for (int64_t i = 0; !is_encoded && !err->code && i < nock_type_field_count(field->type); i++)
        nock_py_start_orders(nock_builder_child(builder, i, err), nock_type_field(field->type, i),
                             model ? nock_array_child(model, i) : NULL, err);
    return !err->code;
}

static void check_enum(const nock_field *field, const nock_array *entries, const char *column,
                       nock_error *err) {
    nock_bytes rest = categories_of(field), category;
    if (!rest.data) return;
    int64_t count = 0;
    while (next_category(&rest, &category)) count++;
    if (nock_array_length(entries) <= count) return;
    char *text = nock_value_text(entries, count, 40, err);
    if (text)
        nock_fail(err, NOCK_VALUE_DOES_NOT_FIT,
                  "column \"%s\": \"%s\" is not among the categories of its polars Enum", column,
                  text);
    nock_free(text);
}

bool nock_py_check_enums(const nock_field *field, const nock_array *array, const char *column,
                         nock_error *err) {
    if (!err->code && nock_type_values(field->type))
        check_enum(field, nock_array_dictionary(array), column, err);
    for (int64_t i = 0; !err->code && i < nock_type_field_count(field->type); i++) {
        const nock_field *child = nock_type_field(field->type, i);
        nock_py_check_enums(child, nock_array_child(array, i), column ? column : child->name, err);
    }
    return !err->code;
}
