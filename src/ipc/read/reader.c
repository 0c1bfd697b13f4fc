/* Opening an IPC input, and checking the schemas of its parts. */
#include "ipc/read/reader.h"

#include "type/join.h"

static void destroy(nock_owner *owner) {
    nock_ipc_reader *reader = (nock_ipc_reader *)owner;
    nock_dictionaries_free(&reader->history);
    nock_vector_free(&reader->index);
    nock_scanner_close(&reader->first);
    nock_free(reader->follow);
    nock_free((void *)reader->drop_metadata);
    nock_free(reader->head.outgrown);
    nock_plan_free(&reader->plan);
    nock_schema_release(reader->head.stored);
    nock_schema_release(reader->head.footer_metadata);
    nock_vector_free(&reader->decoder.ids.types);
    nock_codec_cache_clear(&reader->decoder.codecs);
    nock_input_close(&reader->input);
    nock_mutex_destroy(&reader->mutex);
    nock_free(reader);
}

static const char **copy_keys(const char *const *keys, nock_error *err) {
    int64_t count = 0, size = sizeof *keys;
    for (; keys[count]; count++) size += (int64_t)(sizeof *keys + strlen(keys[count]) + 1);
    const char **copy = nock_alloc_zeroed(1, size, err);
    if (!copy) return NULL;
    uint8_t *room = (uint8_t *)(copy + count + 1);
    for (int64_t i = 0; i < count; i++) copy[i] = nock_bytes_copy(nock_string(keys[i]), &room).data;
    return copy;
}

/* Takes over the input and the window on it, even if it fails. */
static nock_ipc_reader *adopt(nock_window *start, const nock_read_options *options,
                              nock_error *err) {
    nock_ipc_reader *reader = nock_alloc_zeroed(1, sizeof *reader, err);
    if (!reader) {
        nock_window_close(start);
        nock_input_close(start->input);
        return NULL;
    }
    nock_owner_init(&reader->head.owner, destroy);
    nock_mutex_init(&reader->mutex);
    nock_decoder *decoder = &reader->decoder;
    reader->input = *start->input;
    decoder->zero_copy = options->zero_copy;
    decoder->validation = options->validation;
    decoder->limits = nock_limits_resolve(&options->limits);
    decoder->task_group = nock_task_group_of(options->threads);
    reader->head.input = start->input = &reader->input;
    reader->head.task_group = &decoder->task_group;
    reader->first = (nock_scanner){.reader = reader, .window = *start};
    reader->ending = options->ending;
    if (options->drop_metadata) reader->drop_metadata = copy_keys(options->drop_metadata, err);
    if (options->follow && reader->input.may_change)
        reader->follow = nock_follower_create(&reader->input, options, err);
    return reader;
}

nock_ipc_reader *nock_ipc_reader_new(nock_source source, const nock_read_options *options,
                                     nock_error *err) {
    bool had_failed = err->code != NOCK_OK;
    nock_input input;
    nock_input_open(&input, source, err);
    nock_window start = nock_window_on(&input);
    nock_ipc_reader *reader = adopt(&start, options, err);
    if (!reader && !had_failed && source.name) nock_error_prefix(err, "%s", source.name);
    return reader;
}

static nock_schema *decode_schema(const nock_ipc_reader *reader, nock_flat flat,
                                  nock_flat_table table, bool *big_endian, nock_error *err) {
    nock_schema *whole = nock_schema_decode(flat, table, &reader->decoder.limits, big_endian, err);
    if (!whole || !reader->drop_metadata) return whole;
    nock_schema *kept = nock_schema_drop_metadata(whole, reader->drop_metadata, err);
    nock_schema_release(whole);
    return kept;
}

nock_schema *nock_ipc_reader_part_schema(const nock_ipc_reader *reader, nock_flat flat,
                                         nock_flat_table table, nock_error *err) {
    bool big_endian = false;
    return decode_schema(reader, flat, table, &big_endian, err);
}

bool nock_ipc_reader_meet_schema(nock_ipc_reader *reader, nock_flat flat, nock_flat_table table,
                                 nock_flat_vector metadata, nock_error *err) {
    nock_decoder *decoder = &reader->decoder;
    bool big_endian = false;
    nock_schema *schema = decode_schema(reader, flat, table, &big_endian, err);
    if (decoder->validation == NOCK_VALIDATE_STRICT) nock_schema_check_strict(flat, table, err);
    if (err->code) {
        nock_schema_release(schema);
        return false;
    }
    if (reader->head.stored) {
        if (nock_schema_expect(reader->head.stored, schema, err) &&
            (big_endian != decoder->big_endian ||
             !nock_dictionary_ids_match(reader->head.stored->type, schema->type)))
            nock_fail(err, NOCK_UNSUPPORTED, "it has another byte order, or other dictionary ids");
        if (!err->code) nock_schema_check_meaning(reader->head.stored, schema, err);
        nock_schema_release(schema);
        return !err->code;
    }
    nock_vector pairs = {0};
    nock_metadata outer = nock_pairs_decode(flat, metadata, &decoder->limits, &pairs, err);
    nock_schema *footer = outer.count ? nock_schema_make(NULL, outer, err) : NULL;
    nock_vector_free(&pairs);
    /* Recovery goes on after a failure here, so a schema that is refused must leave no trace. */
    if (!nock_dictionary_ids_collect(&decoder->ids, schema->type, err)) {
        nock_vector_free(&decoder->ids.types);
        decoder->ids = (nock_dictionary_ids){0};
        nock_schema_release(footer);
        nock_schema_release(schema);
        return false;
    }
    reader->head.stored = schema;
    reader->head.footer_metadata = footer;
    reader->head.outgrown = nock_outgrown_create(schema, err);
    decoder->big_endian = big_endian;
    return !err->code;
}

static nock_file_reader *read_start(nock_ipc_reader *reader, nock_error *err) {
    if (reader && !err->code && nock_scanner_start(reader, err)) {
        reader->head.is_seekable = reader->input.size >= 0 && !reader->follow;
        return &reader->head;
    }
    nock_ipc_reader_release(reader);
    return NULL;
}

nock_file_reader *nock_ipc_reader_open(nock_window *start, const nock_read_options *options,
                                       nock_error *err) {
    return read_start(adopt(start, options, err), err);
}

const nock_schema *nock_ipc_reader_select(nock_file_reader *file, const int64_t *columns,
                                          int64_t count, nock_error *err) {
    nock_plan *plan = &((nock_ipc_reader *)file)->plan;
    return nock_plan_init(plan, file->stored, columns, count, err) ? plan->schema : NULL;
}

nock_stream *nock_ipc_read(nock_source source, const nock_read_options *options, nock_error *err) {
    nock_ipc_reader *reader = nock_ipc_reader_new(source, options, err);
    if (reader) reader->verifies_all = true;
    nock_file_reader *file = read_start(reader, err);
    nock_stream *stream = file && nock_ipc_reader_select(file, NULL, 0, err)
                              ? nock_ipc_reader_scan(file, &(nock_row_range){0, INT64_MAX}, err)
                              : NULL;
    if (stream) {
        stream->own_supply = (nock_supply){.outgrown = file->outgrown};
        stream->supply = &stream->own_supply;
    }
    nock_owner_release((nock_owner *)file);
    return stream;
}
