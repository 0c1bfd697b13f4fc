/* Decoding Thrift's compact protocol. */
#include "parquet/format/thrift.h"

/* Parquet's own structs nest 8 deep. */
enum { DEEPEST = 64 };

/* After a fault it stands at its end, so every loop stops and the caller checks once. */
typedef struct decoder {
    const uint8_t *at, *end;
    nock_code fault;
    const char *missing; /* the required field whose absence is the fault */
} decoder;

static bool fail(decoder *self, nock_code fault) {
    if (!self->fault) self->fault = fault;
    self->at = self->end;
    return false;
}

static inline uint8_t read_byte(decoder *self) {
    return self->at < self->end ? *self->at++ : fail(self, NOCK_TRUNCATED);
}

static inline uint64_t read_varint(decoder *self) {
    uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
        uint8_t byte = read_byte(self);
        value |= (uint64_t)(byte & 127) << shift;
        if (byte < 128) return value;
    }
    return fail(self, NOCK_INVALID);
}

static inline int64_t read_zigzag(decoder *self) {
    uint64_t value = read_varint(self);
    return (int64_t)(value >> 1 ^ (0 - (value & 1)));
}

static inline nock_bytes read_bytes(decoder *self, uint64_t size) {
    if (size > (uint64_t)(self->end - self->at))
        size = fail(self, size > INT32_MAX ? NOCK_INVALID : NOCK_TRUNCATED);
    self->at += size;
    return (nock_bytes){(const char *)self->at - size, (int64_t)size};
}

/* Returns the kind, which is NOCK_THRIFT_STOP behind a struct's last field, and updates the id. */
static inline int read_field_header(decoder *self, int64_t *id) {
    uint8_t header = read_byte(self);
    if (header & 15) *id = header >> 4 ? *id + (header >> 4) : (int16_t)read_zigzag(self);
    return header & 15;
}

/* Returns the count. Writers give either of the two kinds of bool. */
static int64_t read_list_header(decoder *self, int *kind) {
    uint8_t header = read_byte(self);
    *kind = (header & 15) == NOCK_THRIFT_FALSE ? NOCK_THRIFT_BOOL : header & 15;
    uint64_t count = header >> 4 == 15 ? read_varint(self) : header >> 4;
    return count > INT32_MAX ? fail(self, NOCK_INVALID) : (int64_t)count;
}

static void skip_nested(decoder *self, int kind, int depth);

/* Every item takes at least a byte, so the time is bounded by the input. */
NOCK_INLINE void skip_item(decoder *self, int kind, int depth) {
    if (kind >= NOCK_THRIFT_I16 && kind <= NOCK_THRIFT_I64)
        read_varint(self);
    else if (kind == NOCK_THRIFT_BINARY)
        read_bytes(self, read_varint(self));
    else if (kind >= NOCK_THRIFT_BOOL && kind <= NOCK_THRIFT_I8)
        read_byte(self);
    else if (kind == NOCK_THRIFT_DOUBLE || kind == NOCK_THRIFT_UUID)
        read_bytes(self, kind == NOCK_THRIFT_DOUBLE ? 8 : 16);
    else
        skip_nested(self, kind, depth + 1);
}

NOCK_INLINE void skip_field(decoder *self, int kind, int depth) {
    if (kind > NOCK_THRIFT_FALSE) skip_item(self, kind, depth);
}

static void skip_items(decoder *self, int kind, int64_t count, int depth) {
    for (; count && !self->fault; count--) skip_item(self, kind, depth);
}

/* Passes over the integers, bools and short strings that make up most of a footer, in one tight
 * loop. It stops before any other field, and near the end. */
static inline void skip_short_fields(decoder *self) {
    enum { LONGEST = 2 + 127 };
    const uint8_t *at = self->at;
    while (self->end - at >= LONGEST && *at >> 4) {
        int kind = *at & 15, size = 2;
        if (kind >= NOCK_THRIFT_I16 && kind <= NOCK_THRIFT_I64)
            while (at[size - 1] > 127 && size <= 10) size++;
        else if (kind == NOCK_THRIFT_BINARY && at[1] <= 127)
            size += at[1];
        else if (kind == NOCK_THRIFT_BOOL || kind == NOCK_THRIFT_FALSE)
            size = 1;
        else
            break;
        at += size;
    }
    self->at = at;
}

static void skip_nested(decoder *self, int kind, int depth) {
    if (depth > DEEPEST) kind = NOCK_THRIFT_STOP;
    if (kind == NOCK_THRIFT_STRUCT) {
        do {
            skip_short_fields(self);
            kind = read_field_header(self, &(int64_t){0});
            skip_field(self, kind, depth);
        } while (kind);
    } else if (kind == NOCK_THRIFT_LIST || kind == NOCK_THRIFT_SET) {
        int64_t count = read_list_header(self, &kind);
        skip_items(self, kind, count, depth);
    } else if (kind == NOCK_THRIFT_MAP) {
        uint64_t count = read_varint(self);
        for (int kinds = count ? read_byte(self) : 0; count && !self->fault; count--) {
            skip_item(self, kinds >> 4, depth);
            skip_item(self, kinds & 15, depth);
        }
    } else {
        fail(self, NOCK_INVALID);
    }
}

