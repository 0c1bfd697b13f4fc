/* The public casts of arrays, batches and streams. */
#include "compute/cast/column.h"
#include "stream/adapters.h"
#include "type/align.h"

static const nock_cast_options defaults;

static bool check_arguments(const void *input, const void *target, const char *names,
                            const nock_cast_options *options, nock_error *err) {
    if (!input || !target) return nock_fail(err, NOCK_MISUSE, "%s is missing", names);
    if (options->threads < 0) return nock_fail(err, NOCK_MISUSE, "the thread count is negative");
    return !err->code;
}

/* Metadata that the target has taken over from the source describes the source's types. */
static nock_converter *converter_to(const nock_schema *from, const nock_schema *to,
                                    const nock_cast_options *options, nock_error *err) {
    nock_schema *restated = nock_metadata_equal(from->metadata, to->metadata)
                                ? nock_schema_restate(to, from, err)
                                : nock_schema_retain(to);
    nock_converter *converter = nock_converter_for_cast(from, restated, options, err);
    nock_schema_release(restated);
    return converter;
}

nock_array *nock_array_cast(const nock_array *array, const nock_type *type,
                            const nock_cast_options *options, nock_error *err) {
    if (!options) options = &defaults;
    if (!check_arguments(array, type, "the array or the type", options, err)) return NULL;
    nock_arena *arena = nock_arena_new(1024, err);
    nock_budget budget = {options->zero_copy,
                          .limit = nock_limits_resolve(&options->limits).batch_bytes};
    nock_step step;
    nock_array *result = NULL;
    if (nock_plan_array(&step, array->type, type, nock_cast_rules_of(options), arena, err))
        result = nock_cast_column(&step, array, 0, &budget, err);
    nock_arena_drop(arena);
    return result;
}

nock_batch *nock_batch_cast(const nock_batch *batch, const nock_schema *schema,
                            const nock_cast_options *options, nock_error *err) {
    if (!options) options = &defaults;
    if (!check_arguments(batch, schema, "the batch or the schema", options, err)) return NULL;
    nock_converter *converter = converter_to(batch->schema, schema, options, err);
    nock_task_group threads = nock_task_group_of(options->threads);
    nock_batch *result =
        converter ? nock_converter_apply(converter, batch, 0, &threads, err) : NULL;
    nock_converter_release(converter);
    return result;
}

nock_stream *nock_stream_cast(nock_stream *stream, const nock_schema *schema,
                              const nock_cast_options *options, nock_error *err) {
    if (!options) options = &defaults;
    if (!check_arguments(stream, schema, "the stream or the schema", options, err)) {
        nock_stream_release(stream);
        return NULL;
    }
    nock_converter *converter = converter_to(stream->schema, schema, options, err);
    stream = nock_stream_through(stream, converter, options->threads, err);
    nock_converter_release(converter);
    return stream;
}
