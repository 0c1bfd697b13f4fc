/* The bodies of the inline functions of nock/builder.h, which includes this, and
 * what they need of a builder. Programs use none of it directly. */

enum {
    NOCK_FAST_INT64,
    NOCK_FAST_INT,
    NOCK_FAST_FLOAT64,
    NOCK_FAST_FLOAT32,
    NOCK_FAST_BOOL,
    NOCK_FAST_BYTES,
    NOCK_FAST_LIST,
    NOCK_FAST_NONE
};

/* A builder starts with this. `values` and `data` have 8 bytes to spare, so that one wide store
 * serves every width, and the validity bitmap is set in advance. */
typedef struct nock_builder_head {
    int64_t length;
    int64_t room[NOCK_FAST_NONE + 1]; /* the slots allocated, under the builder's own kind alone */
    uint8_t *values, *data;
    int64_t width;
    int64_t data_size, data_room;
    int64_t least, most;
    /* Copies fewer than 64 bytes and returns whether they are UTF-8. It is NULL unless the texts
     * are so often long, tiny or not ASCII that this call is quicker than branches on them. */
    bool (*copy_text)(uint8_t *to, const uint8_t *text, int64_t size);
    const struct nock_builder_head *elements;
} nock_builder_head;

NOCK_API bool nock_append_bool_slowly(nock_builder *builder, bool value, nock_error *err);
NOCK_API bool nock_append_int_slowly(nock_builder *builder, int64_t value, nock_error *err);
NOCK_API bool nock_append_float_slowly(nock_builder *builder, double value, nock_error *err);
NOCK_API bool nock_append_bytes_slowly(nock_builder *builder, nock_bytes value, nock_error *err);
NOCK_API bool nock_append_nested_slowly(nock_builder *builder, nock_error *err);

/* The length is read first, which lets compilers keep it in a register through a caller's loop. */
static inline nock_builder_head *nock_fast_head(nock_builder *builder, int kind,
                                                const nock_error *err) {
    nock_builder_head *head = (nock_builder_head *)(void *)builder;
    return NOCK_LIKELY(head && head->length < head->room[kind] && !err->code) ? head : NULL;
}

NOCK_INLINE_API bool nock_append_bool(nock_builder *builder, bool value, nock_error *err) {
    nock_builder_head *head = nock_fast_head(builder, NOCK_FAST_BOOL, err);
    if (!head) return nock_append_bool_slowly(builder, value, err);
    int64_t length = head->length;
    nock_bitmap_set(head->values, length, value);
    head->length = length + 1;
    return true;
}

NOCK_INLINE_API bool nock_append_int(nock_builder *builder, int64_t value, nock_error *err) {
    nock_builder_head *head = nock_fast_head(builder, NOCK_FAST_INT64, err);
    if (NOCK_LIKELY(head)) {
        int64_t length = head->length;
        nock_store_int64(head->values, length, value);
        head->length = length + 1;
        return true;
    }
    head = nock_fast_head(builder, NOCK_FAST_INT, err);
    if (!head || value < head->least || value > head->most)
        return nock_append_int_slowly(builder, value, err);
    int64_t length = head->length;
    nock_store_int64(head->values + length * head->width, 0, value);
    head->length = length + 1;
    return true;
}

NOCK_INLINE_API bool nock_append_float(nock_builder *builder, double value, nock_error *err) {
    nock_builder_head *head = nock_fast_head(builder, NOCK_FAST_FLOAT64, err);
    if (NOCK_LIKELY(head)) {
        int64_t length = head->length;
        nock_store_float64(head->values, length, value);
        head->length = length + 1;
        return true;
    }
    head = nock_fast_head(builder, NOCK_FAST_FLOAT32, err);
    if (!head || !(value * value < 1e76)) return nock_append_float_slowly(builder, value, err);
    int64_t length = head->length;
    nock_store_float32(head->values, length, (float)value);
    head->length = length + 1;
    return true;
}

/* Four overlapping words cover any size from 4 to 16 without a branch on it. Returns whether the
 * bytes are ASCII. */
static inline bool nock_copy_short(uint8_t *to, const char *from, int64_t size) {
    int64_t step = size >> 3 << 2, last = size - 4;
    uint32_t a = nock_load_uint32(from, 0), b = nock_load_uint32(from + step, 0);
    uint32_t c = nock_load_uint32(from + last - step, 0), d = nock_load_uint32(from + last, 0);
    nock_store_uint32(to, 0, a);
    nock_store_uint32(to + step, 0, b);
    nock_store_uint32(to + last - step, 0, c);
    nock_store_uint32(to + last, 0, d);
    return !((a | b | c | d) & 0x80808080U);
}

NOCK_INLINE_API bool nock_append_bytes(nock_builder *builder, nock_bytes value, nock_error *err) {
    nock_builder_head *head = nock_fast_head(builder, NOCK_FAST_BYTES, err);
    if (NOCK_LIKELY(head && value.data && (uint64_t)value.size < 64 &&
                    value.size < head->data_room - head->data_size)) {
        int64_t length = head->length + 1, end = head->data_size + value.size;
        uint8_t *to = head->data + head->data_size, *offset = head->values + length * head->width;
        if (NOCK_LIKELY(head->copy_text
                            ? head->copy_text(to, (const uint8_t *)value.data, value.size)
                            : value.size >= 4 && value.size <= 16 &&
                                  nock_copy_short(to, value.data, value.size))) {
            nock_store_int64(offset, 0, end);
            head->length = length;
            head->data_size = end;
            return true;
        }
    }
    return nock_append_bytes_slowly(builder, value, err);
}

NOCK_INLINE_API bool nock_append_string(nock_builder *builder, const char *value, nock_error *err) {
    if (!value) return nock_append_null(builder, err);
    nock_bytes bytes = {value, (int64_t)strlen(value)};
    return nock_append_bytes(builder, bytes, err);
}

NOCK_INLINE_API bool nock_append_nested(nock_builder *builder, nock_error *err) {
    nock_builder_head *head = nock_fast_head(builder, NOCK_FAST_LIST, err);
    if (!head || head->elements->length > head->most)
        return nock_append_nested_slowly(builder, err);
    int64_t length = head->length + 1;
    nock_store_int64(head->values + length * head->width, 0, head->elements->length);
    head->length = length;
    return true;
}
