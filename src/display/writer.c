/* The table for people as a file type: its writer, which hands batches to the grid. */
#include "display/display.h"

#include "display/grid.h"

typedef struct grid_writer {
    nock_file_writer head;
    nock_grid *grid;
} grid_writer;

static nock_grid *grid_of(nock_file_writer *writer) { return ((grid_writer *)writer)->grid; }

static void release(nock_file_writer *writer) {
    nock_grid_free(grid_of(writer));
    nock_schema_release(writer->schema);
    nock_free(writer);
}

static bool write_batch(nock_file_writer *writer, const nock_batch *batch, nock_error *err) {
    return nock_grid_write(grid_of(writer), batch, 0, nock_batch_length(batch), err);
}

static bool flush(nock_file_writer *writer, bool sync, nock_error *err) {
    (void)sync;
    return nock_grid_flush(grid_of(writer), err);
}

static bool finish(nock_file_writer *writer, nock_error *err) {
    return nock_grid_end(grid_of(writer), err);
}

static nock_file_writer *create(nock_output *output, const nock_schema *schema,
                                const nock_write_options *options, nock_error *err) {
    nock_text_options text = options->text ? *options->text : (nock_text_options){0};
    grid_writer *writer = nock_alloc_zeroed(1, sizeof *writer, err);
    if (!writer) return NULL;
    static const nock_writer_methods methods = {
        .write = write_batch, .flush = flush, .finish = finish, .release = release};
    writer->head = (nock_file_writer){.methods = &methods, .schema = nock_schema_retain(schema)};
    if ((writer->grid = nock_grid_open(output, schema, &text, err))) return &writer->head;
    release(&writer->head);
    return NULL;
}

const nock_file_type nock_table_file_type = {
    .name = "table",
    .suffixes = (const char *const[]){NULL},
    .is_text = true,
    .create_writer = create,
};
