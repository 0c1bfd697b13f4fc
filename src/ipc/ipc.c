#include "ipc/ipc.h"

#include "ipc/read/identify.h"
#include "ipc/read/reader.h"
#include "ipc/repair/append.h"
#include "ipc/write/writer.h"

static nock_file_writer *create_plain(nock_output *output, const nock_schema *schema, bool is_file,
                                      const nock_write_options *options, nock_error *err) {
    nock_ipc_writer *writer = nock_ipc_writer_new(output, options, err);
    if (!writer) return NULL;
    if (nock_ipc_writer_set_schema(writer, schema, is_file, err) &&
        nock_ipc_writer_begin(writer, err))
        return &writer->head;
    nock_ipc_writer_release(&writer->head);
    return NULL;
}

static nock_file_writer *create(nock_output *output, const nock_schema *given,
                                const nock_write_options *options, nock_error *err) {
    nock_schema *schema = nock_ipc_schema(given, options->metadata, err);
    if (!schema) return NULL;
    bool is_file = nock_ipc_wants_file(output->sink, options->framing);
    nock_file_writer *writer =
        (options->append || options->record ? nock_append_open
                                            : create_plain)(output, schema, is_file, options, err);
    nock_schema_release(schema);
    return writer;
}

const nock_file_type nock_ipc_file_type = {
    .name = "arrow",
    .suffixes = (const char *const[]){".arrow", ".arrows", ".feather", ".ipc", NULL},
    .has_batches = true,
    .can_append = true,
    .recognises = nock_ipc_recognises,
    .reader = &(const nock_reader_methods){.open = nock_ipc_reader_open,
                                           .select = nock_ipc_reader_select,
                                           .scan = nock_ipc_reader_scan,
                                           .count = nock_ipc_reader_count,
                                           .inspect = nock_ipc_reader_inspect,
                                           .batch_length = nock_ipc_reader_batch_length,
                                           .batch = nock_ipc_reader_batch,
                                           .is_categorical = nock_ipc_reader_is_categorical},
    .create_writer = create,
};
