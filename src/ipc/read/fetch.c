#include "ipc/read/fetch.h"

#include "array/offsets.h"
#include "ipc/read/ranges.h"
#include "ipc/wire/loader.h"
#include "simd/kernels.h"
#include "type/path.h"

/* All slots of a node, or all bytes of a buffer. */
static const nock_extent WHOLE = {0, -1};

typedef struct fetcher {
    const nock_decoding *decoding;
    const nock_input *input;
    nock_arena *arena;   /* the column's; bytes that are not compressed are read straight into it */
    nock_arena *staging; /* for compressed bytes and stored offsets, until the column is loaded */
    int64_t node, buffer, view; /* the next entry of each of the header's lists */
    nock_vector slots;          /* nock_extent, for each node so far */
    nock_vector buffers;        /* nock_supplied_buffer, for each buffer so far */
    nock_vector unread;         /* those of the buffers that have memory but no bytes yet */
    nock_error *err;
} fetcher;

static bool fill(const fetcher *self, const nock_supplied_buffer *buffer, nock_error *err) {
    const nock_decoding *decoding = self->decoding;
    const nock_stored *stored = &buffer->stored;
    if (!decoding->body)
        return nock_body_read(decoding, self->input, buffer->data, stored->size, stored->offset,
                              err);
    memcpy(buffer->data, decoding->body + stored->offset, (size_t)stored->size);
    return true;
}

static void fill_task(void *context, int64_t i, nock_error *err) {
    const fetcher *self = context;
    fill(self, &NOCK_ITEMS(nock_supplied_buffer, self->unread)[i], err);
}

/* Adds `part` of the next buffer to the column, and returns its entry or NULL. With `stages_now`
 * its bytes are in the staging arena on return. If the buffer is too short for the part, the
 * loader's check of sizes says so. */
static nock_supplied_buffer *add_buffer(fetcher *self, nock_extent part, bool stages_now) {
    nock_error *err = self->err;
    nock_supplied_buffer *buffer = nock_vector_extend(&self->buffers, sizeof *buffer, err);
    if (!buffer || !nock_stored_at(self->decoding, self->buffer++, &buffer->stored, err))
        return NULL;
    nock_stored *stored = &buffer->stored;
    buffer->data = NULL;
    if (part.count >= 0) {
        int64_t skipped = nock_min(part.start, stored->size);
        stored->offset += skipped;
        stored->size = stored->raw_size = nock_min(part.count, stored->size - skipped);
    }
    if (!stored->size || (self->decoding->body && !stages_now)) return buffer;
    bool is_staged = stored->is_framed || stages_now;
    if (is_staged && !self->staging && !(self->staging = nock_arena_new(0, err))) return NULL;
    buffer->data = nock_arena_alloc(is_staged ? self->staging : self->arena, stored->size, err);
    if (!buffer->data) return NULL;
    if (stages_now) return fill(self, buffer, err) ? buffer : NULL;
    return nock_vector_append(&self->unread, buffer, sizeof *buffer, err) ? buffer : NULL;
}

/* The bytes of buffer `i` that some slots take. The slots start at a multiple of 8. */
static nock_extent bytes_of(const nock_type *type, int i, nock_extent slots) {
    if (slots.count < 0) return WHOLE;
    int64_t extra = nock_buffer_need(type, i, 0), start = nock_buffer_need(type, i, slots.start);
    return (nock_extent){start - extra, nock_buffer_need(type, i, slots.count)};
}

/* The values that the offsets of `count` slots cover, from a multiple of 8 on. If the offsets are
 * invalid that is all values, and validation then refuses them. */
static nock_extent values_covered(const nock_type *type, const nock_supplied_buffer *offsets,
                                  int64_t count) {
    if (offsets->stored.size < nock_buffer_need(type, 1, count)) return WHOLE;
    int64_t first = nock_load_offset(offsets->data, type->width, 0) & -8;
    if (first < 0 || nock_simd()->find_out_of_order(offsets->data, count, type->width, 0) < count)
        return WHOLE;
    return (nock_extent){first, nock_load_offset(offsets->data, type->width, count) - first};
}

/* Moves staged offsets to the column's arena, counting from the first value that is fetched. */
static bool rebase(fetcher *self, nock_supplied_buffer *offsets, int width, int64_t first) {
    uint8_t *rebased = nock_arena_alloc(self->arena, offsets->stored.size, self->err);
    if (!rebased) return false;
    nock_rebase_offsets(rebased, width, offsets->data, width, offsets->stored.size / width, -first);
    offsets->data = rebased;
    return true;
}

/* Adds a node's own buffers. If it has offsets, `*values` becomes the part of its data or child
 * that they cover. */
