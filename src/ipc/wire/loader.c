/* The nodes and buffers of a message's columns. */
#include "check/validate.h"
#include "ipc/wire/decoder.h"

enum { PREFETCHED = 8 << 10 };

/* All slots of a node, or all bytes of a buffer. */
static const nock_extent WHOLE = {0, -1};

typedef struct loader {
    const nock_decoding *decoding;
    nock_decoder *decoder;
    nock_arena *arena;
    const uint8_t *body;
    bool lends; /* arrays may point into `body` */
    int64_t node, buffer, view;
    nock_codec *codec;
    nock_error *err;
} loader;

/* Stored bytes and the memory that they are to be read, copied or decompressed into. */
typedef struct transfer {
    nock_stored from;
    uint8_t *to;
} transfer;

static bool carry_out(const nock_decoding *decoding, const transfer *work, nock_codec **codec,
                      nock_error *err) {
    nock_decoder *decoder = decoding->decoder;
    int64_t size = work->from.size, at = nock_message_body(&decoding->message) + work->from.offset;
    if (!work->from.is_framed) {
        if (!decoding->body) return nock_input_read(decoder->input, work->to, size, at, err);
        memcpy(work->to, decoding->body + work->from.offset, (size_t)size);
        return true;
    }
    if (!*codec && !(*codec = nock_codec_take(&decoder->codecs, err))) return false;
    nock_allocation *staged = decoding->body ? NULL : nock_allocation_create(size, err);
    if (staged) nock_input_read(decoder->input, staged->data, size, at, err);
    if (!err->code) {
        nock_buffer frames = {staged ? staged->data : decoding->body + work->from.offset, size};
        nock_decompress(*codec, decoding->message.compression, frames, work->to,
                        work->from.raw_size, err);
    }
    nock_allocation_release(staged);
    return !err->code;
}

/* Points `buffer` at `part` of the next buffer's bytes, or at memory that `work` is to fill. What
 * the buffer lacks of the part is left for the check of sizes to find. */
NOCK_INLINE bool place_buffer(loader *self, nock_extent part, int alignment, bool to_change,
                              nock_buffer *buffer, transfer *work) {
    nock_stored *from = &work->from;
    work->to = NULL;
    if (!nock_stored_at(self->decoding, self->buffer++, from, self->err)) return false;
    if (part.count >= 0) {
        int64_t skipped = nock_min(part.start, from->size);
        from->offset += skipped;
        from->size = from->raw_size = nock_min(part.count, from->size - skipped);
    }
    if (!from->size) return true;
    buffer->size = from->raw_size;
    if (self->lends && !from->is_framed && !to_change) {
        buffer->data = self->body + from->offset;
        if (NOCK_LIKELY(((uintptr_t)buffer->data & (uintptr_t)(alignment - 1)) == 0)) return true;
    }
    if (self->decoder->zero_copy)
        return nock_fail(self->err, NOCK_UNSUPPORTED, "zero-copy was asked for, but %s",
                         from->is_framed ? "the data is compressed"
                         : !self->lends  ? "the source is not mapped"
                         : to_change     ? "the data is big-endian"
                                         : "a buffer is misaligned");
    buffer->data = work->to = nock_arena_alloc(self->arena, from->raw_size, self->err);
    return work->to != NULL;
}

/* The bytes of buffer `i` that some slots take. They start at a multiple of 8. */
static nock_extent bytes_of(const nock_type *type, int i, nock_extent slots) {
    int64_t extra = nock_buffer_need(type, i, 0), start = nock_buffer_need(type, i, slots.start);
    return (nock_extent){start - extra, nock_buffer_need(type, i, slots.count)};
}

/* Makes the offsets of part of a node count from the first value that will be loaded for them. */
static nock_extent rebase(nock_array *node, uint8_t *offsets) {
    int width = node->type->width;
    if (!offsets || node->buffers[1].size < nock_buffer_need(node->type, 1, node->length))
        return WHOLE;
    int64_t first = nock_load_offset(offsets, width, 0) & -8;
    int64_t last = nock_load_offset(offsets, width, node->length);
    if (first < 0 || last < first) return WHOLE;
    for (int64_t i = 0; i <= node->length; i++) {
        int64_t offset = nock_max(nock_load_offset(offsets, width, i), -1) - first;
        if (width == 4)
            nock_store_int32(offsets, i, (int32_t)offset);
        else
            nock_store_int64(offsets, i, offset);
    }
    return (nock_extent){first, last - first};
}