/* Integers of 16 bits and more are encoded alike, and some writers mix them up. */
static bool kinds_agree(int described, int found) {
    if (described >= NOCK_THRIFT_I16 && described <= NOCK_THRIFT_I64)
        return found >= NOCK_THRIFT_I16 && found <= NOCK_THRIFT_I64;
    return described == (found == NOCK_THRIFT_FALSE ? NOCK_THRIFT_BOOL : found);
}

static void read_struct(decoder *self, const nock_thrift_struct *description, uint8_t *value);

static void read_item(decoder *self, int kind, const nock_thrift_struct *inner, void *value) {
    if (inner) {
        read_struct(self, inner, value);
    } else if (kind == NOCK_THRIFT_BINARY) {
        *(nock_bytes *)value = read_bytes(self, read_varint(self));
    } else if (kind == NOCK_THRIFT_BOOL) {
        *(bool *)value = read_byte(self) == NOCK_THRIFT_BOOL;
    } else if (kind == NOCK_THRIFT_I64) {
        *(int64_t *)value = read_zigzag(self);
    } else {
        int64_t number = kind == NOCK_THRIFT_I8 ? (int8_t)read_byte(self) : read_zigzag(self);
        if (number < INT32_MIN || number > INT32_MAX) fail(self, NOCK_INVALID);
        *(int32_t *)value = (int32_t)number;
    }
}

/* Returns false for a list of other items than it should have. */
static bool read_list(decoder *self, const nock_thrift_field *field, nock_thrift_list *list) {
    int kind;
    int64_t count = read_list_header(self, &kind);
    const uint8_t *start = self->at;
    skip_items(self, kind, count, 0);
    if (count && !kinds_agree(field->item_kind, kind)) return false;
    *list = (nock_thrift_list){count, NULL, {(const char *)start, self->at - start}, field};
    return true;
}

/* Returns false if it passed over the field, as Thrift does with one of an unexpected kind. */
static bool read_field(decoder *self, const nock_thrift_field *field, int kind, uint8_t *value) {
    if (!field || !kinds_agree(field->kind, kind)) {
        skip_field(self, kind, 0);
        return false;
    }
    void *member = value + field->offset;
    if (kind == NOCK_THRIFT_LIST) return read_list(self, field, member);
    if (field->kind == NOCK_THRIFT_BOOL)
        *(bool *)member = kind == NOCK_THRIFT_BOOL;
    else
        read_item(self, field->kind, field->inner, member);
    if (field->presence == NOCK_THRIFT_FLAGGED) *(bool *)(value + field->flag_offset) = true;
    return true;
}

/* `value` is zeroed. The descriptions bound the recursion. */
static void read_struct(decoder *self, const nock_thrift_struct *description, uint8_t *value) {
    uint32_t found = 0;
    int64_t id = 0;
    for (int kind; (kind = read_field_header(self, &id));) {
        bool is_known = id > 0 && id < description->field_count;
        if (description->is_union) *(int32_t *)(void *)value = (int32_t)id;
        if (read_field(self, is_known ? &description->fields[id] : NULL, kind, value) && is_known)
            found |= 1U << id;
    }
    for (int i = 1; !description->is_union && i < description->field_count; i++) {
        const nock_thrift_field *field = &description->fields[i];
        if (!field->kind || field->presence != NOCK_THRIFT_REQUIRED || found >> i & 1) continue;
        if (!self->fault) self->missing = field->name;
        fail(self, NOCK_INVALID);
    }
}

static decoder decoder_of(nock_bytes bytes) {
    const uint8_t *start = bytes.size ? (const uint8_t *)bytes.data : nock_zeros;
    return (decoder){.at = start, .end = start + bytes.size};
}

static bool report(const decoder *self, const char *name, nock_error *err) {
    if (self->missing) return nock_fail(err, NOCK_INVALID, "%s lacks %s", name, self->missing);
    return nock_fail(err, (int)self->fault, "%s %s", name,
                     self->fault == NOCK_TRUNCATED ? "ends early" : "is damaged");
}

int64_t nock_thrift_decode(const nock_thrift_struct *description, nock_bytes bytes, void *value,
                           nock_error *err) {
    memset(value, 0, description->size);
    if (err->code) return 0;
    decoder self = decoder_of(bytes);
    read_struct(&self, description, value);
    return self.fault ? report(&self, description->name, err) : bytes.size - (self.end - self.at);
}

bool nock_thrift_next(nock_thrift_list *list, void *item, nock_error *err) {
    if (!list->count || err->code) return false;
    const nock_thrift_field *field = list->field;
    decoder self = decoder_of(list->encoded);
    if (item && field->inner) memset(item, 0, field->inner->size);
    if (item)
        read_item(&self, field->item_kind, field->inner, item);
    else
        skip_item(&self, field->item_kind, 0);
    list->count--;
    list->encoded = (nock_bytes){(const char *)self.at, self.end - self.at};
    return !self.fault || report(&self, field->inner ? field->inner->name : field->name, err);
}
