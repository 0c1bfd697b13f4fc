/* Importing ArrowArray structs as arrays and batches.
 *
 * The descent follows the type, so its depth bounds the recursion whatever the structs point at. */
#include "build/construct.h"
#include "cdata/cdata.h"
#include "check/validate.h"

/* The producer's struct, moved into the arena that reads its buffers. */
typedef struct moved {
    nock_owner owner;
    struct ArrowArray array;
    bool cleaned; /* some buffer was replaced by a copy with harmless null slots */
} moved;

typedef struct array_importer {
    nock_arena *arena;
    nock_validation validation;
    moved *source;
    bool previous_cleaned;
    nock_error *err;
} array_importer;

typedef enum outcome { FAILED, CHECKED, UNCHANGED } outcome;

static void release_struct(struct ArrowArray *array) {
    if (!array || !array->release) return;
    array->release(array);
    array->release = NULL;
}

static void destroy_moved(nock_owner *owner) { release_struct(&((moved *)owner)->array); }

NOCK_INLINE bool count_fits(const struct ArrowArray *in, const nock_type *type) {
    const nock_layout_info *layout = &nock_layouts[type->layout];
    int64_t extra = in->n_buffers - (layout->end - layout->first);
    if (in->n_buffers && !in->buffers) return false;
    if (type->layout == NOCK_LAYOUT_VIEW) return extra > 0 && extra <= INT32_MAX;
    /* Some producers give the layouts without a bitmap a pointer for one. */
    if (extra == 1 && layout->roles[0] == NOCK_ROLE_NONE)
        return type->id == NOCK_NULL || !in->buffers[0];
    return extra == 0;
}

NOCK_INLINE bool check_struct(const struct ArrowArray *in, const nock_type *type, nock_error *err) {
    if (!in || !in->release)
        nock_fail(err, NOCK_MISUSE, "the ArrowArray is missing or was released");
    else if (in->length < 0 || in->offset < 0)
        nock_fail(err, NOCK_INVALID, "the length %lld or the offset %lld is negative",
                  (long long)in->length, (long long)in->offset);
    else if (in->n_buffers < 0 || !count_fits(in, type))
        nock_fail(err, NOCK_INVALID, "%s cannot have %lld buffers", nock_type_brief(type).text,
                  in->buffers ? (long long)in->n_buffers : 0);
    else if (in->n_children != type->field_count || (in->n_children && !in->children))
        nock_fail(err, NOCK_INVALID, "%s cannot have %lld children", nock_type_brief(type).text,
                  in->children ? (long long)in->n_children : 0);
    else if (!in->dictionary != !type->values)
        nock_fail(err, NOCK_INVALID, "%s comes with %s dictionary", nock_type_brief(type).text,
                  in->dictionary ? "a" : "no");
    else
        return true;
    return false;
}

static bool import_data_buffers(const array_importer *im, const struct ArrowArray *in,
                                nock_array *node) {
    int64_t count = in->n_buffers - 3;
    const void *sizes = in->buffers[in->n_buffers - 1];
    if (!count) return true;
    if (!sizes)
        return nock_fail(im->err, NOCK_INVALID, "the sizes of the data buffers are missing");
    nock_buffer *data = nock_arena_alloc(im->arena, count * (int64_t)sizeof *data, im->err);
    if (!data) return false;
    for (int64_t i = 0; i < count; i++) {
        data[i] = (nock_buffer){in->buffers[2 + i], nock_load_int64(sizes, i)};
        nock_arena_borrow(im->arena, &data[i], 1, im->err);
    }
    node->variadic = data;
    node->variadic_count = (int32_t)count;
    return true;
}

/* A NULL buffer counts as empty, which nock_check_shape() refuses where slots need it. */
NOCK_INLINE bool import_buffers(const array_importer *im, const struct ArrowArray *in,
                                nock_array *node) {
    const nock_type *type = node->type;
    const nock_layout_info *layout = &nock_layouts[type->layout];
    int64_t slots = nock_sum(in->offset, in->length);
    int shift = layout->first && in->n_buffers < layout->end;
    if (layout->roles[0] == NOCK_ROLE_BITS && in->buffers[0])
        node->buffers[0] = (nock_buffer){in->buffers[0], nock_bitmap_size(slots)};
#pragma GCC unroll 2
    for (int i = 1; i < 3; i++) {
        if (i >= layout->end) break;
        nock_buffer *buffer = &node->buffers[i];
        *buffer = (nock_buffer){in->buffers[i - shift], nock_buffer_need(type, i, slots)};
        if (buffer->size == INT64_MAX)
            return nock_fail(im->err, NOCK_INVALID, "no buffer has room for %lld slots",
                             (long long)slots);
        if (layout->roles[i] == NOCK_ROLE_DATA && node->buffers[1].size)
            buffer->size = nock_load_offset(node->buffers[1].data, type->width, slots);
        if (!nock_arena_borrow(im->arena, buffer, nock_buffer_alignment(type, i), im->err))
            return false;
    }
    return type->layout != NOCK_LAYOUT_VIEW || import_data_buffers(im, in, node);
}

