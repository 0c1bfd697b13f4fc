#include "ipc/repair/interim_footer.h"

enum { BLOCK = sizeof(nock_block), LEAST_SPARE_BLOCKS = 64 };

/* The footer lists either a dictionary's own messages or, if `copy` has values, that copy. */
typedef struct nock_listed_dictionary {
    nock_vector blocks;
    nock_dictionary_copy copy;
} listed_dictionary;

static int64_t dictionary_count(const nock_interim_footer *self) {
    return self->dictionaries ? self->writer->dictionaries.ids.count : 0;
}

/* Adds the blocks that `all` has beyond `known` to that, and returns them. */
static nock_bytes catch_up(nock_vector *known, const nock_vector *all, nock_error *err) {
    if (all->size <= known->size) return (nock_bytes){0};
    nock_bytes added = {(const char *)all->data + known->size, all->size - known->size};
    nock_vector_append(known, added.data, added.size, err);
    return added;
}

/* Returns whether dictionary `i` needs a copy, and that has other values than before. */
static bool take_values(nock_interim_footer *self, int64_t i, nock_error *err) {
    nock_sent_dictionary *slot = self->writer->dictionaries.inner_first[i];
    nock_dictionary_copy *copy = &self->dictionaries[i].copy;
    if (!slot->needs_copy || (copy->values && copy->values->length == slot->sent->length))
        return false;
    nock_array_release(copy->values);
    copy->id = slot->type->dictionary_id;
    copy->values = nock_sent_whole(&self->writer->dictionaries, slot, err);
    return copy->values != NULL;
}

static nock_bytes take_blocks(nock_interim_footer *self, int64_t i, nock_error *err) {
    const nock_sent_dictionary *slot = self->writer->dictionaries.inner_first[i];
    if (slot->needs_copy) return (nock_bytes){0};
    return catch_up(&self->dictionaries[i].blocks, &slot->blocks, err);
}

bool nock_interim_footer_init(nock_interim_footer *self, nock_ipc_writer *writer, bool has_slack,
                              nock_error *err) {
    *self = (nock_interim_footer){.writer = writer, .has_slack = has_slack};
    self->encoder.byte_limit = writer->sender.encoder.byte_limit;
    self->dictionaries =
        nock_alloc_zeroed(writer->dictionaries.ids.count, sizeof(listed_dictionary), err);
    for (int64_t i = 0; i < dictionary_count(self); i++) {
        take_values(self, i, err);
        take_blocks(self, i, err);
    }
    catch_up(&self->batches, &writer->batch_blocks, err);
    return !err->code;
}

void nock_interim_footer_free(nock_interim_footer *self) {
    for (int64_t i = 0; i < dictionary_count(self); i++) {
        nock_vector_free(&self->dictionaries[i].blocks);
        nock_dictionary_copy_free(&self->dictionaries[i].copy);
    }
    nock_free(self->dictionaries);
    nock_vector_free(&self->batches);
}

/* Pads the blocks with the zeros of their slack. */
static nock_block_list add_slack(nock_vector *blocks, bool has_slack, nock_error *err) {
    int64_t count = blocks->size / BLOCK, spare = has_slack ? count + LEAST_SPARE_BLOCKS : 0;
    void *slack = spare && !err->code ? nock_vector_extend(blocks, spare * BLOCK, err) : NULL;
    if (slack) memset(slack, 0, (size_t)(spare * BLOCK));
    return (nock_block_list){0, count, count + spare};
}

/* Adds the copies, the footer and its trailer to `out`. All offsets of the result and of `self`
 * count from the start of `out`, until locate() is called. */
