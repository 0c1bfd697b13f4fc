#include "ipc/wire/loader.h"

#include "check/validate.h"
#include "ipc/wire/swap.h"

typedef struct loader {
    const nock_decoding *decoding;
    nock_decoder *decoder;
    nock_arena *arena;
    const uint8_t *node_list, *buffer_list;
    int64_t node, buffer, view; /* the next entry of each list */
    const nock_supplied_column *supplied;
    int64_t first_node, first_buffer; /* the entries at which a supplied column starts */
    const uint8_t *body;
    bool lends; /* arrays may point into `body` */
    /* The size of the body if its aligned buffers can be used just as they are listed, else -1. */
    int64_t usable_bytes;
    nock_codec *codec;
    nock_error *err;
} loader;

/* Stored bytes, and the memory that they are still to be copied or decompressed into. */
typedef struct transfer {
    nock_buffer from;
    bool is_framed;
    uint8_t *to; /* NULL if there is nothing to do */
    int64_t raw_size;
} transfer;

static bool run_transfer(const nock_decoding *decoding, const transfer *work, nock_codec **codec,
                         nock_error *err) {
    if (!work->is_framed) {
        if (work->to != work->from.data) memcpy(work->to, work->from.data, (size_t)work->raw_size);
        return true;
    }
    if (!*codec && !(*codec = nock_codec_take(&decoding->decoder->codecs, err))) return false;
    return nock_decompress(*codec, decoding->message.compression, work->from, work->to,
                           work->raw_size, err);
}

static bool refuse_copy(loader *self, const char *reason) {
    return nock_fail(self->err, NOCK_UNSUPPORTED, "zero-copy was asked for, but %s", reason);
}

/* Points `buffer` at the bytes of buffer `entry` in the body, or at memory that `work` is to fill.
 */
NOCK_INLINE bool locate_buffer(loader *self, int64_t entry, int alignment, bool swaps,
                               nock_buffer *buffer, transfer *work) {
    nock_supplied_buffer next = {0};
    work->to = NULL;
    if (self->supplied)
        next = self->supplied->buffers[entry - self->first_buffer];
    else if (!nock_stored_at(self->decoding, entry, &next.stored, self->err))
        return false;
    if (!next.stored.size) return true;
    const uint8_t *from = next.data ? next.data : self->body + next.stored.offset;
    bool is_framed = next.stored.is_framed;
    *buffer = (nock_buffer){from, next.stored.raw_size};
    if (self->lends && !is_framed && !swaps && !((uintptr_t)from & (uintptr_t)(alignment - 1)))
        return true;
    if (self->decoder->zero_copy)
        return refuse_copy(self, is_framed      ? "the data is compressed"
                                 : !self->lends ? "the source is not mapped"
                                 : swaps        ? "the data is big-endian"
                                                : "a buffer is misaligned");
    uint8_t *to = next.data && !is_framed ? next.data
                                          : nock_arena_alloc(self->arena, buffer->size, self->err);
    *work = (transfer){{from, next.stored.size}, is_framed, to, buffer->size};
    buffer->data = to;
    return to != NULL;
}

/* Loads a buffer that may have to be decompressed, copied or byte-swapped. */
static NOCK_NOINLINE bool unpack_buffer(loader *self, int64_t entry, nock_array *node, int i) {
    int alignment = nock_buffer_alignment(node->type, i);
    bool swaps = self->decoder->big_endian && alignment > 1;
    transfer work;
    if (!locate_buffer(self, entry, alignment, swaps, &node->buffers[i], &work)) return false;
    if (!work.to) return true;
    if (!run_transfer(self->decoding, &work, &self->codec, self->err)) return false;
    if (swaps) nock_swap_buffer(node->type, i, work.to, work.raw_size);
    return true;
}

NOCK_INLINE bool load_buffer(loader *self, nock_array *node, int i) {
    int64_t entry = self->buffer++;
    const uint8_t *listed = self->buffer_list + 16 * entry;
    int64_t offset = nock_load_int64(listed, 0), size = nock_load_int64(listed, 1);
    if (!size) return true;
    if (NOCK_UNLIKELY((offset | size) < 0 || offset & 7 || size > self->usable_bytes - offset))
        return unpack_buffer(self, entry, node, i);
    node->buffers[i] = (nock_buffer){self->body + offset, size};
    return true;
}

typedef struct transfers {
    const nock_decoding *decoding;
    transfer *list;
} transfers;

static void transfer_task(void *context, int64_t i, nock_error *err) {
    transfers *all = context;
    nock_codec *codec = NULL;
    if (all->list[i].to && run_transfer(all->decoding, &all->list[i], &codec, err))
        all->list[i].to = NULL;
    nock_codec_return(&all->decoding->decoder->codecs, codec);
}

