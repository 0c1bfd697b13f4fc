#include "type/outgrown.h"

#include "type/join.h"
#include "type/metadata.h"

struct nock_outgrown {
    const nock_schema *first;
    atomic_bool has_any;
    atomic_bool is_untrue[]; /* for each entry of `first` */
};

nock_outgrown *nock_outgrown_create(const nock_schema *first, nock_error *err) {
    if (!first->metadata.count) return NULL;
    int64_t flags = first->metadata.count * (int64_t)sizeof(atomic_bool);
    nock_outgrown *outgrown = nock_alloc_zeroed(1, nock_sum(sizeof *outgrown, flags), err);
    if (outgrown) outgrown->first = first;
    return outgrown;
}

bool nock_outgrown_note(nock_outgrown *outgrown, const nock_schema *later, nock_error *err) {
    bool *is_untrue = nock_schema_find_untrue(outgrown->first, later, err);
    for (int64_t i = 0; is_untrue && i < outgrown->first->metadata.count; i++) {
        if (!is_untrue[i]) continue;
        atomic_store(&outgrown->is_untrue[i], true);
        atomic_store(&outgrown->has_any, true);
    }
    nock_free(is_untrue);
    return !err->code;
}

bool nock_outgrown_check(const nock_outgrown *outgrown, const nock_schema *written,
                         nock_error *err) {
    if (!outgrown || !atomic_load(&outgrown->has_any)) return !err->code;
    nock_metadata stated = outgrown->first->metadata;
    nock_sorted_metadata sorted = nock_metadata_sort(written->metadata, err);
    for (int64_t i = 0; i < stated.count && !err->code; i++)
        if (atomic_load(&outgrown->is_untrue[i]) &&
            nock_metadata_with_key(sorted, stated.pairs[i].key).count)
            nock_fail(err, NOCK_METADATA_DIFFERS,
                      "the metadata key %.100s is not true of a stream or file that is glued "
                      "behind the first, and it is too late to leave it out",
                      stated.pairs[i].key.data);
    nock_free(sorted.pairs);
    return !err->code;
}
