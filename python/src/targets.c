#include "targets.h"

static unsigned kinds_taken(const nock_type *type) {
    nock_type_id id = nock_type_get_id(type);
    const char *extension = nock_type_extension_name(type);
    if (id == NOCK_BOOL || (id == NOCK_INT8 && extension && !strcmp(extension, "arrow.bool8")))
        return KIND(BOOL);
    if (is_between(id, NOCK_INT8, NOCK_DECIMAL256)) return KIND(INT) | KIND(FLOAT) | KIND(DECIMAL);
    if (is_between(id, NOCK_DATE32, NOCK_DATE64)) return KIND(INT) | KIND(DATE);
    if (is_between(id, NOCK_TIME32, NOCK_TIME64)) return KIND(INT) | KIND(TIME);
    if (id == NOCK_TIMESTAMP) return KIND(INT) | KIND(DATETIME);
    if (id == NOCK_DURATION) return KIND(INT) | KIND(TIMEDELTA);
    if (is_between(id, NOCK_INTERVAL_MONTHS, NOCK_INTERVAL_MONTH_DAY_NANO))
        return KIND(INTERVAL) | KIND(TUPLE);
    if (is_between(id, NOCK_UTF8, NOCK_BINARY_VIEW)) return KIND(STR) | KIND(BYTES);
    if (id == NOCK_FIXED_SIZE_BINARY) return KIND(BYTES) | KIND(UUID);
    if (is_between(id, NOCK_LIST, NOCK_FIXED_SIZE_LIST)) return SEQUENCES;
    if (id == NOCK_MAP || id == NOCK_STRUCT) return SEQUENCES | KIND(DICT);
    return 0;
}

static object_kind usual_kind(const target *self) {
    nock_type_id id = self->id;
    if (id == NOCK_BOOL) return OBJECT_BOOL;
    if (is_decimal(id)) return OBJECT_DECIMAL;
    if (self->kinds & KIND(FLOAT)) return is_float(id) ? OBJECT_FLOAT : OBJECT_INT;
    if (is_between(id, NOCK_UTF8, NOCK_UTF8_VIEW)) return OBJECT_STR;
    if (id == NOCK_FIXED_SIZE_BINARY && nock_type_extension_name(self->type)) return OBJECT_UUID;
    if (id == NOCK_STRUCT) return OBJECT_DICT;
    static const object_kind others[] = {OBJECT_BYTES, OBJECT_DATE,      OBJECT_DATETIME,
                                         OBJECT_TIME,  OBJECT_TIMEDELTA, OBJECT_LIST};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        if (self->kinds & 1U << others[i]) return others[i];
    return OBJECT_OTHER;
}

static unsigned kinds_keeping_guess(const target *self) {
    if (self->usual_kind == OBJECT_FLOAT) return KIND(INT) | KIND(FLOAT);
    if (self->usual_kind == OBJECT_LIST) return SEQUENCES;
    return self->usual_kind != OBJECT_OTHER ? 1U << self->usual_kind : self->kinds & KIND(INTERVAL);
}

/* Looks up what reading the target's kinds of value takes. */
static bool prepare(building *b, const target *self) {
    if (is_between(self->id, NOCK_DATE32, NOCK_DURATION))
        return nock_py_load_helpers() && nock_py_times_start(&b->times);
    if (self->kinds & (KIND(INT) | KIND(FLOAT)) && !b->zeros[0])
        return (b->zeros[0] = PyFloat_FromDouble(0)) && (b->zeros[1] = PyLong_FromLong(0));
    if (self->id != NOCK_FIXED_SIZE_BINARY || b->uuid_member) return true;
    return (b->uuid_member = PyUnicode_InternFromString("int")) &&
           (b->half_bits = PyLong_FromLong(64));
}

void nock_py_target_clear(target *self) {
    for (int64_t i = 0; i < self->count; i++) nock_py_target_clear(&self->children[i]);
    PyMem_Free(self->children);
    Py_XDECREF(self->name);
}

/* The builder of an encoding takes flat values itself, which is quicker. */
static const nock_type *type_of_values(const nock_type *type) {
    nock_type_id id = nock_type_get_id(type);
    if (!is_encoding(id)) return type;
    const nock_type *values =
        id == NOCK_DICTIONARY ? nock_type_values(type) : nock_type_field(type, 1)->type;
    return nock_type_is_nested(values) || is_encoding(nock_type_get_id(values)) ? type : values;
}

bool nock_py_target_fill(building *b, target *self, nock_builder *builder, bool is_guessed) {
    if (!builder) return false;
    nock_error *err = &b->walk.err;
    const nock_type *type = type_of_values(nock_builder_type(builder));
    nock_type_id id = nock_type_get_id(type);
    *self = (target){.builder = builder,
                     .type = type,
                     .id = id,
                     .kinds = kinds_taken(type),
                     .unit = nock_type_unit(type),
                     .has_zone = nock_type_zone(type) != NULL};
    self->usual_kind = usual_kind(self);
    if (is_guessed) self->kinds = kinds_keeping_guess(self);
    if (!prepare(b, self)) return nock_py_fail(err);
    self->usual = nock_py_classes[self->usual_kind];

    int64_t count = is_encoding(id) ? 1 : nock_type_field_count(type);
    if (!count) return true;
    self->children = PyMem_Calloc((size_t)count, sizeof *self->children);
    if (!self->children) return nock_fail(err, NOCK_NO_MEMORY, "out of memory");
    self->count = count;
    for (int64_t i = 0; i < count; i++) {
        target *child = &self->children[i];
        if (!nock_py_target_fill(b, child, nock_builder_child(builder, i, err), is_guessed))
            return false;
        if (is_encoding(id) || is_union(id)) self->kinds |= child->kinds;
        if (id != NOCK_STRUCT) continue;
        const nock_field *field = nock_type_field(type, i);
        child->name =
            PyUnicode_DecodeUTF8(field->name, (Py_ssize_t)field->name_size, "surrogateescape");
        if (!child->name) return nock_py_fail(err);
    }
    return true;
}
