/* Dictionaries and runs: decoding them, and converting a dictionary once for all its batches. */
#include "base/threads.h"
#include "build/dictionary.h"
#include "compare/equal.h"
#include "compute/cast/pass.h"
#include "os/mutex.h"

#include <inttypes.h>

struct nock_dictionary_cache {
    nock_owner owner;
    nock_mutex lock;
    nock_array *stored;
    nock_array *converted; /* NULL if an entry of `stored` does not fit */
    nock_merger *merger;   /* holds `converted` once that has grown */
};

static void empty_cache(nock_dictionary_cache *cache) {
    nock_array_release(cache->stored);
    nock_array_release(cache->converted);
    nock_merger_release(cache->merger);
    cache->stored = cache->converted = NULL;
    cache->merger = NULL;
}

static void destroy_cache(nock_owner *owner) {
    nock_dictionary_cache *cache = (nock_dictionary_cache *)owner;
    empty_cache(cache);
    nock_mutex_destroy(&cache->lock);
    nock_free(cache);
}

nock_dictionary_cache *nock_dictionary_cache_create(nock_arena *owner, nock_error *err) {
    nock_dictionary_cache *cache = nock_alloc_zeroed(1, sizeof *cache, err);
    if (!cache) return NULL;
    nock_owner_init(&cache->owner, destroy_cache);
    nock_mutex_init(&cache->lock);
    return nock_arena_adopt(owner, &cache->owner, err) ? cache : NULL;
}

/* Converts only the entries that follow those in the cache. */
static nock_array *grow(nock_pass *pass, nock_cast_input in) {
    nock_dictionary_cache *cache = in.step->cache;
    nock_error *err = pass->err;
    int64_t known = cache->stored->length;
    nock_array *added = nock_convert_child_apart(
        pass, in, 0, (nock_extent){known, in.array->dictionary->length - known});
    if (!added) return NULL;
    if (!cache->merger) {
        nock_type *type = nock_type_dictionary(NOCK_INT64, in.step->children[0].to, false, err);
        cache->merger = type ? nock_merger_create(type, err) : NULL;
        nock_type_release(type);
        if (cache->merger) nock_merger_extend(cache->merger, cache->converted, err);
    }
    bool grown = !err->code && nock_merger_extend(cache->merger, added, err);
    nock_array_release(added);
    /* Deltas that each fit may overflow together. The second pass converts only the used entries.
     */
    pass->bad_value |= err->code == NOCK_LIMIT;
    return grown ? nock_array_retain(nock_merger_values(cache->merger, err)) : NULL;
}

static nock_array *look_up(nock_pass *pass, nock_cast_input in) {
    nock_dictionary_cache *cache = in.step->cache;
    const nock_array *dictionary = in.array->dictionary, *known = cache->stored;
    if (known && !cache->converted) {
        if (nock_array_starts_with(dictionary, known)) {
            nock_fail(pass->err, NOCK_INVALID, "an entry of the dictionary cannot be converted");
            return nock_pass_reject_value(pass, in, 0);
        }
        known = NULL;
    }
    if (known == dictionary) return nock_array_retain(cache->converted);
    /* Threads and random access bring earlier states of a dictionary after later ones. */
    if (known && dictionary->length < known->length && nock_array_starts_with(known, dictionary))
        return nock_array_slice(cache->converted, 0, dictionary->length, pass->err);

    bool follows = known && known->length && dictionary->length >= known->length &&
                   nock_array_starts_with(dictionary, known);
    nock_array *converted;
    if (follows && dictionary->length == known->length) {
        converted = nock_array_retain(cache->converted);
    } else if (follows && !pass->budget->zero_copy && !in.step->children[0].to->values) {
        converted = grow(pass, in);
    } else {
        empty_cache(cache);
        converted = nock_convert_child_apart(pass, in, 0, (nock_extent){0, dictionary->length});
    }
    if (!converted) {
        empty_cache(cache);
        if (pass->bad_value) cache->stored = nock_array_retain(dictionary);
        return NULL;
    }
    nock_array_release(cache->stored);
    nock_array_release(cache->converted);
    cache->stored = nock_array_retain(dictionary);
    cache->converted = nock_array_retain(converted);
    return converted;
}

