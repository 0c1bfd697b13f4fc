#include "stream/chain.h"

#include "type/align.h"
#include "type/join.h"

#include <stdlib.h>

/* The columns of the inputs so far and of `schema`, lent. */
static const nock_type *common_columns(nock_joining *joining, const nock_schema *schema,
                                       nock_error *err) {
    nock_common *common = &joining->common;
    const nock_type *so_far = joining->schema->type;
    if (!common->type && (so_far == schema->type || nock_type_equal(so_far, schema->type)))
        return so_far;
    if (!common->type) nock_common_add(common, so_far, false, err);
    nock_common_add(common, schema->type, joining->options.unify, err);
    return common->type;
}

bool nock_joining_add(nock_joining *joining, const nock_schema *schema, nock_error *err) {
    nock_schema *kept = nock_schema_drop_metadata(schema, joining->options.drop_metadata, err);
    if (!kept) return false;
    if (!joining->schema) {
        joining->schema = kept;
        return true;
    }
    nock_aligned both = nock_align(joining->schema, kept, common_columns(joining, kept, err), err);
    nock_schema *joined = NULL;
    if (both.first && !joining->options.lazy)
        joined = nock_schema_join(both.first, both.second, &joining->left_out, err);
    else if (both.first && nock_schema_check_meaning(both.first, both.second, err))
        joined = nock_schema_retain(both.first);
    nock_aligned_free(both);
    nock_schema_release(kept);
    if (!joined) return false;
    nock_schema_release(joining->schema);
    joining->schema = joined;
    return true;
}

static void check_entries(const nock_schema *promised, const nock_schema *schema, bool is_joined,
                          nock_error *err) {
    /* This refuses a named index range that does not fit, and says why. */
    if (!is_joined) nock_schema_release(nock_schema_for_append(promised, schema, err));
    bool *is_untrue = nock_schema_find_untrue(promised, schema, err);
    for (int64_t i = 0; is_untrue && i < promised->metadata.count && !err->code; i++) {
        nock_bytes key = promised->metadata.pairs[i].key;
        /* The promised index range already holds that of an input that was joined. */
        if (is_untrue[i] && !(is_joined && nock_bytes_equal(key, nock_string("pandas"))))
            nock_fail(
                err, NOCK_METADATA_DIFFERS,
                "the metadata under the key %.100s differs, and it is too late to leave it out",
                key.data);
    }
    nock_free(is_untrue);
}

bool nock_joining_check(const nock_joining *joining, const nock_schema *schema, bool is_joined,
                        nock_error *err) {
    nock_schema *kept = nock_schema_drop_metadata(schema, joining->options.drop_metadata, err);
    const nock_schema *promised = joining->schema;
    nock_aligned both = {0};
    if (kept && nock_columns_check_fit(promised->type, kept->type, joining->options.unify, err))
        both = nock_align_to(promised, kept, err);
    if (both.second && nock_schema_check_meaning(promised, both.second, err) &&
        !joining->options.lazy)
        check_entries(promised, both.second, is_joined, err);
    nock_aligned_free(both);
    nock_schema_release(kept);
    return !err->code;
}

