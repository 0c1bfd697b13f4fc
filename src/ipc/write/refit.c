#include "ipc/write/refit.h"

#include "build/survey.h"
#include "ipc/read/reader.h"
#include "os/descriptor.h"
#include "os/input_file.h"

#include <errno.h>
#include <nock/cast.h>

enum { COPY_BYTES = 256 << 10, PREFIX_BYTES = 8 };

bool nock_refit_may_help(const nock_ipc_writer *writer, const nock_error *err) {
    return (err->detail == NOCK_DICTIONARY_FULL || err->detail == NOCK_DICTIONARY_ORDER) &&
           writer->may_refit && writer->is_file && nock_survey_concerns(writer->head.schema->type);
}

void nock_refit_free(nock_ipc_writer *writer) {
    if (!writer->spool) return;
    int fd = nock_output_fd(writer->spool);
    nock_output_release(writer->spool);
    nock_input_file_close(fd);
    writer->spool = NULL;
}

static bool open_spool(nock_ipc_writer *writer, nock_error *err) {
    if (err->code) return false;
    int fd = nock_fd_scratch();
    if (fd < 0)
        return nock_fail_os(err, errno, "cannot make a temporary file in %s",
                            nock_scratch_folder());
    nock_sink sink = nock_sink_fd(fd);
    sink.name = "the temporary file for merging dictionaries";
    if (!(writer->spool = nock_output_open(sink, err))) nock_input_file_close(fd);
    return !err->code;
}

/* The prefix is made anew, since an append keeps that of its first message out of the file. */
static void copy_message(nock_output *to, nock_written from, nock_block block, uint8_t *buffer,
                         nock_error *err) {
    int32_t prefix[] = {-1, block.header_size - PREFIX_BYTES};
    nock_output_write(to, prefix, sizeof prefix, err);
    int64_t at = from.origin + block.offset + PREFIX_BYTES, size;
    for (int64_t end = from.origin + nock_block_end(block); at < end && !err->code; at += size) {
        size = nock_min(end - at, COPY_BYTES);
        errno = EIO; /* if too few bytes come, the file has become shorter */
        if (from.fd >= 0 && nock_fd_read_at(from.fd, buffer, size, at) != size)
            nock_fail_os(err, errno, "cannot read the output back");
        nock_output_write(to, from.fd >= 0 ? buffer : from.memory + at, size, err);
    }
}

/* Forgets all that was sent, to go on with another framing or schema. */
static void start_afresh(nock_ipc_writer *writer, const nock_schema *schema, bool is_file,
                         nock_error *err) {
    nock_sent_dictionaries old = writer->dictionaries;
    nock_schema *before = (nock_schema *)writer->head.schema;
    nock_sent_free(&old);
    writer->dictionaries = (nock_sent_dictionaries){.sender = old.sender,
                                                    .deltas = writer->wants_deltas || !is_file,
                                                    .prunes = old.prunes,
                                                    .byte_limit = old.byte_limit};
    writer->batch_blocks.size = 0;
    nock_ipc_writer_set_schema(writer, schema, is_file, err);
    nock_schema_release(before);
}

/* The entries of a file's dictionary never move, so the whole ones suit every batch so far. */
bool nock_refit_begin(nock_ipc_writer *writer, nock_written written, nock_output *home,
                      nock_error *err) {
    if (!open_spool(writer, err)) return false;
    writer->home = home;
    writer->sender.output = writer->spool;
    nock_vector opening = {0};
    nock_ipc_writer_opening(writer->head.schema, (nock_metadata){0}, false, &opening, err);
    nock_output_write(writer->spool, opening.data, opening.size, err);
    nock_vector_free(&opening);
    nock_sent_resend_all(&writer->dictionaries, err);
    uint8_t *buffer = nock_alloc(COPY_BYTES, err);
    for (int64_t i = 0; i < NOCK_ITEM_COUNT(nock_block, writer->batch_blocks) && !err->code; i++)
        copy_message(writer->spool, written, NOCK_ITEMS(nock_block, writer->batch_blocks)[i],
                     buffer, err);
    nock_free(buffer);
    if (err->code) return false;
    start_afresh(writer, writer->head.schema, false, err);
    writer->head.merges_dictionaries = true;
    return !err->code;
}

static nock_stream *read_spool(const nock_ipc_writer *writer, nock_error *err) {
    int fd = nock_output_fd(writer->spool);
    if (!err->code && !nock_fd_seek(fd, 0))
        nock_fail_os(err, errno, "cannot read a temporary file");
    if (err->code) return NULL;
    nock_read_options reading = {.limits = writer->limits, .threads = writer->threads};
    return nock_ipc_read(nock_source_fd(fd), &reading, err);
}

/* The schema to write, with the index types that the spool needs. It starts from the spool's own,
 * where an extension on a dictionary's values has become one on the dictionary. */
static nock_schema *survey_spool(const nock_ipc_writer *writer, nock_survey **survey,
                                 nock_error *err) {
    nock_stream *stream = read_spool(writer, err);
    if (!stream) return NULL;
    const nock_type *stored = stream->schema->type;
    *survey = nock_survey_create(stored, err);
    for (nock_batch *batch; (batch = nock_stream_next(stream, err)); nock_batch_release(batch))
        nock_survey_add(*survey, &batch->rows, err);
    nock_type *columns = *survey ? nock_survey_finish(*survey, stored, err) : NULL;
    nock_schema *fitted = nock_schema_make(columns, writer->head.schema->metadata, err);
    nock_schema *schema = fitted ? nock_ipc_schema(fitted, (nock_metadata){0}, err) : NULL;
    nock_schema_release(fitted);
    nock_type_release(columns);
    nock_stream_release(stream);
    return schema;
}

static void write_spool(nock_ipc_writer *writer, nock_survey *survey, nock_error *err) {
    const nock_schema *schema = writer->head.schema;
    nock_cast_options cast = {.limits = writer->limits, .threads = writer->threads};
    nock_stream *stream = nock_stream_cast(read_spool(writer, err), schema, &cast, err);
    for (nock_batch *batch; (batch = nock_stream_next(stream, err)); nock_batch_release(batch)) {
        nock_array *rows = nock_survey_reorder(survey, &batch->rows, err);
        nock_batch *fitted = rows ? nock_batch_derive(batch, schema, rows->children, err) : NULL;
        if (fitted) nock_ipc_writer_write_as_given(writer, fitted, err);
        nock_batch_release(fitted);
        nock_array_release(rows);
    }
    nock_stream_release(stream);
}

bool nock_refit_end(nock_ipc_writer *writer, nock_error *err) {
    if (!nock_sender_settle(&writer->sender, err) ||
        !nock_output_write(writer->spool, NOCK_END_MARKER, 8, err) ||
        !nock_output_flush(writer->spool, err))
        return false;
    nock_survey *survey = NULL;
    nock_schema *schema = survey_spool(writer, &survey, err);
    if (schema) {
        writer->sender.output = writer->home;
        writer->may_refit = false;
        start_afresh(writer, schema, true, err);
        if (!err->code && nock_ipc_writer_begin(writer, err)) write_spool(writer, survey, err);
    }
    nock_schema_release(schema);
    nock_survey_release(survey);
    return !err->code;
}
