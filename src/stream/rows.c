/* The row builder: a builder of the schema's struct type, which knows when a batch is full. */
#include "build/append.h"
#include "stream/building.h"

enum { BATCH_ROWS = 65536, BATCH_BYTES = 64 << 20 };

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
    if (rows->writer) rows->release_writer(rows->writer);
    nock_builder_release(rows->builder);
    nock_schema_release(rows->schema);
    nock_free(rows);
}

static bool usable(const nock_rows *rows, nock_error *err) {
    if (!rows) nock_fail(err, NOCK_MISUSE, "the row builder is missing");
    if (rows && rows->loss.code && !err->code) *err = rows->loss;
    return rows && !err->code;
}

static bool check_even(nock_rows *rows, nock_error *err) {
    return !rows->columns_lent || nock_builder_check_complete(rows->builder, err);
}

bool nock_rows_send(nock_rows *rows, nock_error *err) {
    if (!usable(rows, err) || !check_even(rows, err)) return false;
    if (!rows->writer) return nock_fail(err, NOCK_MISUSE, "the row builder has no writer");
    if (!rows->builder->head.length) return true;
    nock_batch *batch = nock_batch_from_builder(rows->schema, rows->builder, err);
    if (!batch || !rows->write(rows->writer, batch, err)) rows->loss = *err;
    rows->builder->tree->first_row += nock_batch_length(batch);
    nock_batch_release(batch);
    return !err->code;
}

/* Whether a count that may not pass `most` has no room for another row. Below a list or a dense
 * union a row may add any number, and half of the room is kept for it. */
static bool is_crowded(int64_t count, int64_t most, bool one_a_row) {
    return count >= (one_a_row ? most : most / 2);
}

/* The bytes in a column, or more than the budget if it may not take another row. */
static int64_t weigh(const nock_builder *column, bool one_a_row, bool wary) {
    const nock_type *type = column->type;
    int64_t length = column->head.length,
            size = length * column->slot_size + column->head.data_size;
    if (type->values && !type->ordered) {
        const nock_merger *merger = column->dictionary.merger;
        if (wary && is_crowded(nock_merger_count(merger) - 1, column->head.most, one_a_row))
            return BATCH_BYTES;
        size += nock_merger_added(merger);
    }
    if (!column->children) return size;
    bool runs = type->layout == NOCK_LAYOUT_RUN_END;
    if (wary && (runs ? is_crowded(length, column->children->head.most, one_a_row)
                      : is_crowded(column->children->head.length, column->head.most, false)))
        return BATCH_BYTES;
    one_a_row = one_a_row && !nock_id_is_list(type->id);
    for (int64_t i = 0; i < type->field_count; i++) {
        const nock_builder *child = &column->children[i];
        size += child->children || child->leaf != child->type
                    ? weigh(child, one_a_row, wary)
                    : child->head.length * child->slot_size + child->head.data_size;
    }
    return size;
}

/* A record that overflows can be tried again in a new batch. Values that were appended to the
 * columns cannot, so with those it is wary and sends the batch before that can happen. */
static bool send_if_full(nock_rows *rows, nock_error *err) {
    if (!rows->writer || (rows->builder->head.length < BATCH_ROWS &&
                          weigh(rows->builder, true, rows->columns_lent) < BATCH_BYTES))
        return true;
    return nock_rows_send(rows, err);
}

bool nock_rows_add(nock_rows *rows, nock_cell record, nock_error *err) {
    if (!usable(rows, err) || !check_even(rows, err)) return false;
    nock_builder *builder = rows->builder;
    if (record.kind != NOCK_CELL_GROUP)
        return NOCK_REFUSE(builder, err, NOCK_MISUSE, "a record must be a group of cells");
    while (!nock_append_cell_to_complete(builder, &record, err)) {
        if (err->code != NOCK_LIMIT || !rows->writer || !builder->head.length) return false;
        nock_error_clear(err);
        if (!nock_rows_send(rows, err)) return false;
    }
    return send_if_full(rows, err);
}

nock_builder *nock_rows_column(nock_rows *rows, int64_t i, nock_error *err) {
    if (!usable(rows, err)) return NULL;
    rows->columns_lent = true;
    if (i >= 0 && i < rows->builder->type->field_count) return &rows->builder->children[i];
    nock_fail(err, NOCK_MISUSE, "there is no column %lld among %lld", (long long)i,
              (long long)rows->builder->type->field_count);
    return NULL;
}

bool nock_rows_end(nock_rows *rows, nock_error *err) {
    if (!usable(rows, err)) return false;
    nock_builder *builder = rows->builder;
    int64_t length = builder->head.length;
    for (int64_t i = 0; builder->type->depth > 1 && !err->code && i < builder->type->field_count;
         i++)
        if (builder->children[i].children || builder->children[i].staging)
            nock_builder_check_complete(&builder->children[i], err);
    if (nock_append_nested_slowly(builder, err)) return send_if_full(rows, err);
    nock_builder_undo(builder, length);
    return false;
}

void nock_rows_drop(nock_rows *rows) {
    if (rows) nock_builder_undo(rows->builder, rows->builder->head.length);
}

int64_t nock_rows_length(const nock_rows *rows) { return rows ? rows->builder->head.length : 0; }

nock_batch *nock_rows_finish(nock_rows *rows, nock_error *err) {
    if (!usable(rows, err) || !check_even(rows, err)) return NULL;
    if (!rows->writer) return nock_batch_from_builder(rows->schema, rows->builder, err);
    nock_fail(err, NOCK_MISUSE, "the rows go to a writer; end them with nock_rows_close()");
    return NULL;
}