/* Whether two structs that are both alive, and so immutable, show the same memory. */
static bool same_slots(const struct ArrowArray *a, const struct ArrowArray *b, bool views) {
    if (a->length != b->length || a->offset != b->offset || a->null_count != b->null_count ||
        a->n_buffers != b->n_buffers)
        return false;
    int64_t count = a->n_buffers - views;
    for (int64_t i = 0; i < count; i++)
        if (a->buffers[i] != b->buffers[i]) return false;
    return !views || count == 2 || !a->length ||
           memcmp(a->buffers[count], b->buffers[count], (size_t)(count - 2) * 8) == 0;
}

/* The commonest column, fixed-width values without a bitmap, leaves nothing to validate: any bytes
 * are values, and the buffer's size follows from the length. Returns false for any other. */
NOCK_INLINE bool import_plain(const struct ArrowArray *in, nock_array *node) {
    const nock_type *type = node->type;
    if (type->layout != NOCK_LAYOUT_FIXED || !in || !in->release || in->n_buffers != 2 ||
        !in->buffers || in->buffers[0] || in->null_count || in->n_children || in->dictionary)
        return false;
    const uint8_t *values = in->buffers[1];
    if (!values || ((uintptr_t)values & (uintptr_t)(type->alignment - 1)) || !in->length ||
        (uint64_t)(in->length | in->offset) > INT32_MAX)
        return false;
    node->length = in->length;
    node->offset = in->offset;
    node->buffers[1] = (nock_buffer){values, (in->offset + in->length) * type->width};
    return true;
}

static outcome import_children(const array_importer *im, const struct ArrowArray *in,
                               const struct ArrowArray *previous, nock_array *node,
                               const nock_path *path);

/* Fills `node`, which is initialised with its type. */
NOCK_INLINE outcome import_node(const array_importer *im, const struct ArrowArray *in,
                                const struct ArrowArray *previous, nock_array *node,
                                const nock_path *path) {
    if (import_plain(in, node))
        return previous && same_slots(in, previous, false) ? UNCHANGED : CHECKED;
    /* The buffers of an empty array may be anything, so they are never looked at. */
    if (!check_struct(in, node->type, im->err) || (in->length && !import_buffers(im, in, node))) {
        nock_error_locate(im->err, path, -1);
        return FAILED;
    }
    node->length = in->length;
    node->offset = in->length ? in->offset : 0;
    node->null_count = in->null_count;
    outcome below = node->type->depth ? import_children(im, in, previous, node, path) : UNCHANGED;
    if (below == FAILED || !nock_check_shape(node, path, im->err)) return FAILED;
    if (previous && below == UNCHANGED && !(im->previous_cleaned && node->validity) &&
        same_slots(in, previous, node->type->layout == NOCK_LAYOUT_VIEW))
        return UNCHANGED;
    if (im->validation == NOCK_VALIDATE_TRUSTED) return CHECKED;
    if (!node->validity) return nock_check_values(node, path, im->err) ? CHECKED : FAILED;
    const uint8_t *values = node->buffers[1].data, *data = node->buffers[2].data;
    if (!nock_check_and_clean(node, path, im->err)) return FAILED;
    im->source->cleaned |= node->buffers[1].data != values || node->buffers[2].data != data;
    return CHECKED;
}

/* import_node() is inlined only into the loop over children, where a wide batch spends its time. */
static outcome import_tree(const array_importer *im, const struct ArrowArray *in,
                           const struct ArrowArray *previous, nock_array *node,
                           const nock_path *path) {
    return import_node(im, in, previous, node, path);
}

static outcome import_children(const array_importer *im, const struct ArrowArray *in,
                               const struct ArrowArray *previous, nock_array *node,
                               const nock_path *path) {
    const nock_type *type = node->type;
    nock_array *children =
        nock_arena_alloc(im->arena, nock_type_arity(type) * (int64_t)sizeof *children, im->err);
    if (!children) return FAILED;
    if (type->values) {
        node->dictionary = children;
        if (!nock_node_init(children, im->arena, type->values, 0, im->err)) return FAILED;
        outcome values =
            import_tree(im, in->dictionary, previous ? previous->dictionary : NULL, children, path);
        if (values != CHECKED || im->validation != NOCK_VALIDATE_STRICT) return values;
        nock_path values_path = {path, &(nock_field){.name = "dictionary", .name_size = 10}};
        return nock_check_strict(children, &values_path, im->err) ? CHECKED : FAILED;
    }
    outcome all = UNCHANGED;
    for (int64_t i = 0; i < type->field_count; i++) {
        node->children[i] = &children[i];
        if (!nock_node_init(&children[i], im->arena, type->fields[i].type, 0, im->err))
            return FAILED;
        outcome child = import_node(im, in->children[i], previous ? previous->children[i] : NULL,
                                    &children[i], &(nock_path){path, &type->fields[i]});
        if (child == FAILED) return FAILED;
        if (child == CHECKED) all = CHECKED;
    }
    return all;
}

