/* The totals of a text reader, and its batches by number. A batch is a block that has rows. */
#include "array/size.h"
#include "text/read/blocks.h"

static const nock_text_index *whole_index(nock_file_reader *file, nock_error *err) {
    const nock_text_index *index = nock_text_whole_index((nock_text_reader *)file, err);
    if (!index) nock_input_blame(file->input, err);
    return index;
}

static void add_batch(nock_file_info *info, int64_t rows) {
    info->rows += rows;
    info->batches++;
    info->largest_batch = nock_max(info->largest_batch, rows);
}

bool nock_text_reader_count(nock_file_reader *file, nock_file_info *info, nock_error *err) {
    const nock_text_index *index = whole_index(file, err);
    if (!index) return false;
    *info = (nock_file_info){.compression = NOCK_UNCOMPRESSED, .bytes = index->rest.offset};
    for (int64_t i = 0; i < nock_text_index_count(index); i++)
        add_batch(info, nock_text_index_blocks(index)[i].rows);
    return true;
}

/* Only converting shows the nulls and sizes of columns, and only of those that are delivered. */
static bool inspect_batches(nock_text_reader *reader, nock_file_info *info,
                            const nock_inspection *inspection, nock_error *err) {
    nock_column_info *columns = inspection->columns;
    if (columns)
        memset(columns, 0, (size_t)reader->head.stored->type->field_count * sizeof *columns);
    *info = (nock_file_info){.compression = NOCK_UNCOMPRESSED};
    nock_stream *stream =
        nock_text_reader_scan(&reader->head, &(nock_row_range){0, INT64_MAX}, err);
    int64_t start = reader->first_row_offset;
    for (nock_batch *batch; (batch = nock_stream_next(stream, err)); nock_batch_release(batch)) {
        int64_t rows = batch->rows.length, end = reader->head.position;
        add_batch(info, rows);
        for (int64_t i = 0; columns && i < reader->column_count; i++) {
            const nock_array *array = batch->rows.children[i];
            nock_column_info *column = &columns[reader->columns[i]];
            column->nulls += nock_array_null_count(array);
            column->raw_bytes += nock_array_size(array, 0, rows, NOCK_SIZE_STORED);
            column->stored_bytes = column->raw_bytes;
        }
        nock_message_info message = {.offset = start,
                                     .body_bytes = end - start,
                                     .rows = rows,
                                     .compression = NOCK_UNCOMPRESSED};
        if (inspection->visit) inspection->visit(inspection->context, &message);
        start = end;
    }
    nock_stream_release(stream);
    info->bytes = reader->input.size >= 0 ? reader->input.size : reader->input.received;
    return !err->code;
}

bool nock_text_reader_inspect(nock_file_reader *file, nock_file_info *info,
                              const nock_inspection *inspection, nock_error *err) {
    if (inspection && (inspection->columns || inspection->visit))
        return inspect_batches((nock_text_reader *)file, info, inspection, err);
    return nock_text_reader_count(file, info, err);
}

static const nock_text_block *block_of(nock_file_reader *file, int64_t i, nock_error *err) {
    if (!nock_input_can_rewind(file->input)) {
        nock_fail(err, NOCK_NOT_SEEKABLE, "the batches of a pipe can be read only in order");
        nock_input_blame(file->input, err);
        return NULL;
    }
    const nock_text_index *index = whole_index(file, err);
    if (!index) return NULL;
    if (i >= 0 && i < nock_text_index_count(index)) return &nock_text_index_blocks(index)[i];
    nock_fail(err, NOCK_MISUSE, "there is no batch %lld among %lld", (long long)i,
              (long long)nock_text_index_count(index));
    nock_input_blame(file->input, err);
    return NULL;
}

int64_t nock_text_reader_batch_length(nock_file_reader *file, int64_t i, nock_error *err) {
    const nock_text_block *block = block_of(file, i, err);
    return block ? block->rows : -1;
}

nock_batch *nock_text_reader_batch(nock_file_reader *file, int64_t i, nock_error *err) {
    nock_text_reader *reader = (nock_text_reader *)file;
    const nock_text_block *known = block_of(file, i, err);
    if (!known) return NULL;
    nock_text_block block = *known;
    nock_text_cutter cutter;
    nock_batch *batch = NULL;
    if (nock_text_cutter_open(&cutter, reader, (nock_text_place){.is_end = true}, err) &&
        nock_text_fetch(&cutter, &block, err)) {
        batch = nock_text_convert(reader, &block, err);
        nock_allocation_release(block.allocation);
    }
    nock_text_cutter_close(&cutter);
    if (!batch) nock_input_blame(file->input, err);
    return batch;
}

/* Each batch has a dictionary of its own. */
bool nock_text_reader_is_categorical(nock_file_reader *file, const nock_type *dictionary,
                                     nock_error *err) {
    (void)file, (void)dictionary, (void)err;
    return false;
}
