/* Encoding Thrift's compact protocol. */
#include "parquet/format/thrift.h"

typedef struct encoder {
    nock_vector *out;
    nock_error *err;
} encoder;

static void put_byte(const encoder *self, int byte) {
    uint8_t *end = nock_vector_extend(self->out, 1, self->err);
    if (end) *end = (uint8_t)byte;
}

static void put_varint(const encoder *self, uint64_t value) {
    for (; value >= 128; value >>= 7) put_byte(self, (int)(value & 127) | 128);
    put_byte(self, (int)value);
}

static void put_zigzag(const encoder *self, int64_t value) {
    put_varint(self, (uint64_t)value << 1 ^ (value < 0 ? UINT64_MAX : 0));
}

static void put_field_header(const encoder *self, int id, int last_id, int kind) {
    bool is_near = id - last_id <= 15;
    put_byte(self, (is_near ? id - last_id : 0) << 4 | kind);
    if (!is_near) put_zigzag(self, id);
}

static void put_struct(const encoder *self, const nock_thrift_struct *description,
                       const uint8_t *value);

/* Returns the size of the item's C type. */
static size_t put_item(const encoder *self, int kind, const nock_thrift_struct *inner,
                       const void *value) {
    const nock_bytes *bytes = value;
    switch (kind) {
    case NOCK_THRIFT_STRUCT: put_struct(self, inner, value); return inner->size;
    case NOCK_THRIFT_BOOL:
        put_byte(self, *(const bool *)value ? NOCK_THRIFT_BOOL : NOCK_THRIFT_FALSE);
        return sizeof(bool);
    case NOCK_THRIFT_BINARY:
        put_varint(self, (uint64_t)bytes->size);
        nock_vector_append(self->out, bytes->data, bytes->size, self->err);
        return sizeof *bytes;
    case NOCK_THRIFT_I64: put_zigzag(self, *(const int64_t *)value); return sizeof(int64_t);
    case NOCK_THRIFT_I8: put_byte(self, *(const int32_t *)value); return sizeof(int32_t);
    default: put_zigzag(self, *(const int32_t *)value); return sizeof(int32_t);
    }
}

static void put_list(const encoder *self, const nock_thrift_field *field,
                     const nock_thrift_list *list) {
    put_byte(self, (int)nock_min(list->count, 15) << 4 | field->item_kind);
    if (list->count >= 15) put_varint(self, (uint64_t)list->count);
    const uint8_t *item = list->items;
    if (!item) nock_vector_append(self->out, list->encoded.data, list->encoded.size, self->err);
    for (int64_t i = 0; item && i < list->count && !self->err->code; i++)
        item += put_item(self, field->item_kind, field->inner, item);
}

static bool is_present(const nock_thrift_field *field, const uint8_t *value) {
    const void *member = value + field->offset;
    if (field->presence == NOCK_THRIFT_FLAGGED) return *(const bool *)(value + field->flag_offset);
    if (field->presence != NOCK_THRIFT_UNLESS_ZERO) return field->kind != NOCK_THRIFT_STOP;
    if (field->kind == NOCK_THRIFT_BINARY) return ((const nock_bytes *)member)->data != NULL;
    if (field->kind == NOCK_THRIFT_LIST) return ((const nock_thrift_list *)member)->count != 0;
    return *(const int32_t *)member != 0;
}

static void put_union(const encoder *self, const nock_thrift_struct *description,
                      const uint8_t *value) {
    int32_t id = *(const int32_t *)(const void *)value;
    const nock_thrift_field *field =
        id < description->field_count ? &description->fields[id] : NULL;
    put_field_header(self, id, 0, NOCK_THRIFT_STRUCT);
    if (field && field->inner)
        put_struct(self, field->inner, value + field->offset);
    else
        put_byte(self, NOCK_THRIFT_STOP);
}

static void put_struct(const encoder *self, const nock_thrift_struct *description,
                       const uint8_t *value) {
    if (description->is_union) put_union(self, description, value);
    for (int id = 1, last_id = 0; !description->is_union && id < description->field_count; id++) {
        const nock_thrift_field *field = &description->fields[id];
        if (!is_present(field, value)) continue;
        const void *member = value + field->offset;
        bool is_false = field->kind == NOCK_THRIFT_BOOL && !*(const bool *)member;
        put_field_header(self, id, last_id, is_false ? NOCK_THRIFT_FALSE : field->kind);
        last_id = id;
        if (field->kind == NOCK_THRIFT_LIST)
            put_list(self, field, member);
        else if (field->kind != NOCK_THRIFT_BOOL)
            put_item(self, field->kind, field->inner, member);
    }
    put_byte(self, NOCK_THRIFT_STOP);
}

bool nock_thrift_encode(const nock_thrift_struct *description, const void *value, nock_vector *out,
                        nock_error *err) {
    if (!err->code) put_struct(&(encoder){out, err}, description, value);
    return !err->code;
}
