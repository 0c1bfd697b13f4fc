/* The link from a row builder to the writer that it owns.
 *
 * A row that was accepted must not fail later, when its batch is written. Only dictionaries could
 * make it: a file has one for all batches, and an ordered one has one order. So the builder starts
 * with the entries that the output has and keeps them from batch to batch. What the builder takes,
 * the writer then takes too. */
#include "file/rows.h"

static void copy_dictionaries(nock_builder *builder, nock_file_writer *file, nock_error *err) {
    const nock_type *type = builder->type;
    if (err->code || !nock_type_has(type, NOCK_LAYOUT_DICTIONARY)) return;
    if (type->values && (type->ordered || builder->tree->keeps_dictionaries)) {
        nock_array *entries = file->methods->dictionary(file, type, err);
        nock_builder_add_entries(builder, entries, err);
        nock_array_release(entries);
    }
    for (int64_t i = 0; i < type->field_count; i++)
        copy_dictionaries(&builder->children[i], file, err);
    /* A nested value of a dictionary or of runs is put together in a builder of its own. */
    nock_builder *staging =
        builder->leaf != type && nock_type_has(builder->leaf, NOCK_LAYOUT_DICTIONARY)
            ? nock_builder_child(builder, 0, err)
            : NULL;
    if (staging) copy_dictionaries(staging, file, err);
}

nock_rows *nock_rows_attach(nock_writer *writer, nock_error *err) {
    if (!writer) nock_fail(err, NOCK_MISUSE, "the writer is missing");
    /* Rows are not cast, and their columns go by position. */
    if (writer) nock_schema_expect(writer->file->schema, writer->opened_with, err);
    nock_rows *rows = nock_rows_create(nock_writer_schema(writer), err);
    if (!rows || !writer) {
        nock_writer_release(writer);
        return NULL;
    }
    nock_file_writer *file = writer->file;
    rows->writer = writer;
    rows->batch_rows = writer->batch_rows > 0 ? writer->batch_rows : NOCK_DEFAULT_BATCH_ROWS;
    rows->batch_bytes = nock_min(writer->batch_bytes, writer->limits.batch_bytes);
    if (file->methods->dictionary && nock_type_has(file->schema->type, NOCK_LAYOUT_DICTIONARY) &&
        nock_writer_end_batch(writer, err)) {
        rows->builder->tree->keeps_dictionaries = writer->is_exclusive = file->merges_dictionaries;
        copy_dictionaries(rows->builder, file, err);
    }
    if (!err->code) return rows;
    nock_rows_release(rows);
    return NULL;
}

/* If memory runs out before the writer has the batch, the rows stay pending. */
static bool send(nock_rows *rows, nock_error *err) {
    if (!nock_rows_are_complete(rows, err)) return false;
    if (!rows->writer) return nock_fail(err, NOCK_MISUSE, "the row builder has no writer");
    if (!rows->builder->head.length) return true;
    nock_batch *batch = nock_batch_from_builder(rows->schema, rows->builder, err);
    if (!batch) return false;
    rows->bytes = 0;
    rows->builder->tree->first_row += nock_batch_length(batch);
    nock_writer_put(rows->writer, batch, err);
    nock_batch_release(batch);
    return !err->code;
}

/* Whether a count that may not pass `most` has no room for another row. Below a list a row may add
 * any number, and half of the room is kept for it. */
static bool is_crowded(int64_t count, int64_t most, bool one_a_row) {
    return count >= (one_a_row ? most : most / 2);
}

/* Whether another row might overflow the indices, run ends or offsets of this batch. */
static bool may_overflow(const nock_builder *column, bool one_a_row) {
    const nock_type *type = column->type;
    if (type->values)
        return !type->ordered && !column->tree->keeps_dictionaries &&
               is_crowded(nock_merger_count(column->dictionary.merger) - 1, column->head.most,
                          one_a_row);
    if (!column->children) return false;
    if (type->layout == NOCK_LAYOUT_RUN_END
            ? is_crowded(column->head.length, column->children->head.most, one_a_row)
            : is_crowded(column->children->head.length, column->head.most, false))
        return true;
    one_a_row = one_a_row && !nock_id_is_list(type->id);
    for (int64_t i = 0; i < type->field_count; i++) {
        const nock_builder *child = &column->children[i];
        if ((child->children || child->leaf != child->type) && may_overflow(child, one_a_row))
            return true;
    }
    return false;
}

bool nock_rows_accept(nock_rows *rows, nock_error *err) {
    nock_builder *builder = rows->builder;
    int64_t length = builder->head.length, before = rows->bytes;
    rows->bytes = nock_builder_size(builder, true);
    /* A record that overflows can be tried again in a new batch. Values that were appended to the
     * columns cannot, so their batch is sent before that can happen. */
    if (length < rows->batch_rows && rows->bytes < rows->batch_bytes &&
        !(rows->columns_lent && builder->type->depth > 1 && may_overflow(builder, true)))
        return true;
    bool is_too_large = rows->bytes - before > rows->writer->limits.batch_bytes;
    if (!is_too_large && send(rows, err)) return true;
    if (!builder->head.length) return false;
    nock_builder_undo(builder, length - 1);
    rows->bytes = nock_builder_size(builder, true);
    return is_too_large && NOCK_REFUSE(builder, err, NOCK_LIMIT_BATCH_BYTES,
                                       "the row is larger than the limit of %lld bytes for a batch",
                                       (long long)rows->writer->limits.batch_bytes);
}

bool nock_rows_make_room(nock_rows *rows, nock_error *err) {
    if (err->code != NOCK_LIMIT || !rows->builder->head.length ||
        (err->detail == NOCK_DICTIONARY_FULL && rows->builder->tree->keeps_dictionaries))
        return false;
    nock_error_clear(err);
    return send(rows, err);
}

bool nock_rows_flush(nock_rows *rows, nock_error *err) {
    return send(rows, err) && nock_writer_flush(rows->writer, err);
}

bool nock_rows_sync(nock_rows *rows, nock_error *err) {
    return send(rows, err) && nock_writer_sync(rows->writer, err);
}

bool nock_rows_close(nock_rows *rows, nock_error *err) {
    bool sent = send(rows, err);
    if (rows && rows->writer) {
        /* The error may be only about a row that was refused, and a recording keeps the others. */
        nock_error ignored = {0};
        bool saves = !sent && rows->writer->records;
        if (saves) {
            nock_rows_drop(rows);
            send(rows, &ignored);
        }
        nock_writer_finish(rows->writer, saves ? &ignored : err);
        rows->writer = NULL;
    }
    nock_rows_release(rows);
    return !err->code;
}
