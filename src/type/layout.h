/* The table of types, and the thirteen physical layouts that they share. */
#ifndef NOCK_TYPE_LAYOUT_H
#define NOCK_TYPE_LAYOUT_H

#include <nock/type.h>

enum { NOCK_TYPE_COUNT = NOCK_DICTIONARY + 1 };

/* Buffer 0 is always the validity bitmap; it is unused in layouts that have none. */
typedef enum nock_layout {
    NOCK_LAYOUT_NULL,
    NOCK_LAYOUT_BITS,         /* 1: a bit a slot */
    NOCK_LAYOUT_FIXED,        /* 1: `width` bytes a slot */
    NOCK_LAYOUT_BYTES,        /* 1: offsets of `width` bytes, 2: data */
    NOCK_LAYOUT_VIEW,         /* 1: views; then any number of data buffers */
    NOCK_LAYOUT_LIST,         /* 1: offsets of `width` bytes */
    NOCK_LAYOUT_LIST_VIEW,    /* 1: offsets, 2: sizes, of `width` bytes */
    NOCK_LAYOUT_FIXED_LIST,   /* `list_size` elements a slot */
    NOCK_LAYOUT_STRUCT,       /* a slot of each child */
    NOCK_LAYOUT_SPARSE_UNION, /* 1: type codes */
    NOCK_LAYOUT_DENSE_UNION,  /* 1: type codes, 2: 32-bit offsets */
    NOCK_LAYOUT_DICTIONARY,   /* 1: indices of `width` bytes */
    NOCK_LAYOUT_RUN_END       /* children: run ends, values */
} nock_layout;

/* What a buffer holds, which gives its size, alignment and byte order. */
typedef enum nock_role {
    NOCK_ROLE_NONE,
    NOCK_ROLE_BITS,         /* a bit a slot */
    NOCK_ROLE_VALUES,       /* `width` bytes a slot */
    NOCK_ROLE_OFFSETS,      /* `width` bytes a slot, and one more */
    NOCK_ROLE_DATA,         /* as many bytes as the offsets say */
    NOCK_ROLE_UNION_OFFSETS /* four bytes a slot */
} nock_role;

typedef struct nock_layout_info {
    uint8_t roles[3];
    uint8_t first, end;   /* the buffers that Arrow exchanges are [first, end) */
    bool slices_children; /* children line up with the parent, and are sliced with it */
} nock_layout_info;

extern const nock_layout_info nock_layouts[NOCK_LAYOUT_RUN_END + 1];

/* The tags of the Type union in IPC metadata. */
typedef enum nock_ipc_tag {
    NOCK_TAG_NONE,
    NOCK_TAG_NULL,
    NOCK_TAG_INT,
    NOCK_TAG_FLOAT,
    NOCK_TAG_BINARY,
    NOCK_TAG_UTF8,
    NOCK_TAG_BOOL,
    NOCK_TAG_DECIMAL,
    NOCK_TAG_DATE,
    NOCK_TAG_TIME,
    NOCK_TAG_TIMESTAMP,
    NOCK_TAG_INTERVAL,
    NOCK_TAG_LIST,
    NOCK_TAG_STRUCT,
    NOCK_TAG_UNION,
    NOCK_TAG_FIXED_SIZE_BINARY,
    NOCK_TAG_FIXED_SIZE_LIST,
    NOCK_TAG_MAP,
    NOCK_TAG_DURATION,
    NOCK_TAG_LARGE_BINARY,
    NOCK_TAG_LARGE_UTF8,
    NOCK_TAG_LARGE_LIST,
    NOCK_TAG_RUN_END_ENCODED,
    NOCK_TAG_BINARY_VIEW,
    NOCK_TAG_UTF8_VIEW,
    NOCK_TAG_LIST_VIEW,
    NOCK_TAG_LARGE_LIST_VIEW
} nock_ipc_tag;

typedef struct nock_type_info {
    const char *name;
    const char *format; /* of the C Data Interface, up to the first parameter */
    uint8_t tag;
    uint8_t layout;
    uint8_t width;
    uint8_t alignment; /* of buffer 1 */
    bool plain;        /* has no parameters */
} nock_type_info;

extern const nock_type_info nock_type_table[NOCK_TYPE_COUNT];

static inline bool nock_id_is_signed(nock_type_id id) {
    return id >= NOCK_INT8 && id <= NOCK_INT64;
}
static inline bool nock_id_is_integer(nock_type_id id) {
    return id >= NOCK_INT8 && id <= NOCK_UINT64;
}
static inline bool nock_id_is_float(nock_type_id id) {
    return id >= NOCK_FLOAT16 && id <= NOCK_FLOAT64;
}
static inline bool nock_id_is_decimal(nock_type_id id) {
    return id >= NOCK_DECIMAL32 && id <= NOCK_DECIMAL256;
}
static inline bool nock_id_is_text(nock_type_id id) {
    return id >= NOCK_UTF8 && id <= NOCK_UTF8_VIEW;
}
static inline bool nock_id_is_binary(nock_type_id id) {
    return id >= NOCK_BINARY && id <= NOCK_FIXED_SIZE_BINARY;
}
static inline bool nock_id_is_list(nock_type_id id) { return id >= NOCK_LIST && id <= NOCK_MAP; }

#endif
