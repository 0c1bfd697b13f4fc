/* A schema as JSON, for programs that read the command's output. */
#include "simd/kernels.h"
#include "type/type.h"
#include "json/dialect.h"

#include <nock/text.h>

static void append_string(nock_vector *json, nock_bytes text, bool as_base64, nock_error *err) {
    char memory[2 * NOCK_TEXT_BUFFER_SLACK];
    nock_text_buffer buffer = nock_text_buffer_into(json, memory, sizeof memory, err);
    if (!text.size) text.data = "";
    nock_text_buffer_drain(
        &buffer, as_base64 ? nock_put_base64(&buffer, memory, text, 1)
                           : nock_json_put_any_text(&buffer, memory, text, text.data + text.size));
}

char *nock_json_string(nock_bytes text, nock_error *err) {
    nock_vector json = {0};
    append_string(&json, text, false, err);
    return nock_vector_take_text(&json, err);
}

/* Metadata may be any bytes. Those that are not UTF-8 go in base64, under a name that says so. */
static void append_member(nock_vector *json, const char *name, nock_bytes bytes, nock_error *err) {
    bool as_base64 = bytes.size && !nock_utf8_valid(bytes.data, bytes.size);
    nock_vector_print(json, err, "\"%s%s\":", name, as_base64 ? "_base64" : "");
    append_string(json, bytes, as_base64, err);
}

static void append_metadata(nock_vector *json, nock_metadata metadata, nock_error *err) {
    nock_vector_print(json, err, "\"metadata\":[");
    for (int64_t i = 0; i < metadata.count; i++) {
        nock_vector_print(json, err, "%s{", i ? "," : "");
        append_member(json, "key", metadata.pairs[i].key, err);
        nock_vector_print(json, err, ",");
        append_member(json, "value", metadata.pairs[i].value, err);
        nock_vector_print(json, err, "}");
    }
    nock_vector_print(json, err, "]");
}

static void append_fields(nock_vector *json, const nock_type *type, nock_error *err);

static void append_field(nock_vector *json, const nock_field *field, nock_error *err) {
    const nock_type *type = field->type;
    char *text = nock_type_text(type, err);
    nock_vector_print(json, err, "{\"name\":");
    append_string(json, nock_field_name(field), false, err);
    nock_vector_print(json, err, ",\"type\":");
    append_string(json, nock_string(text), false, err);
    nock_free(text);
    nock_vector_print(json, err, ",\"nullable\":%s,", field->not_null ? "false" : "true");
    if (type->extension) {
        nock_vector_print(json, err, "\"extension\":{");
        append_member(json, "name", nock_string(type->extension), err);
        nock_vector_print(json, err, ",");
        append_member(json, "metadata", type->extension_data, err);
        nock_vector_print(json, err, "},");
    }
    while (type->id == NOCK_DICTIONARY) type = type->values;
    if (type->field_count) append_fields(json, type, err);
    append_metadata(json, field->metadata, err);
    nock_vector_print(json, err, "}");
}

static void append_fields(nock_vector *json, const nock_type *type, nock_error *err) {
    nock_vector_print(json, err, "\"fields\":[");
    for (int64_t i = 0; i < type->field_count && !err->code; i++) {
        if (i) nock_vector_print(json, err, ",");
        append_field(json, &type->fields[i], err);
    }
    nock_vector_print(json, err, "],");
}

char *nock_schema_json(const nock_schema *schema, nock_error *err) {
    if (!schema) nock_fail(err, NOCK_MISUSE, "there is no schema");
    if (!schema || err->code) return NULL;
    nock_vector json = {0};
    nock_vector_print(&json, err, "{");
    append_fields(&json, schema->type, err);
    append_metadata(&json, schema->metadata, err);
    nock_vector_print(&json, err, "}");
    return nock_vector_take_text(&json, err);
}
