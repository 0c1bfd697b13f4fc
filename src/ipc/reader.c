/* Opening an input, and settling what is read from it. */
#include "ipc/reader.h"

#include "ipc/reading_types.h"

#include <nock/format.h>

static void destroy(nock_owner *owner) {
    nock_reader *reader = (nock_reader *)owner;
    nock_dictionaries_free(&reader->history);
    nock_vector_free(&reader->index);
    nock_scanner_close(&reader->first);
    nock_converter_release(reader->converter);
    nock_plan_free(&reader->plan);
    nock_schema_release(reader->schema);
    nock_schema_release(reader->stored);
    nock_schema_release(reader->footer_metadata);
    nock_vector_free(&reader->decoder.ids.types);
    nock_codec_shelf_clear(&reader->decoder.codecs);
    nock_window_close(&reader->decoder.tail);
    nock_input_close(&reader->decoder.input);
    pthread_mutex_destroy(&reader->mutex);
    nock_free(reader);
}

void nock_reader_release(nock_reader *reader) { nock_owner_release((nock_owner *)reader); }

static nock_reader *unless_failed(nock_reader *reader, nock_error *err) {
    if (!err->code) return reader;
    nock_input_blame(&reader->decoder.input, err);
    nock_reader_release(reader);
    return NULL;
}

nock_reader *nock_reader_new(nock_source source, const nock_read_options *options,
                             nock_error *err) {
    if (options->threads < 0) nock_fail(err, NOCK_MISUSE, "the thread count is negative");
    nock_reader *reader = nock_alloc_zeroed(1, sizeof *reader, err);
    if (!reader) {
        if (source.release) source.release(source.context);
        return NULL;
    }
    nock_owner_init(&reader->owner, destroy);
    pthread_mutex_init(&reader->mutex, NULL);
    nock_decoder *decoder = &reader->decoder;
    decoder->zero_copy = options->zero_copy;
    decoder->validation = options->validation;
    decoder->limits = nock_limits_resolve(&options->limits);
    decoder->crew.threads = nock_thread_count(options->threads);
    reader->rows = options->rows ? *options->rows : (nock_row_range){0, INT64_MAX};
    reader->ending = options->ending;
    if (options->follow && source.kind == NOCK_IO_MAPPED) source.kind = NOCK_IO_PATH;
    if (nock_input_open(&decoder->input, source, err) && decoder->input.fd >= 0 &&
        decoder->input.size >= 0) {
        reader->follow = options->follow;
        reader->follow_context = options->follow_context;
    }
    return unless_failed(reader, err);
}

bool nock_reader_meet_schema(nock_reader *reader, nock_flat flat, nock_flat_table table,
                             nock_flat_vector metadata, nock_error *err) {
    nock_decoder *decoder = &reader->decoder;
    bool big_endian = false;
    nock_schema *schema = nock_schema_decode(flat, table, &decoder->limits, &big_endian, err);
    if (!schema) return false;
    if (reader->stored) {
        if (nock_schema_expect(reader->stored, schema, err) &&
            (big_endian != decoder->big_endian ||
             !nock_dictionary_ids_match(reader->stored->type, schema->type)))
            nock_fail(err, NOCK_UNSUPPORTED,
                      "it has another byte order, or numbers its dictionaries otherwise");
        nock_schema_release(schema);
        return !err->code;
    }
    nock_vector pairs = {0};
    nock_metadata outer = nock_pairs_decode(flat, metadata, &decoder->limits, &pairs, err);
    if (outer.count) reader->footer_metadata = nock_schema_make(NULL, outer, err);
    nock_vector_free(&pairs);
    reader->stored = schema;
    decoder->big_endian = big_endian;
    return nock_dictionary_ids_collect(&decoder->ids, schema->type, err);
}

static bool plan_by_names(nock_reader *reader, const char *const *names, int64_t count,
                          nock_error *err) {
    int64_t *indices = nock_alloc(count * (int64_t)sizeof *indices, err);
    if (indices && nock_schema_find_all(reader->stored, names, count, indices, err))
        nock_plan_init(&reader->plan, reader->stored, indices, count, err);
    nock_free(indices);
    return !err->code;
}

