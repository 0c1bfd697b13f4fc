#include "parquet/read/dictionary.h"

#include "build/intern.h"
#include "build/merge.h"

static const nock_array *stored_entries(nock_parquet_dictionary *self,
                                        const nock_parquet_decoder *decoder, nock_error *err) {
    if (self->stored) return self->stored;
    nock_arena *arena = nock_arena_new(nock_arena_room(1, 3), err);
    if (arena && nock_arena_hold(arena, &decoder->dictionary.type->owner, err))
        self->stored = nock_parquet_values_share(&decoder->dictionary, arena, err);
    if (!self->stored) nock_arena_drop(arena);
    return self->stored;
}

static bool intern(nock_parquet_dictionary *self, const nock_parquet_decoder *decoder,
                   uint32_t *indices, nock_error *err) {
    const nock_parquet_values *block = &self->block;
    if (!self->added) {
        const nock_array *stored = stored_entries(self, decoder, err);
        self->added = nock_builder_create(decoder->leaf->plain, err);
        if (!self->added || !nock_builder_merge(self->added, stored, err)) return false;
    }
    nock_array values = {.type = block->type};
    values.buffers[1].data = block->slots.data;
    values.buffers[2].data = block->data.data;
    for (int64_t i = 0; i < block->length; i++)
        if (!nock_put_value(self->added, nock_bytes_at(&values, i), err)) return false;
    memcpy(indices, nock_slot(nock_builder_peek(self->added), 0), (size_t)block->length * 4);
    nock_builder_rewind(self->added, 0);
    int64_t bytes = nock_merger_added(self->added->dictionary.merger) - self->added_bytes;
    if (!nock_parquet_spend(decoder->exact.budget, bytes, err)) return false;
    self->added_bytes += bytes;
    return true;
}

bool nock_parquet_dictionary_read(nock_parquet_dictionary *dictionary,
                                  nock_parquet_decoder *decoder, int64_t count, bool are_kept,
                                  uint32_t *indices, nock_error *err) {
    if (nock_parquet_decoder_has_indices(decoder))
        return nock_parquet_decoder_read_indices(decoder, count, indices, err);
    nock_parquet_values *block = &dictionary->block;

    block->type = decoder->dictionary.type;
    nock_parquet_values_clear(block);
    uint8_t *out = nock_parquet_values_begin(block, count, count, &decoder->exact, err);
    if (!out || !nock_parquet_decoder_read(decoder, count, block, out, &decoder->exact, err))
        return false;
    nock_parquet_values_end(block, count, count, NULL);
    return !are_kept || intern(dictionary, decoder, indices, err);
}

nock_array *nock_parquet_dictionary_entries(nock_parquet_dictionary *dictionary,
                                            const nock_parquet_decoder *decoder, nock_error *err) {
    return nock_array_retain(dictionary->added
                                 ? nock_merger_values(dictionary->added->dictionary.merger, err)
                                 : stored_entries(dictionary, decoder, err));
}

void nock_parquet_dictionary_shrink(nock_parquet_dictionary *dictionary,
                                    nock_parquet_budget *budget) {
    nock_builder_release(dictionary->added);
    nock_parquet_refund(budget, dictionary->added_bytes);
    dictionary->added = NULL;
    dictionary->added_bytes = 0;
}

void nock_parquet_dictionary_reset(nock_parquet_dictionary *dictionary,
                                   nock_parquet_budget *budget) {
    nock_parquet_dictionary_shrink(dictionary, budget);
    nock_array_release(dictionary->stored);
    dictionary->stored = NULL;
    nock_parquet_values_free(&dictionary->block, budget);
}
