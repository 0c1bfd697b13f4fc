/* The inside of types and schemas. */
#ifndef NOCK_TYPE_TYPE_H
#define NOCK_TYPE_TYPE_H

#include "base/memory.h"
#include "type/layout.h"

#include <nock/bits.h>
#include <nock/schema.h>

#define NOCK_EXTENSION_NAME_KEY "ARROW:extension:name"
#define NOCK_EXTENSION_METADATA_KEY "ARROW:extension:metadata"

/* A type, its fields and their text lie in one allocation. */
struct nock_type {
    nock_owner owner;
    nock_type_id id;
    nock_layout layout;
    int32_t width;     /* bytes in an element of buffer 1 */
    int32_t alignment; /* of buffer 1, at most 8 */
    uint32_t layouts;  /* a bit for each layout in the type, dictionary values included */
    int32_t depth;     /* 0 for a type that holds no other */
    bool has_not_null; /* some field in it, dictionary values included, is `not null` */
    /* Totals over the type and its children as IPC flattens them, without dictionary values. */
    int64_t node_count, buffer_count, view_count;

    /* Parameters: what nock_type_make() reads, beside `id` and, for fixed_size_binary, `width`. */
    const nock_field *fields;
    int64_t field_count;
    int32_t precision, scale;
    int32_t list_size;
    nock_unit unit;
    const char *zone;          /* NULL if there is none */
    bool ordered;              /* a dictionary's order, or a map's sorted keys */
    const int8_t *codes;       /* union: the code of each member */
    nock_type_id index_id;     /* dictionary */
    const nock_type *values;   /* dictionary */
    int64_t dictionary_id;     /* in the IPC schema that the type came from; not part of the type */
    const char *extension;     /* its name, or NULL */
    nock_bytes extension_data; /* `data` is NULL if the metadata key was absent */

    const int8_t *members;    /* union: the member of each of 256 code bytes, or -1 */
    const nock_type *storage; /* set for extensions only */
};

struct nock_schema {
    nock_owner owner;
    const nock_type *type; /* a struct */
    nock_metadata metadata;
    /* The columns sorted by name, which lookup.c makes once it has scanned them several times. */
    _Atomic(const nock_field **) by_name;
    atomic_int scans;
};

static inline bool nock_type_has(const nock_type *type, nock_layout layout) {
    return (type->layouts >> layout) & 1;
}

/* The name of a field that lies in a type. */
static inline nock_bytes nock_field_name(const nock_field *field) {
    return (nock_bytes){field->name, field->name_size};
}

/* The name of a field that a caller filled in, or copied and changed. */
static inline nock_bytes nock_field_given_name(const nock_field *field) {
    bool size_is_stale =
        field->name != field->lent_name && field->name_size == field->lent_name_size;
    if (!field->name || field->name_size <= 0 || size_is_stale) return nock_string(field->name);
    return nock_field_name(field);
}

/* A copy of a type to change and pass to nock_type_make(). Plain assignment would race with other
 * threads on the reference count. */
static inline nock_type nock_type_model(const nock_type *type) {
    nock_type model = {0};
    memcpy(&model.id, &type->id, sizeof model - offsetof(nock_type, id));
    return model;
}

/* Checks the parameters of `model` and makes a type with copies of them. Parameters that the
 * format forbids are NOCK_INVALID. */
nock_type *nock_type_make(const nock_type *model, nock_error *err);

/* The same for a field as IPC and C Data carry it, whose metadata holds the extension keys.
 * They move to the type, and are removed from `pairs`. */
nock_type *nock_type_make_from_field(const nock_type *model, nock_pair *pairs, int64_t *count,
                                     nock_error *err);

/* The entries that stand for the type's extension in a field's metadata: 0, 1 or 2. */
int nock_type_extension_pairs(const nock_type *type, nock_pair pairs[2]);