/* A reference to the input's dictionary, converted. */
static nock_array *converted_dictionary(nock_pass *pass, nock_cast_input in) {
    const nock_array *dictionary = in.array->dictionary;
    if (in.step->children[0].unchanged) return nock_array_retain(dictionary);
    if (in.rows) return nock_convert_child_apart(pass, in, 0, (nock_extent){0, dictionary->length});
    nock_dictionary_cache *cache = in.step->cache;
    nock_fork_hold();
    nock_mutex_lock(&cache->lock);
    /* Freeing an imported array calls its producer, which must not happen while forks are held. */
    nock_array *outgoing[] = {nock_array_retain(cache->stored),
                              nock_array_retain(cache->converted)};
    nock_array *converted = look_up(pass, in);
    nock_mutex_unlock(&cache->lock);
    nock_fork_release();
    for (int i = 0; i < 2; i++) nock_array_release(outgoing[i]);
    return converted;
}

/* Valid indices are not negative, so on a little-endian processor copying their low bytes
 * changes their width. */
NOCK_INLINE void resize(uint8_t *restrict out, int out_width, const uint8_t *restrict indices,
                        int width, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        uint64_t index = 0;
        memcpy(&index, indices + i * width, (size_t)width);
        memcpy(out + i * out_width, &index, (size_t)out_width);
    }
}

NOCK_INLINE void resize_to(uint8_t *out, int out_width, const nock_array *array) {
    const uint8_t *indices = nock_slot(array, 0);
    switch (array->type->width) {
    case 1: resize(out, out_width, indices, 1, array->length); break;
    case 2: resize(out, out_width, indices, 2, array->length); break;
    case 4: resize(out, out_width, indices, 4, array->length); break;
    default: resize(out, out_width, indices, 8, array->length); break;
    }
}

static nock_array *new_indices(nock_pass *pass, nock_cast_input in) {
    const nock_array *array = in.array;
    int width = in.step->to->width;
    uint64_t most = nock_low_bits(8 * width - nock_id_is_signed(in.step->to->index_id));
    bool all_fit =
        array->dictionary->length == 0 || (uint64_t)array->dictionary->length - 1 <= most;
    if (all_fit && width == array->type->width) return nock_pass_keep(pass, in);

    nock_array *node = nock_pass_begin(pass, in);
    uint8_t *out = nock_pass_buffer(pass, in, node, 1);
    if (!out) return NULL;
    if (width == 4)
        resize_to(out, 4, array);
    else
        resize_to(out, width, array);
    for (int64_t i = 0; !all_fit && i < array->length; i++) {
        if (nock_unsigned_at(array, i) <= most) continue;
        memset(out + i * width, 0, (size_t)width);
        if (!nock_is_live(in, i)) continue;
        nock_fail(pass->err, NOCK_DICTIONARY_FULL,
                  "the dictionary index %" PRIu64 " does not fit in %s; choose a wider index type",
                  nock_unsigned_at(array, i), nock_type_id_name(in.step->to->index_id));
        return nock_pass_reject_value(pass, in, i);
    }
    return node;
}

const nock_array *nock_convert_indices(nock_pass *pass, nock_cast_input in) {
    nock_array *node = new_indices(pass, in);
    if (!node) return NULL;
    node->dictionary = nock_pass_adopt(pass, converted_dictionary(pass, in));
    return node->dictionary ? node : NULL;
}

/* Picks the rows' entries before converting them, so that a large dictionary with an entry that
 * does not fit costs a batch no more than its rows. */
static const nock_array *decode_then_convert(nock_pass *pass, nock_cast_input in) {
    const nock_step *values = &in.step->children[0];
    const nock_step picking = {in.step->from, values->from, .path = in.step->path};
    const nock_array *picked = nock_pass_decode(
        pass, (nock_cast_input){&picking, in.array, in.rows}, in.array->dictionary, 0);
    const nock_array *converted = nock_convert(pass, (nock_cast_input){values, picked, in.rows});
    nock_array *node = converted ? nock_node_copy(pass->arena, converted, pass->err) : NULL;
    if (node) node->type = in.step->to;
    return node;
}

const nock_array *nock_convert_encoded(nock_pass *pass, nock_cast_input in) {
    const nock_array *array = in.array;
    if (!nock_pass_spend(pass, in.step, 0)) return NULL;
    if (in.rows && array->type->values && array->dictionary->length > array->length)
        return decode_then_convert(pass, in);
    nock_extent runs = array->type->values ? (nock_extent){0, 0} : nock_runs_of(array);
    nock_array *values = array->type->values ? converted_dictionary(pass, in)
                                             : nock_convert_child_apart(pass, in, 0, runs);
    const nock_array *decoded = values ? nock_pass_decode(pass, in, values, runs.start) : NULL;
    nock_array_release(values);
    return decoded;
}