static bool plan_by_format(nock_reader *reader, const nock_format *format, nock_error *err) {
    const nock_schema *wanted = nock_format_stored_schema(format);
    int64_t count = nock_schema_field_count(wanted);
    const char **names = nock_alloc(count * (int64_t)sizeof(void *), err);
    /* The same names in the same order need no search, and so may repeat. */
    bool same = count == reader->stored->type->field_count;
    for (int64_t i = 0; names && i < count; i++) {
        const nock_field *field = nock_schema_field(wanted, i);
        names[i] = field->name;
        same = same && nock_bytes_equal(nock_field_name(field),
                                        nock_field_name(&reader->stored->type->fields[i]));
    }
    if (names && same)
        nock_plan_init(&reader->plan, reader->stored, NULL, 0, err);
    else if (names)
        plan_by_names(reader, names, count, err);
    nock_free((void *)names);
    return !err->code;
}

bool nock_reader_choose(nock_reader *reader, const nock_read_options *options, nock_error *err) {
    int64_t count = 0;
    while (options->columns && options->columns[count]) count++;
    if (!(options->columns  ? plan_by_names(reader, options->columns, count, err)
          : options->format ? plan_by_format(reader, options->format, err)
                            : nock_plan_init(&reader->plan, reader->stored, NULL, 0, err)))
        return false;
    const nock_schema *chosen = reader->plan.schema;
    reader->schema = nock_reading_schema(reader, chosen, options, err);
    if (reader->schema && reader->schema != chosen)
        reader->converter = nock_converter_create(chosen, reader->schema, options->zero_copy,
                                                  reader->decoder.limits.batch_bytes, err);
    return !err->code;
}

nock_reader *nock_reader_open(nock_source source, const nock_read_options *options,
                              nock_error *err) {
    static const nock_read_options defaults;
    if (!options) options = &defaults;
    nock_reader *reader = nock_reader_new(source, options, err);
    if (!reader) return NULL;
    if (nock_scanner_start(reader, err)) {
        reader->is_seekable = reader->decoder.input.size >= 0;
        if (reader->first.in_file) reader->follow = NULL;
        nock_reader_choose(reader, options, err);
    }
    return unless_failed(reader, err);
}

nock_batch *nock_reader_convert(nock_reader *reader, nock_batch *batch, int64_t first_row,
                                nock_error *err) {
    if (!batch || !reader->converter) return batch;
    nock_batch *converted =
        nock_converter_apply(reader->converter, batch, first_row, &reader->decoder.crew, err);
    nock_batch_release(batch);
    return converted;
}

bool nock_reader_ready(const nock_reader *reader, nock_error *err) {
    return reader ? !err->code : nock_fail(err, NOCK_MISUSE, "the reader is missing");
}

const nock_schema *nock_reader_schema(const nock_reader *reader) {
    return reader ? reader->schema : NULL;
}

const nock_schema *nock_reader_stored_schema(const nock_reader *reader) {
    return reader ? reader->stored : NULL;
}

nock_metadata nock_reader_footer_metadata(const nock_reader *reader) {
    return nock_schema_metadata(reader ? reader->footer_metadata : NULL);
}

bool nock_reader_is_seekable(const nock_reader *reader) { return reader && reader->is_seekable; }

int64_t nock_reader_position(const nock_reader *reader) { return reader ? reader->position : 0; }

nock_stream *nock_read(nock_source source, const nock_read_options *options, nock_error *err) {
    nock_reader *reader = nock_reader_open(source, options, err);
    nock_stream *stream = nock_reader_stream(reader, NULL, err);
    nock_reader_release(reader);
    return stream;
}

nock_stream *nock_open(const char *path, const nock_read_options *options, nock_error *err) {
    return nock_read(nock_source_path(path), options, err);
}

nock_stream *nock_map(const char *path, const nock_read_options *options, nock_error *err) {
    return nock_read(nock_source_mapped(path), options, err);
}
