#include "file/rows.h"

nock_rows *nock_rows_create(const nock_schema *schema, nock_error *err) {
    if (!schema) nock_fail(err, NOCK_MISUSE, "a row builder needs a schema");
    nock_builder *builder = nock_builder_create(nock_schema_type(schema), err);
    nock_rows *rows = nock_alloc_zeroed(1, sizeof *rows, err);
    if (!builder || !rows) {
        nock_builder_release(builder);
        return NULL;
    }
    rows->schema = nock_schema_retain(schema);
    rows->builder = builder;
    builder->tree->keeps_order = true;
    return rows;
}

void nock_rows_release(nock_rows *rows) {
    if (!rows) return;
    nock_writer_release(rows->writer);
    nock_builder_release(rows->builder);
    nock_schema_release(rows->schema);
    nock_free(rows);
}

bool nock_rows_add_parts(nock_rows *rows, nock_cell_kind kind, int64_t count, const void *cells,
                         nock_error *err) {
    nock_cell record = nock_cell_of(kind, count, cells);
    if (!nock_rows_are_complete(rows, err)) return false;
    nock_builder *builder = rows->builder;
    if (record.kind != NOCK_CELL_GROUP)
        return NOCK_REFUSE(builder, err, NOCK_MISUSE, "a record must be a group of cells");
    while (!nock_append_cell_to_complete(builder, &record, err)) {
        if (!rows->writer || !nock_rows_make_room(rows, err)) return false;
    }
    return !rows->writer || nock_rows_accept(rows, err);
}

nock_builder *nock_rows_column(nock_rows *rows, int64_t i, nock_error *err) {
    if (!nock_rows_usable(rows, err)) return NULL;
    rows->columns_lent = true;
    if (i >= 0 && i < rows->builder->type->field_count) return &rows->builder->children[i];
    nock_fail(err, NOCK_MISUSE, "there is no column %lld among %lld", (long long)i,
              (long long)rows->builder->type->field_count);
    return NULL;
}

/* Whether each column has one more value, and is flat or a finished list of flat values. */
static bool has_plain_row(const nock_builder *builder) {
    const nock_builder *column = builder->children;
    for (int64_t i = 0; i < builder->type->field_count; i++, column++) {
        const nock_builder *elements = column->children;
        if (column->head.length != builder->head.length + 1 || column->staging) return false;
        if (elements &&
            (column->fast != NOCK_FAST_LIST || elements->children || elements->staging ||
             elements->head.length != nock_builder_covered(column, column->head.length)))
            return false;
    }
    return true;
}

bool nock_rows_end(nock_rows *rows, nock_error *err) {
    if (!nock_rows_usable(rows, err)) return false;
    nock_builder *builder = rows->builder;
    int64_t length = builder->head.length;
    if (NOCK_LIKELY(length < builder->capacity && has_plain_row(builder))) {
        builder->head.length++;
        return !rows->writer || nock_rows_accept(rows, err);
    }
    for (int64_t i = 0; builder->type->depth > 1 && !err->code && i < builder->type->field_count;
         i++)
        if (builder->children[i].children || builder->children[i].staging)
            nock_builder_check_complete(&builder->children[i], err);
    if (nock_append_nested_slowly(builder, err))
        return !rows->writer || nock_rows_accept(rows, err);
    nock_builder_undo(builder, length);
    return false;
}

void nock_rows_drop(nock_rows *rows) {
    if (rows) nock_builder_undo(rows->builder, rows->builder->head.length);
}

int64_t nock_rows_length(const nock_rows *rows) { return rows ? rows->builder->head.length : 0; }

int64_t nock_rows_bytes(const nock_rows *rows) {
    if (!rows) return 0;
    int64_t pending = nock_rows_length(rows) ? nock_builder_size(rows->builder, true) : 0;
    return pending + nock_writer_bytes(rows->writer);
}

nock_batch *nock_rows_finish(nock_rows *rows, nock_error *err) {
    if (!nock_rows_are_complete(rows, err)) return NULL;
    if (!rows->writer) return nock_batch_from_builder(rows->schema, rows->builder, err);
    nock_fail(err, NOCK_MISUSE, "the rows go to a writer; end them with nock_rows_close()");
    return NULL;
}
