/* Asking about types, and comparing them. */
#include "type/type.h"

static const nock_type no_type;

static const nock_type *or_none(const nock_type *type) { return type ? type : &no_type; }

nock_type *nock_type_retain(const nock_type *type) {
    return (nock_type *)nock_owner_retain((const nock_owner *)type);
}

void nock_type_release(const nock_type *type) { nock_owner_release((const nock_owner *)type); }

nock_type_id nock_type_get_id(const nock_type *type) { return or_none(type)->id; }

const char *nock_type_id_name(nock_type_id id) {
    return (unsigned)id < NOCK_TYPE_COUNT ? nock_type_table[id].name : "unknown";
}

bool nock_type_is_nested(const nock_type *type) {
    return type && type->id >= NOCK_LIST && type->id <= NOCK_RUN_END_ENCODED;
}

int32_t nock_type_byte_width(const nock_type *type) {
    return type && type->layout == NOCK_LAYOUT_FIXED ? type->width : 0;
}

int64_t nock_type_field_count(const nock_type *type) { return or_none(type)->field_count; }

const nock_field *nock_type_field(const nock_type *type, int64_t i) {
    return type && i >= 0 && i < type->field_count ? &type->fields[i] : NULL;
}

int32_t nock_type_precision(const nock_type *type) { return or_none(type)->precision; }
int32_t nock_type_scale(const nock_type *type) { return or_none(type)->scale; }
nock_unit nock_type_unit(const nock_type *type) { return or_none(type)->unit; }
const char *nock_type_zone(const nock_type *type) { return or_none(type)->zone; }
int32_t nock_type_list_size(const nock_type *type) { return or_none(type)->list_size; }
bool nock_type_is_ordered(const nock_type *type) { return or_none(type)->ordered; }
const nock_type *nock_type_values(const nock_type *type) { return or_none(type)->values; }
const char *nock_type_extension_name(const nock_type *type) { return or_none(type)->extension; }

int nock_type_union_code(const nock_type *type, int64_t i) {
    return nock_type_field(type, i) && type->codes ? type->codes[i] : -1;
}

const nock_type *nock_type_index(const nock_type *type) {
    return or_none(type)->values ? nock_type_of(type->index_id) : NULL;
}

nock_bytes nock_type_extension_metadata(const nock_type *type) {
    return or_none(type)->extension_data;
}

const nock_type *nock_type_storage(const nock_type *type) {
    return or_none(type)->storage ? type->storage : type;
}

const char *nock_unit_suffix(nock_unit unit) {
    static const char *const suffixes[] = {"s", "ms", "us", "ns"};
    return (unsigned)unit <= NOCK_NANO ? suffixes[unit] : "unknown";
}

const char *nock_unit_name(nock_unit unit) {
    static const char *const names[] = {"second", "millisecond", "microsecond", "nanosecond"};
    return (unsigned)unit <= NOCK_NANO ? names[unit] : "unknown";
}

static bool same_text(const char *a, const char *b) { return a && b ? !strcmp(a, b) : a == b; }

static bool equal(const nock_type *a, const nock_type *b, bool is_map_entry) {
    if (a == b) return true;
    if (!a || !b || a->id != b->id || a->width != b->width || a->field_count != b->field_count ||
        a->precision != b->precision || a->scale != b->scale || a->list_size != b->list_size ||
        a->unit != b->unit || a->ordered != b->ordered || a->index_id != b->index_id ||
        !same_text(a->zone, b->zone) || !same_text(a->extension, b->extension) ||
        !nock_bytes_equal(a->extension_data, b->extension_data) ||
        !equal(a->values, b->values, false))
        return false;
    bool named = (a->id == NOCK_STRUCT && !is_map_entry) || a->codes;
    for (int64_t i = 0; i < a->field_count; i++) {
        const nock_field *x = &a->fields[i], *y = &b->fields[i];
        if ((x->not_null != y->not_null && !(is_map_entry && i == 0)) ||
            (named && !nock_bytes_equal(nock_field_name(x), nock_field_name(y))) ||
            (a->codes && a->codes[i] != b->codes[i]) || !equal(x->type, y->type, a->id == NOCK_MAP))
            return false;
    }
    return true;
}

bool nock_map_entries_fit(const nock_type *wanted, const nock_type *given) {
    return equal(wanted, given, true);
}

bool nock_type_equal(const nock_type *a, const nock_type *b) { return a && equal(a, b, false); }