static int64_t room_for(const nock_type *type) {
    int64_t guess = nock_type_has(type, NOCK_LAYOUT_DICTIONARY) ? 6 : 0;
    int64_t nodes = nock_min(type->node_count, 1 << 20) + guess;
    return nock_arena_room(nodes, 2 + 2 * nock_min(type->view_count, nodes)) +
           (int64_t)sizeof(moved);
}

static bool was_cleaned(const struct ArrowArray *kept) {
    return ((const moved *)(const void *)((const char *)kept - offsetof(moved, array)))->cleaned;
}

/* Moves `in` into the arena of `root` and fills that. Without a root it only releases `in`. */
static const struct ArrowArray *consume(struct ArrowArray *in, nock_array *root,
                                        nock_validation validation,
                                        const struct ArrowArray *previous, nock_error *err) {
    moved *kept = root ? nock_arena_alloc(root->arena, sizeof *kept, err) : NULL;
    if (!kept) {
        release_struct(in);
        return NULL;
    }
    kept->array = in ? *in : (struct ArrowArray){0};
    if (in) in->release = NULL;
    nock_owner_init(&kept->owner, destroy_moved);
    kept->cleaned = false;
    array_importer im = {root->arena, validation, kept, previous && was_cleaned(previous), err};
    if (!nock_arena_adopt(root->arena, &kept->owner, err) ||
        import_tree(&im, &kept->array, previous, root, NULL) == FAILED)
        return NULL;
    return &kept->array;
}

nock_array *nock_array_import(struct ArrowArray *in, const nock_type *type,
                              const nock_import_options *options, nock_error *err) {
    nock_validation validation = options ? options->validation : NOCK_VALIDATE_FULL;
    if (!type) nock_fail(err, NOCK_MISUSE, "import needs the array's type");
    nock_arena *arena = type ? nock_arena_new(room_for(type), err) : NULL;
    nock_array *root = arena && nock_arena_hold(arena, &type->owner, err)
                           ? nock_node_create(arena, type, 0, err)
                           : NULL;
    if (consume(in, root, validation, NULL, err) && validation == NOCK_VALIDATE_STRICT)
        nock_check_strict(root, &(nock_path){NULL, &(nock_field){.name = "", .type = type}}, err);
    if (!err->code) return root;
    nock_arena_drop(arena);
    return NULL;
}

static void check_columns(const nock_batch *batch, nock_validation validation, nock_error *err) {
    const nock_type *type = batch->rows.type;
    if (batch->rows.null_count)
        nock_fail(err, NOCK_NULL_NOT_ALLOWED,
                  "a batch cannot have null rows, but the struct has %lld",
                  (long long)batch->rows.null_count);
    if (validation != NOCK_VALIDATE_STRICT) return;
    for (int64_t i = 0; i < type->field_count && !err->code; i++)
        nock_check_strict(batch->rows.children[i], &(nock_path){NULL, &type->fields[i]}, err);
}

nock_batch *nock_batch_import_after(struct ArrowArray *in, const nock_schema *schema,
                                    nock_validation validation, const struct ArrowArray **previous,
                                    nock_error *err) {
    if (!schema) nock_fail(err, NOCK_MISUSE, "import needs the batch's schema");
    nock_batch *batch = schema ? nock_batch_new(schema, 0, room_for(schema->type), err) : NULL;
    const struct ArrowArray *kept =
        consume(in, batch ? &batch->rows : NULL, validation, *previous, err);
    if (kept && batch) {
        check_columns(batch, validation, err);
        const nock_batch *own = nock_exported_batch(kept);
        batch->caller_made = !own || own->caller_made ||
                             (own->schema != schema && !nock_schema_equal(own->schema, schema));
        /* The columns are narrowed now, and a batch has no offset or buffer of its own. */
        batch->rows.offset = 0;
        batch->rows.buffers[0] = (nock_buffer){NULL, 0};
    }
    *previous = err->code ? NULL : kept;
    if (!err->code) return batch;
    nock_batch_release(batch);
    return NULL;
}

nock_batch *nock_batch_import(struct ArrowArray *in, const nock_schema *schema,
                              const nock_import_options *options, nock_error *err) {
    const struct ArrowArray *previous = NULL;
    return nock_batch_import_after(in, schema, options ? options->validation : NOCK_VALIDATE_FULL,
                                   &previous, err);
}