/* Sets `*values` to the part of the data or child that the loaded offsets cover. */
NOCK_INLINE bool load_buffers(loader *self, nock_array *node, nock_extent slots,
                              nock_extent *values) {
    const nock_type *type = node->type;
    const nock_layout_info *layout = &nock_layouts[type->layout];
    for (int i = layout->first; i < layout->end; i++) {
        int alignment = nock_buffer_alignment(type, i);
        bool swaps = self->decoder->big_endian && alignment > 1;
        /* Data that is lent costs nothing to have whole, so its offsets can stay as they are. */
        bool rebases = slots.count >= 0 && layout->roles[i] == NOCK_ROLE_OFFSETS &&
                       !(self->lends && type->layout == NOCK_LAYOUT_BYTES);
        nock_extent part = WHOLE;
        if (slots.count >= 0)
            part = layout->roles[i] == NOCK_ROLE_DATA ? *values : bytes_of(type, i, slots);
        transfer work;
        if (!place_buffer(self, part, alignment, swaps || rebases, &node->buffers[i], &work))
            return false;
        if (!work.to) continue;
        if (!carry_out(self->decoding, &work, &self->codec, self->err)) return false;
        if (swaps) nock_swap_buffer(type, i, work.to, node->buffers[i].size);
        if (rebases) *values = rebase(node, work.to);
    }
    return true;
}

typedef struct transfers {
    const nock_decoding *decoding;
    transfer *list;
} transfers;

static void carry_out_task(void *context, int64_t i, nock_error *err) {
    transfers *all = context;
    nock_codec *codec = NULL;
    if (all->list[i].to && carry_out(all->decoding, &all->list[i], &codec, err))
        all->list[i].to = NULL;
    nock_codec_return(&all->decoding->decoder->codecs, codec);
}

static bool load_variadic(loader *self, nock_array *node) {
    const int64_t *before = NOCK_ITEMS(int64_t, self->decoding->variadic_before) + self->view++;
    int64_t count = before[1] - before[0];
    if (!count) return true;
    nock_buffer *buffers = nock_arena_alloc(
        self->arena, count * (int64_t)(sizeof *buffers + sizeof(transfer)), self->err);
    if (!buffers) return false;
    transfers all = {self->decoding, (transfer *)(buffers + count)};
    bool any = false;
    for (int64_t i = 0; i < count; i++) {
        buffers[i] = (nock_buffer){nock_zeros, 0};
        if (!place_buffer(self, WHOLE, 1, false, &buffers[i], &all.list[i])) return false;
        any |= all.list[i].to != NULL;
    }
    if (any && self->decoding->is_split)
        nock_parallel_for(&self->decoder->task_group, count, carry_out_task, &all, self->err);
    if (self->err->code) return false;
    for (int64_t i = 0; any && i < count; i++)
        if (all.list[i].to && !carry_out(self->decoding, &all.list[i], &self->codec, self->err))
            return false;
    node->variadic = buffers;
    node->variadic_count = (int32_t)count;
    return true;
}

static bool attach_dictionary(loader *self, nock_array *node) {
    int64_t slot = nock_dictionary_slot(&self->decoder->ids, node->type->dictionary_id);
    node->dictionary = NOCK_ITEMS(const nock_array *, self->decoding->dictionaries)[slot];
    return nock_arena_hold(self->arena, &node->dictionary->arena->owner, self->err);
}