/* The data buffers of a view node. Those of a large batch are unpacked in parallel. */
static bool load_variadic(loader *self, nock_array *node) {
    int64_t count = nock_decoding_variadic(self->decoding, self->view++);
    if (!count) return true;
    nock_buffer *buffers = nock_arena_alloc(
        self->arena, count * (int64_t)(sizeof *buffers + sizeof(transfer)), self->err);
    if (!buffers) return false;
    transfers all = {self->decoding, (transfer *)(buffers + count)};
    bool any = false;
    for (int64_t i = 0; i < count; i++) {
        buffers[i] = (nock_buffer){nock_zeros, 0};
        if (!locate_buffer(self, self->buffer++, 1, false, &buffers[i], &all.list[i])) return false;
        any |= all.list[i].to && all.list[i].to != all.list[i].from.data;
    }
    if (any && self->decoding->is_split)
        nock_parallel_for(&self->decoder->task_group, count, transfer_task, &all, self->err);
    if (self->err->code) return false;
    for (int64_t i = 0; any && i < count; i++)
        if (all.list[i].to && !run_transfer(self->decoding, &all.list[i], &self->codec, self->err))
            return false;
    node->variadic = buffers;
    node->variadic_count = (int32_t)count;
    return true;
}

static bool attach_dictionary(loader *self, nock_array *node) {
    int64_t slot = nock_dictionary_index_of(&self->decoder->ids, node->type->dictionary_id);
    node->dictionary = NOCK_ITEMS(const nock_array *, self->decoding->dictionaries)[slot];
    return nock_arena_hold(self->arena, &node->dictionary->arena->owner, self->err);
}

static bool skip_v4_bitmap(loader *self, const nock_array *node) {
    if (self->decoding->message.version != NOCK_V4 || !nock_has_v4_bitmap(node->type)) return true;
    self->buffer++;
    return node->null_count <= 0 ||
           nock_fail(self->err, NOCK_UNSUPPORTED,
                     "a union with nulls of its own is from before Arrow 1.0");
}

/* Makes a node stand for only the slots that its supplied buffers cover. */
static void keep_slots(nock_array *node, nock_extent slots) {
    if (slots.count < 0) return;
    node->length = slots.count;
    if (node->type->layout == NOCK_LAYOUT_RUN_END) node->offset = slots.start;
    /* The header counts the nulls of the whole node, so these have to be counted anew. */
    if (node->null_count && (node->buffers[0].data || !node->length)) node->null_count = -1;
}

/* Fills a node from the next field node and its buffers. */
NOCK_INLINE bool read_node(loader *self, nock_array *node, const nock_type *type) {
    const nock_layout_info *layout = &nock_layouts[type->layout];
    int64_t entry = self->node++;
    node->length = nock_load_int64(self->node_list, 2 * entry);
    node->null_count = nock_load_int64(self->node_list, 2 * entry + 1);
    if (NOCK_LIKELY(layout->roles[0]) ? !load_buffer(self, node, 0) : !skip_v4_bitmap(self, node))
        return false;
    if (layout->end > 1 && !load_buffer(self, node, 1)) return false;
    if (layout->end > 2 && !load_buffer(self, node, 2)) return false;
    if (self->supplied) keep_slots(node, self->supplied->slots[entry - self->first_node]);
    /* Without nulls, a bitmap that is too short is as good as none. */
    if (node->buffers[0].data && !node->null_count &&
        node->buffers[0].size < nock_bitmap_size(node->length))
        node->buffers[0] = (nock_buffer){NULL, 0};
    if (type->layout == NOCK_LAYOUT_VIEW) return load_variadic(self, node);
    return !type->values || attach_dictionary(self, node);
}

/* Fixed-width values without a bitmap can only be too few. They are most nodes, and in a small
 * batch the full checks would cost as much as loading them. */
NOCK_INLINE bool is_plainly_valid(const nock_array *node, const nock_type *type) {
    return type->layout == NOCK_LAYOUT_FIXED && !node->null_count && !node->buffers[0].data &&
           node->length >= 0 && node->buffers[1].size >= nock_product(node->length, type->width);
}

/* Checks the values of a node with nulls, whose buffers are copied if a null slot holds something
 * that another library could trip over. */
static bool check_and_clean(loader *self, nock_array *node, const nock_path *path) {
    const uint8_t *first = node->buffers[1].data, *second = node->buffers[2].data;
    if (!nock_check_and_clean(node, path, self->err)) return false;
    if (!self->decoder->zero_copy ||
        (node->buffers[1].data == first && node->buffers[2].data == second))
        return true;
    refuse_copy(self, "its null slots hold invalid values, which only a copy can clear");
    return nock_error_locate(self->err, path, -1);
}