static nock_tail encode(nock_interim_footer *self, nock_vector *out, nock_error *err) {
    nock_tail tail = {.start = out->size};
    nock_vector blocks = {0};
    for (int64_t i = 0; i < dictionary_count(self); i++) {
        listed_dictionary *each = &self->dictionaries[i];
        if (!each->copy.values)
            nock_vector_append(&blocks, each->blocks.data, each->blocks.size, err);
        else if (nock_dictionary_copy_encode(&each->copy, self->has_slack, &self->encoder, out,
                                             err))
            nock_vector_append(&blocks, &each->copy.block, BLOCK, err);
    }
    self->dictionary_list = add_slack(&blocks, self->has_slack && dictionary_count(self), err);
    self->batch_list = add_slack(&self->batches, self->has_slack, err);
    tail.footer = out->size;
    nock_footer_encode(out, self->writer->head.schema,
                       nock_schema_metadata(self->writer->footer_metadata), &blocks, &self->batches,
                       err);
    self->batches.size = self->batch_list.count * BLOCK;
    nock_vector_free(&blocks);
    if (err->code) return tail;
    tail.footer_size = out->size - NOCK_TRAILER_SIZE - tail.footer;
    nock_footer footer = {.flat = {out->data + tail.footer, tail.footer_size, false}};
    if (!nock_footer_parse(&footer, err)) return tail;
    self->dictionary_list.offset = tail.footer + footer.dictionaries.at;
    self->batch_list.offset = tail.footer + footer.batches.at;
    nock_store_int32(out->data + self->dictionary_list.offset - 4, 0,
                     (int32_t)self->dictionary_list.count);
    nock_store_int32(out->data + self->batch_list.offset - 4, 0, (int32_t)self->batch_list.count);
    return tail;
}

/* Corrects the offsets, in `self` and in the encoded bytes, for those to start at `offset`. */
static void locate(nock_interim_footer *self, nock_vector *encoded, int64_t offset) {
    uint8_t *entry = encoded->data + self->dictionary_list.offset;
    for (int64_t i = 0; i < dictionary_count(self); i++) {
        listed_dictionary *each = &self->dictionaries[i];
        if (each->copy.values) nock_store_int64(entry, 0, each->copy.block.offset += offset);
        entry += each->copy.values ? BLOCK : each->blocks.size;
    }
    self->dictionary_list.offset += offset;
    self->batch_list.offset += offset;
}

bool nock_interim_footer_move(nock_interim_footer *self, nock_room *room, int64_t need,
                              nock_error *err) {
    nock_vector bytes = {0};
    nock_tail tail = encode(self, &bytes, err);
    bytes.size = tail.footer + tail.footer_size;
    tail.start = nock_room_plan(room, need, bytes.size, err);
    if (!err->code) {
        tail.footer += tail.start;
        locate(self, &bytes, tail.start);
        nock_room_move(room, tail, &bytes, err);
    }
    nock_vector_free(&bytes);
    return !err->code;
}

bool nock_interim_footer_conclude(nock_interim_footer *self, int64_t offset, nock_vector *out,
                                  nock_error *err) {
    self->has_slack = false;
    encode(self, out, err);
    if (!err->code) locate(self, out, offset);
    return !err->code;
}

/* Returns false if the blocks do not fit. */
static bool extend_list(nock_block_list *list, nock_bytes blocks, nock_room *room,
                        nock_error *err) {
    int64_t added = blocks.size / BLOCK;
    if (!added) return true;
    if (added > list->capacity - list->count) return false;
    nock_room_write_at(room, blocks.data, blocks.size, list->offset + list->count * BLOCK, err);
    int32_t count = (int32_t)(list->count += added);
    return nock_room_write_at(room, &count, sizeof count, list->offset - 4, err);
}

/* The dictionaries come first, since a longer dictionary suits the earlier batches too. */
bool nock_interim_footer_commit(nock_interim_footer *self, nock_room *room, nock_error *err) {
    bool fits = true;
    for (int64_t i = 0; i < dictionary_count(self); i++) {
        if (take_values(self, i, err) && fits)
            fits =
                nock_dictionary_copy_grow(&self->dictionaries[i].copy, &self->encoder, room, err);
        nock_bytes blocks = take_blocks(self, i, err);
        fits = fits && extend_list(&self->dictionary_list, blocks, room, err);
    }
    nock_bytes blocks = catch_up(&self->batches, &self->writer->batch_blocks, err);
    fits = fits && extend_list(&self->batch_list, blocks, room, err);
    return !err->code && (fits || nock_interim_footer_move(self, room, room->position + 8, err));
}