NOCK_INLINE bool read_node(loader *self, nock_array *node, nock_extent slots, nock_extent *below) {
    const nock_message *message = &self->decoding->message;
    const nock_type *type = node->type;
    const uint8_t *entry = message->flat.data + message->nodes.at + 16 * self->node++;
    node->length = nock_load_int64(entry, 0);
    node->null_count = nock_load_int64(entry, 1);
    if (message->version == NOCK_V4 && (type->members || type->layout == NOCK_LAYOUT_RUN_END)) {
        self->buffer++;
        if (node->null_count > 0)
            return nock_fail(self->err, NOCK_UNSUPPORTED,
                             "a union with nulls of its own is from before Arrow 1.0");
    }
    if (slots.count >= 0) {
        if (!nock_within(slots.start, slots.count, node->length))
            return nock_fail(self->err, NOCK_INVALID, "it has too few rows");
        node->length = slots.count;

        if (type->layout == NOCK_LAYOUT_RUN_END) node->offset = slots.start;
        int64_t scale = nock_child_scale(type);
        if (nock_layouts[type->layout].aligned)
            *below =
                (nock_extent){nock_product(slots.start, scale), nock_product(slots.count, scale)};
    }
    if (!load_buffers(self, node, slots, below)) return false;
    if (!node->null_count && node->buffers[0].size < nock_bitmap_size(node->length))
        node->buffers[0] = (nock_buffer){NULL, 0};
    /* The header counts the nulls of the whole node. */
    if (slots.count >= 0 && node->null_count && (node->buffers[0].data || !node->length))
        node->null_count = -1;
    if (type->layout == NOCK_LAYOUT_VIEW) return load_variadic(self, node);
    return !type->values || attach_dictionary(self, node);
}

NOCK_INLINE nock_array *check_node(loader *self, nock_array *node, const nock_path *path) {
    bool trusted = self->decoder->validation == NOCK_VALIDATE_TRUSTED;
    return nock_check_shape(node, path, self->err) &&
                   (trusted || nock_check_values(node, path, self->err))
               ? node
               : NULL;
}

/* Loads the next node, or only `slots` of it, which then start at a multiple of 8. */
static nock_array *load_node(loader *self, const nock_type *type, nock_extent slots,
                             const nock_path *path) {
    nock_array *node = nock_node_create(self->arena, type, 0, self->err);
    nock_extent below = WHOLE;
    if (!node || !read_node(self, node, slots, &below)) {
        nock_error_locate(self->err, path, -1);
        return NULL;
    }
    for (int64_t i = 0; i < type->field_count; i++) {
        nock_path child = {path, &type->fields[i]};
        if (!(node->children[i] = load_node(self, type->fields[i].type, below, &child)))
            return NULL;
    }
    return check_node(self, node, path);
}

static nock_array *load_column(loader *self, int64_t column, nock_extent slots) {
    const nock_decoding *decoding = self->decoding;
    const nock_message *message = &decoding->message;
    const nock_plan *plan = decoding->plan;
    const nock_decoder *decoder = self->decoder;
    nock_path named = {NULL, &plan->schema->type->fields[column]};
    const nock_path *path = plan->is_dictionary ? NULL : &named;
    self->node = plan->columns[column].first.nodes;
    self->view = plan->columns[column].first.views;
    if (decoding->is_split || !plan->is_whole)
        self->buffer = nock_decoding_buffers(decoding, column).start;
    nock_array *node = load_node(self, named.field->type, slots, path);
    if (!node) return NULL;
    if (slots.count < 0 && node->length != message->rows)
        nock_fail_at(self->err, NOCK_INVALID, path, -1, "it has %lld rows, but the batch has %lld",
                     (long long)node->length, (long long)message->rows);
    else if (decoder->validation != NOCK_VALIDATE_TRUSTED &&
             nock_check_expansion(node, &decoder->limits, path, self->err) &&
             decoder->validation == NOCK_VALIDATE_STRICT)
        nock_check_strict(node, &named, self->err);
    if (self->err->code) return NULL;
    nock_extent keep = decoding->keep;
    if (keep.count == node->length) return node;
    return nock_array_narrow(node, keep.start - slots.start, keep.count, self->err) ? node : NULL;
}

/* Of an uncompressed column only the bytes of the rows wanted are touched. If they are at fault,
 * all are loaded, so that the error counts rows and bytes as the message does. */
static nock_array *load_wanted(loader *self, int64_t column) {
    const nock_decoding *decoding = self->decoding;
    nock_extent keep = decoding->keep;
    if (decoding->is_split && keep.count < decoding->message.rows &&
        !decoding->message.is_compressed && !self->decoder->big_endian &&
        !self->decoder->zero_copy) {
        nock_array *node = load_column(
            self, column, (nock_extent){keep.start & -8, keep.count + (keep.start & 7)});
        if (self->err->code != NOCK_INVALID) return node;
        nock_error_clear(self->err);
    }
    return load_column(self, column, WHOLE);
}