/* nock_type_equal() for a map's entries, in which names and the key's nullability do not count. */
bool nock_map_entries_fit(const nock_type *wanted, const nock_type *given);

/* The most digits that a decimal of this width holds. */
static inline int32_t nock_decimal_digits(nock_type_id id) {
    return id == NOCK_DECIMAL32 ? 9 : id == NOCK_DECIMAL64 ? 18 : id == NOCK_DECIMAL128 ? 38 : 76;
}

/* Refuses a user's fields that have no type, or extension keys among their metadata. */
bool nock_fields_check(const nock_field *fields, int64_t count, nock_error *err);

/* Sets `indices[i]` to the column called `names[i]`, or fails as nock_schema_find() does. */
bool nock_schema_find_all(const nock_schema *schema, const char *const *names, int64_t count,
                          int64_t *indices, nock_error *err);

/* A schema over a struct type, which it retains. */
nock_schema *nock_schema_make(const nock_type *type, nock_metadata metadata, nock_error *err);

/* A schema of fields that need no check, as they come from other schemas. */
nock_schema *nock_schema_of_fields(const nock_field *fields, int64_t count, nock_metadata metadata,
                                   nock_error *err);

/* The room that a copy of metadata takes, a multiple of 8, and the copy, which advances `*room`. */
int64_t nock_metadata_size(nock_metadata metadata);
nock_metadata nock_metadata_copy(nock_metadata metadata, uint8_t **room);

/* The same for text, which takes its size and a NUL. */
static inline nock_bytes nock_bytes_copy(nock_bytes text, uint8_t **room) {
    uint8_t *copy = *room;
    if (text.size) memcpy(copy, text.data, (size_t)text.size);
    copy[text.size] = 0;
    *room += text.size + 1;
    return (nock_bytes){(const char *)copy, text.size};
}

/* An order for sorting and searching, by size and then by content, as memcmp() reports one. */
static inline int nock_bytes_order(nock_bytes a, nock_bytes b) {
    if (a.size != b.size) return a.size < b.size ? -1 : 1;
    return a.size ? memcmp(a.data, b.data, (size_t)a.size) : 0;
}

/* Refuses negative sizes, and extension keys. */
bool nock_metadata_check(nock_metadata metadata, nock_error *err);

/* The same entries in the same order. */
bool nock_metadata_equal(nock_metadata a, nock_metadata b);

/* Type text for a message, cut to fit: nock_fail(..., "%s", nock_type_brief(type).text). */
typedef struct nock_brief {
    char text[120];
} nock_brief;

nock_brief nock_type_brief(const nock_type *type);

/* The slots of each child that one slot covers, in a layout that slices its children. */
static inline int64_t nock_child_scale(const nock_type *type) {
    return type->layout == NOCK_LAYOUT_FIXED_LIST ? type->list_size : 1;
}

/* The least size of buffer `i` for `slots` slots; 0 for data, whose size the offsets give. */
static inline int64_t nock_buffer_need(const nock_type *type, int i, int64_t slots) {
    switch ((nock_role)nock_layouts[type->layout].roles[i]) {
    case NOCK_ROLE_BITS: return nock_bitmap_size(slots);
    case NOCK_ROLE_VALUES: return nock_product(slots, type->width);
    case NOCK_ROLE_OFFSETS: return nock_product(nock_sum(slots, 1), type->width);
    case NOCK_ROLE_UNION_OFFSETS: return nock_product(slots, 4);
    case NOCK_ROLE_NONE:
    case NOCK_ROLE_DATA: break;
    }
    return 0;
}

/* The alignment that buffer `i` has in every array. */
static inline int nock_buffer_alignment(const nock_type *type, int i) {
    nock_role role = nock_layouts[type->layout].roles[i];
    if (role == NOCK_ROLE_VALUES || role == NOCK_ROLE_OFFSETS) return type->alignment;
    return role == NOCK_ROLE_UNION_OFFSETS ? 4 : 1;
}

#endif