static int by_text(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void nock_joining_report(const nock_joining *joining) {
    if (!joining->options.left_out || joining->options.lazy) return;
    nock_vector keys = {0};
    nock_error err = {0};
    const char *text = (const char *)joining->left_out.data;
    for (int64_t at = 0; at < joining->left_out.size; at += (int64_t)strlen(text + at) + 1)
        nock_vector_append(&keys, &(const char *){text + at}, sizeof text, &err);
    const char **sorted = NOCK_ITEMS(const char *, keys);
    int64_t count = NOCK_ITEM_COUNT(const char *, keys);
    if (count) qsort((void *)sorted, (size_t)count, sizeof *sorted, by_text);
    for (int64_t i = 0; i < count; i++)
        if (!i || strcmp(sorted[i - 1], sorted[i]) != 0)
            joining->options.left_out(joining->options.context, sorted[i]);
    nock_vector_free(&keys);
}

void nock_joining_free(nock_joining *joining) {
    nock_schema_release(joining->schema);
    nock_common_free(&joining->common);
    nock_vector_free(&joining->left_out);
}

/* Takes over the batch, and gives it the schema and the ordered dictionaries of the chain. */
static nock_batch *deliver(const nock_chain *chain, nock_batch *batch, nock_error *err) {
    const nock_schema *schema = chain->output->schema;
    bool reorders = nock_survey_has_order(chain->survey);
    if (batch->schema == schema && !reorders) return batch;
    nock_array *rows = reorders ? nock_survey_reorder(chain->survey, &batch->rows, err)
                                : nock_array_retain(&batch->rows);
    nock_batch *result = rows ? nock_batch_derive(batch, schema, rows->children, err) : NULL;
    nock_array_release(rows);
    nock_batch_release(batch);
    return result;
}

nock_stream *nock_chain_fit(const nock_chain *chain, nock_stream *input, nock_error *err) {
    if (!input || nock_schema_equal(input->schema, chain->output->schema)) return input;
    input = nock_stream_cast(input, chain->output->schema, &chain->cast, err);
    if (!input && chain->name) nock_error_prefix(err, "%s", chain->name);
    return input;
}

static nock_batch *next(void *context, nock_error *err) {
    nock_chain *chain = context;
    while (chain->current || (chain->current = chain->advance(chain, err))) {
        const nock_stream *input = chain->current;
        chain->supply.position = input->supply ? input->supply->position : NULL;
        chain->supply.is_live = input->supply && input->supply->is_live;
        nock_batch *batch = nock_stream_next(chain->current, err);
        if (batch && chain->keeps_metadata &&
            !nock_stream_check_metadata(input, chain->output->schema, err)) {
            nock_batch_release(batch);
            return NULL;
        }
        if (batch) {
            chain->output->origin = input->origin;
            chain->output->origin.name = chain->name;
            chain->rows = nock_sum(chain->rows, batch->rows.length);
            return deliver(chain, batch, err);
        }
        chain->supply.position = NULL;
        chain->current = NULL;
        if (err->code) break;
    }
    return NULL;
}

static void release(void *context) { ((nock_chain *)context)->release(context); }

nock_stream *nock_chain_start(nock_chain *chain, const nock_schema *schema, nock_error *err) {
    nock_stream *output = nock_stream_create(schema, next, release, chain, err);
    if (!output) return NULL;
    chain->supply.is_lazy = !chain->keeps_metadata;
    output->supply = &chain->supply;
    return chain->output = output;
}

typedef struct stream_list {
    nock_chain chain;
    int64_t next, count;
    nock_stream *streams[];
} stream_list;

static nock_stream *next_in_list(nock_chain *chain, nock_error *err) {
    stream_list *list = (stream_list *)chain;
    if (list->next == list->count) return NULL;
    chain->supply.input = list->next;
    nock_stream **stream = &list->streams[list->next++];
    chain->name = NULL; /* a cast that fails releases the stream, and its name with it */
    if ((*stream = nock_chain_fit(chain, *stream, err))) chain->name = (*stream)->origin.name;
    return *stream;
}

static void release_list(nock_chain *chain) {
    stream_list *list = (stream_list *)chain;
    for (int64_t i = 0; i < list->count; i++) nock_stream_release(list->streams[i]);
    nock_free(list);
}

nock_stream *nock_stream_chain(nock_stream *const *streams, int64_t count,
                               const nock_chain_options *options, nock_error *err) {
    if (count < 1 || !streams) nock_fail(err, NOCK_MISUSE, "there are no streams to chain");
    nock_joining joining = {.options = options ? *options : (nock_chain_options){0}};
    for (int64_t i = 0; streams && i < count && !err->code; i++)
        if (!streams[i])
            nock_fail(err, NOCK_MISUSE, "stream %lld is missing", (long long)i);
        else if (!nock_joining_add(&joining, streams[i]->schema, err))
            nock_error_prefix(err, "stream %lld does not fit those before it", (long long)i);
    stream_list *list =
        nock_alloc_zeroed(1, nock_sum(sizeof *list, nock_product(count, sizeof(void *))), err);
    for (int64_t i = 0; streams && i < count; i++)
        if (list)
            list->streams[list->count++] = streams[i];
        else
            nock_stream_release(streams[i]);
    nock_stream *output = NULL;
    if (list) {
        list->chain = (nock_chain){.advance = next_in_list,
                                   .release = release_list,
                                   .keeps_metadata = !joining.options.lazy,
                                   .cast.fill_missing = true};
        output = nock_chain_start(&list->chain, joining.schema, err);
    }
    if (output) nock_joining_report(&joining);
    nock_joining_free(&joining);
    return output;
}