NOCK_INLINE bool check_node(loader *self, nock_array *node, const nock_path *path) {
    if (!nock_check_shape(node, path, self->err)) return false;
    if (self->decoder->validation == NOCK_VALIDATE_TRUSTED) return true;
    return node->validity ? check_and_clean(self, node, path)
                          : nock_check_values(node, path, self->err);
}

static bool load_children(loader *self, nock_array *node, const nock_path *path);

NOCK_INLINE nock_array *load_node(loader *self, const nock_type *type, const nock_path *path) {
    nock_array *node = nock_node_create(self->arena, type, 0, self->err);
    if (NOCK_UNLIKELY(!node || !read_node(self, node, type))) {
        nock_error_locate(self->err, path, -1);
        return NULL;
    }
    if (is_plainly_valid(node, type)) return node;
    if (type->field_count && !load_children(self, node, path)) return NULL;
    return check_node(self, node, path) ? node : NULL;
}

static bool load_children(loader *self, nock_array *node, const nock_path *path) {
    const nock_type *type = node->type;
    for (int64_t i = 0; i < type->field_count; i++) {
        nock_path child = {path, &type->fields[i]};
        if (!(node->children[i] = load_node(self, child.field->type, &child))) return false;
    }
    return true;
}

NOCK_INLINE nock_array *load_column(loader *self, const nock_field *field, nock_extent rows) {
    const nock_decoding *decoding = self->decoding;
    const nock_decoder *decoder = self->decoder;
    nock_path named = {NULL, field};
    const nock_path *path = decoding->plan->is_dictionary ? NULL : &named;
    nock_array *node = load_node(self, field->type, path);
    if (!node) return NULL;
    if (NOCK_UNLIKELY(node->length != rows.count)) {
        nock_fail_at(self->err, NOCK_INVALID, path, -1, "it has %lld rows, but the batch has %lld",
                     (long long)node->length, (long long)rows.count);
        return NULL;
    }
    if (nock_may_expand(field->type) && decoder->validation != NOCK_VALIDATE_TRUSTED &&
        !nock_check_expansion(node, &decoder->limits, path, self->err))
        return NULL;
    if (decoder->validation == NOCK_VALIDATE_STRICT && !nock_check_strict(node, &named, self->err))
        return NULL;
    nock_extent keep = decoding->keep;
    if (keep.count == rows.count) return node;
    return nock_array_narrow(node, keep.start - rows.start, keep.count, self->err) ? node : NULL;
}

/* Lets the arrays point into the body, or into one copy of all of a small body. */
static void take_body(loader *self) {
    const nock_decoding *decoding = self->decoding;
    const nock_message *message = &decoding->message;
    self->body = decoding->body;
    if (decoding->lender) {
        self->lends = nock_arena_hold(self->arena, decoding->lender, self->err);
    } else if (!decoding->is_split && decoding->plan->is_whole && decoding->body &&
               !message->is_compressed && !self->decoder->zero_copy) {
        uint8_t *copy = nock_arena_alloc(self->arena, message->body_size, self->err);
        if (copy) self->body = memcpy(copy, decoding->body, (size_t)message->body_size);
        self->lends = true;
    }
    bool is_usable = self->lends && !((uintptr_t)self->body & 7) && !message->is_compressed &&
                     !self->decoder->big_endian && !self->supplied;
    self->usable_bytes = is_usable ? message->body_size : -1;
}

static void seek_column(loader *self, int64_t column) {
    const nock_list_counts *first = &self->decoding->plan->columns[column].first;
    self->node = self->first_node = first->nodes;
    self->buffer = self->first_buffer = nock_decoding_buffers(self->decoding, column).start;
    self->view = first->views;
}

bool nock_load_columns(const nock_decoding *decoding, nock_extent columns,
                       const nock_supplied_column *supplied, nock_arena *arena, nock_error *err) {
    const nock_message *message = &decoding->message;
    const nock_field *fields = decoding->plan->schema->type->fields;
    const nock_array **children = decoding->batch->rows.children;
    loader self = {.decoding = decoding,
                   .decoder = decoding->decoder,
                   .arena = arena,
                   .node_list = message->flat.data + message->nodes.at,
                   .buffer_list = message->flat.data + message->buffers.at,
                   .supplied = supplied,
                   .err = err};
    take_body(&self);
    if (err->code) return false;
    nock_extent rows = {0, message->rows};
    if (supplied && supplied->slots[0].count >= 0) rows = supplied->slots[0];
    /* When all columns are loaded in order, each starts where the one before it ended. */
    bool seeks = !decoding->plan->is_whole || columns.start;
    for (int64_t i = columns.start; i < columns.start + columns.count; i++) {
        if (seeks) seek_column(&self, i);
        if (!(children[i] = load_column(&self, &fields[i], rows))) break;
    }
    if (self.codec) nock_codec_return(&self.decoder->codecs, self.codec);
    return !err->code;
}
