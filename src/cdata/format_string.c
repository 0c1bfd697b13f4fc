/* Printing and parsing C Data format strings. The type table has the part before the parameters. */
#include "cdata/cdata.h"

#include <stdlib.h>

static const char unit_letters[] = "smun";

static bool has_unit(nock_type_id id) { return id >= NOCK_TIME32 && id <= NOCK_DURATION; }

bool nock_c_format_print(nock_vector *text, const nock_type *type, nock_error *err) {
    nock_type_id id = type->values ? type->index_id : type->id;
    nock_bytes start = nock_string(nock_type_table[id].format);
    nock_vector_append(text, start.data, start.size, err);
    if (has_unit(id)) nock_vector_append(text, &unit_letters[type->unit], 1, err);
    if (id == NOCK_TIMESTAMP) nock_vector_print(text, err, ":%s", type->zone ? type->zone : "");
    if (id == NOCK_FIXED_SIZE_BINARY) nock_vector_print(text, err, "%d", type->width);
    if (id == NOCK_FIXED_SIZE_LIST) nock_vector_print(text, err, "%d", type->list_size);
    if (nock_id_is_decimal(id)) {
        nock_vector_print(text, err, "%d,%d", type->precision, type->scale);
        if (id != NOCK_DECIMAL128) nock_vector_print(text, err, ",%d", 8 * type->width);
    }
    for (int64_t i = 0; type->codes && i < type->field_count; i++)
        nock_vector_print(text, err, "%s%d", i ? "," : "", type->codes[i]);
    return !err->code;
}

/* Reads up to `most` numbers with commas between; returns how many, or -1 if the text is other. */
static int parse_numbers(const char *text, int32_t *numbers, int most) {
    int count = 0;
    while (*text) {
        if (count == most || (count && *text++ != ',')) return -1;
        char *end;
        long long number = strtoll(text, &end, 10);
        if (end == text || number < INT32_MIN || number > INT32_MAX) return -1;
        numbers[count++] = (int32_t)number;
        text = end;
    }
    return count;
}

static bool parse_unit(const char *text, nock_type *model) {
    const char *letter = *text ? strchr(unit_letters, *text) : NULL;
    if (!letter) return false;
    model->unit = (nock_unit)(letter - unit_letters);
    if (model->id == NOCK_TIME32 && model->unit >= NOCK_MICRO) model->id = NOCK_TIME64;
    if (model->id != NOCK_TIMESTAMP) return !text[1];
    model->zone = text + 2;
    return text[1] == ':';
}

static bool parse_decimal(const char *text, nock_type *model) {
    int32_t numbers[3] = {[2] = 128};
    if (parse_numbers(text, numbers, 3) < 2) return false;
    model->precision = numbers[0];
    model->scale = numbers[1];
    for (model->id = NOCK_DECIMAL32; nock_id_is_decimal(model->id); model->id++)
        if (8 * nock_type_table[model->id].width == numbers[2]) return true;
    return false;
}

static bool parse_codes(const char *text, nock_type *model, int8_t codes[128]) {
    int32_t numbers[128];
    int count = parse_numbers(text, numbers, 128);
    for (int i = 0; i < count; i++) {
        if (numbers[i] < 0 || numbers[i] > INT8_MAX) return false;
        codes[i] = (int8_t)numbers[i];
    }
    model->codes = codes;
    return count == model->field_count;
}

static bool parse_parameters(const char *text, nock_type *model, int8_t codes[128]) {
    nock_type_id id = model->id;
    if (has_unit(id)) return parse_unit(text, model);
    if (nock_id_is_decimal(id)) return parse_decimal(text, model);
    if (id == NOCK_FIXED_SIZE_BINARY) return parse_numbers(text, &model->width, 1) == 1;
    if (id == NOCK_FIXED_SIZE_LIST) return parse_numbers(text, &model->list_size, 1) == 1;
    if (id == NOCK_SPARSE_UNION || id == NOCK_DENSE_UNION) return parse_codes(text, model, codes);
    return !*text;
}

bool nock_c_format_parse(const char *format, nock_type *model, int8_t codes[128], nock_error *err) {
    if (!format) return nock_fail(err, NOCK_INVALID, "the format string is missing");
    for (int id = 0; id < NOCK_DICTIONARY; id++) {
        const char *start = nock_type_table[id].format;
        if (*start != *format || strncmp(format, start, strlen(start)) != 0) continue;
        model->id = (nock_type_id)id;
        if (parse_parameters(format + strlen(start), model, codes)) return true;
        return nock_fail(err, NOCK_INVALID, "the format string \"%s\" is malformed%s", format,
                         model->codes ? ", or does not give one code for each child" : "");
    }
    return nock_fail(err, NOCK_UNSUPPORTED, "unknown format string \"%s\"", format);
}

char *nock_type_c_format(const nock_type *type, nock_error *err) {
    nock_vector text = {0};
    if (type)
        nock_c_format_print(&text, type, err);
    else
        nock_fail(err, NOCK_MISUSE, "the type is missing");
    return nock_vector_take_text(&text, err);
}

nock_type *nock_type_from_c_format(const char *format, const nock_field *children, int64_t count,
                                   nock_error *err) {
    nock_type model = {.fields = children, .field_count = count};
    int8_t codes[128];
    if (!nock_fields_check(children, count, err) ||
        !nock_c_format_parse(format, &model, codes, err))
        return NULL;
    return nock_type_make(&model, err);
}