static bool add_buffers(fetcher *self, const nock_type *type, nock_extent slots,
                        nock_extent *values) {
    const nock_decoding *decoding = self->decoding;
    const nock_layout_info *layout = &nock_layouts[type->layout];
    if (decoding->message.version == NOCK_V4 && nock_has_v4_bitmap(type) &&
        !add_buffer(self, WHOLE, false))
        return false;
    for (int i = layout->first; i < layout->end; i++) {
        /* Data that is lent costs nothing to have whole, so its offsets can stay as they are. */
        bool rebases = slots.count >= 0 && layout->roles[i] == NOCK_ROLE_OFFSETS &&
                       !(decoding->lender && type->layout == NOCK_LAYOUT_BYTES);
        nock_extent part = layout->roles[i] == NOCK_ROLE_DATA ? *values : bytes_of(type, i, slots);
        nock_supplied_buffer *buffer = add_buffer(self, part, rebases);
        if (!buffer) return false;
        if (!rebases || !buffer->data) continue;
        *values = values_covered(type, buffer, slots.count);
        if (!rebase(self, buffer, type->width, values->start)) return false;
    }
    if (type->layout != NOCK_LAYOUT_VIEW) return true;
    for (int64_t left = nock_decoding_variadic(decoding, self->view++); left; left--)
        if (!add_buffer(self, WHOLE, false)) return false;
    return true;
}

/* Adds `slots` of the next node, and the slots of its descendants that those cover. */
static bool add_node(fetcher *self, const nock_type *type, nock_extent slots) {
    const nock_message *message = &self->decoding->message;
    int64_t length = nock_load_int64(message->flat.data + message->nodes.at, 2 * self->node++);
    if (slots.count >= 0 && !nock_within(slots.start, slots.count, length))
        return nock_fail(self->err, NOCK_INVALID,
                         "a field node has length %lld, too short for %lld slots from slot %lld",
                         (long long)length, (long long)slots.count, (long long)slots.start);
    nock_extent below = WHOLE;
    if (slots.count >= 0 && nock_layouts[type->layout].slices_children) {
        int64_t scale = nock_child_scale(type);
        below = (nock_extent){nock_product(slots.start, scale), nock_product(slots.count, scale)};
    }
    if (!nock_vector_append(&self->slots, &slots, sizeof slots, self->err) ||
        !add_buffers(self, type, slots, &below))
        return false;
    for (int64_t i = 0; i < type->field_count; i++)
        if (!add_node(self, type->fields[i].type, below)) return false;
    return true;
}

/* Views may have many large data buffers, so those of a large batch are read in parallel. */
static bool read_buffers(fetcher *self, const nock_type *type) {
    int64_t count = NOCK_ITEM_COUNT(nock_supplied_buffer, self->unread);
    if (type->view_count && self->decoding->is_split)
        nock_parallel_for(&self->decoding->decoder->task_group, count, fill_task, self, self->err);
    else
        for (int64_t i = 0; i < count && !self->err->code; i++) fill_task(self, i, self->err);
    return !self->err->code;
}

static void fetch_and_load(fetcher *self, int64_t column, nock_extent rows) {
    const nock_decoding *decoding = self->decoding;
    const nock_plan *plan = decoding->plan;
    const nock_field *field = &plan->schema->type->fields[column];
    self->node = plan->columns[column].first.nodes;
    self->buffer = nock_decoding_buffers(decoding, column).start;
    self->view = plan->columns[column].first.views;
    self->slots.size = self->buffers.size = self->unread.size = 0;
    if (add_node(self, field->type, rows) && read_buffers(self, field->type)) {
        nock_supplied_column supplied = {NOCK_ITEMS(nock_supplied_buffer, self->buffers),
                                         NOCK_ITEMS(nock_extent, self->slots)};
        nock_load_columns(decoding, (nock_extent){column, 1}, &supplied, self->arena, self->err);
    } else if (!plan->is_dictionary) {
        nock_error_locate(self->err, &(nock_path){NULL, field}, -1);
    }
    nock_arena_drop(self->staging);
    self->staging = NULL;
}

/* If the wanted rows are invalid, the whole column is loaded, so that the error counts rows and
 * bytes as the message does. */
static void fetch_wanted_rows(fetcher *self, int64_t column) {
    nock_extent keep = self->decoding->keep;
    if (nock_fetch_skips_rows(self->decoding)) {
        fetch_and_load(self, column, (nock_extent){keep.start & -8, keep.count + (keep.start & 7)});
        if (self->err->code != NOCK_INVALID) return;
        nock_error_clear(self->err);
    }
    fetch_and_load(self, column, WHOLE);
}

void nock_fetch_task(nock_decoding *decoding, const nock_input *input, int64_t task,
                     nock_error *err) {
    nock_column_task work = nock_decoding_begin_task(decoding, task, err);
    fetcher self = {.decoding = decoding, .input = input, .arena = work.arena, .err = err};
    for (int64_t i = 0; i < work.columns.count && !err->code; i++)
        fetch_wanted_rows(&self, work.columns.start + i);
    nock_vector_free(&self.slots);
    nock_vector_free(&self.buffers);
    nock_vector_free(&self.unread);
    nock_decoding_end_task(decoding, work, err);
}