/* Whether every column and row is wanted, and can be used where and as it lies in the body. */
static bool is_plain(const loader *self) {
    const nock_decoding *decoding = self->decoding;
    const nock_message *message = &decoding->message;
    return self->lends && !((uintptr_t)self->body & 7) && !message->is_compressed &&
           !self->decoder->big_endian && self->decoder->validation != NOCK_VALIDATE_STRICT &&
           decoding->plan->is_whole && !decoding->plan->is_dictionary && !decoding->is_split &&
           message->rows && decoding->keep.count == message->rows;
}

/* In a small batch the way to the buffers is most of the work, so a plain batch's flat columns,
 * which have `count` buffers, take a short one. It leaves whatever is unusual to load_wanted(). */
NOCK_INLINE nock_array *load_flat(loader *self, int64_t column, int count) {
    const nock_message *message = &self->decoding->message;
    const nock_plan *plan = self->decoding->plan;
    nock_path path = {NULL, &plan->schema->type->fields[column]};
    const nock_type *type = path.field->type;
    const uint8_t *entry =
        message->flat.data + message->nodes.at + 16 * plan->columns[column].first.nodes;
    const uint8_t *places = message->flat.data + message->buffers.at + 16 * self->buffer;
    int64_t rows = message->rows, nulls = nock_load_int64(entry, 1);
    nock_buffer buffers[3] = {{0}};
    for (int i = 0; i < count; i++) {
        int64_t offset = nock_load_int64(places, 2 * i), size = nock_load_int64(places, 2 * i + 1);
        if (NOCK_UNLIKELY(!nock_within(offset, size, message->body_size) || offset & 7))
            return NULL;
        buffers[i] = (nock_buffer){self->body + offset, size};
    }
    if (NOCK_UNLIKELY(nock_load_int64(entry, 0) != rows || !nulls != !buffers[0].size)) return NULL;
    nock_array *node = nock_node_create(self->arena, type, rows, self->err);
    if (!node) return NULL;
    self->buffer += count;
    for (int i = !nulls; i < count; i++) node->buffers[i] = buffers[i];
    node->null_count = nulls;
    if (type->layout == NOCK_LAYOUT_FIXED && !nulls &&
        buffers[1].size >= nock_product(rows, type->width))
        return node;
    return check_node(self, node, &path);
}

bool nock_load_columns(const nock_decoding *decoding, int64_t from, int64_t to, nock_arena *arena,
                       nock_error *err) {
    const nock_message *message = &decoding->message;
    loader self = {.decoding = decoding,
                   .decoder = decoding->decoder,
                   .arena = arena,
                   .body = decoding->body,
                   .err = err};
    /* What is decompressed must not keep its compressed form alive, but a mapping costs nothing. */
    if (decoding->lender && (!message->is_compressed || self.decoder->input->lends)) {
        self.lends = nock_arena_hold(arena, decoding->lender, err);
    } else if (!decoding->is_split && decoding->plan->is_whole && decoding->body &&
               !message->is_compressed && !self.decoder->zero_copy) {
        uint8_t *copy = nock_arena_alloc(arena, message->body_size, err);
        if (copy) self.body = memcpy(copy, decoding->body, (size_t)message->body_size);
        self.lends = true;
    }
    bool plain = is_plain(&self);
    /* The next message in a mapping is probably as small, and not in the cache. */
    int64_t size = message->header_size + message->body_size;
    for (int64_t i = 0; plain && self.decoder->input->lends && size <= PREFETCHED && i < size;
         i += 64)
        NOCK_PREFETCH(self.body + message->body_size + i);
    for (int64_t i = from; i < to && !err->code; i++) {
        const nock_type *type = decoding->plan->schema->type->fields[i].type;
        nock_array *node = NULL;
        if (plain && type->layout == NOCK_LAYOUT_BYTES)
            node = load_flat(&self, i, 3);
        else if (plain && ((type->layout == NOCK_LAYOUT_FIXED && type->width) ||
                           type->layout == NOCK_LAYOUT_BITS))
            node = load_flat(&self, i, 2);
        decoding->batch->rows.children[i] = node || err->code ? node : load_wanted(&self, i);
    }
    if (self.codec) nock_codec_return(&self.decoder->codecs, self.codec);
    return !err->code;
}
