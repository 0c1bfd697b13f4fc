/* Adding up the rows, batches and bytes of an input from its message headers. */
#include "ipc/read/reader.h"

typedef struct column_totals {
    nock_column_info *columns;
    nock_plan plan;
    nock_decoding decoding;
    int64_t *column_of; /* for each dictionary, the first column that has it */
} column_totals;

static void assign_dictionaries(column_totals *totals, const nock_type *type, int64_t column) {
    if (type->values) {
        int64_t slot =
            nock_dictionary_index_of(&totals->decoding.decoder->ids, type->dictionary_id);
        totals->column_of[slot] = column;
        type = type->values;
    }
    for (int64_t i = 0; i < type->field_count; i++)
        assign_dictionaries(totals, type->fields[i].type, column);
}

static bool start_totals(column_totals *totals, nock_ipc_reader *reader, nock_error *err) {
    const nock_type *row = reader->head.stored->type;
    totals->decoding.decoder = &reader->decoder;
    totals->decoding.plan = &totals->plan;
    totals->column_of = nock_alloc(reader->decoder.ids.count * (int64_t)sizeof(int64_t), err);
    if (!totals->column_of) return false;
    for (int64_t i = row->field_count - 1; i >= 0; i--) {
        totals->columns[i] = (nock_column_info){0};
        assign_dictionaries(totals, row->fields[i].type, i);
    }
    return nock_plan_init(&totals->plan, reader->head.stored, NULL, 0, err);
}

static bool add_dictionary(column_totals *totals, nock_window *window, nock_error *err) {
    nock_decoding *decoding = &totals->decoding;
    nock_message *message = &decoding->message;
    int64_t slot = nock_dictionary_index_of(&decoding->decoder->ids, message->dictionary_id);
    if (slot < 0) return true;
    nock_column_info *column = &totals->columns[totals->column_of[slot]];
    if (!nock_body_locate_all(decoding, window, err)) return false;
    return nock_decoding_measure(decoding, (nock_extent){0, message->buffers.count},
                                 &column->stored_bytes, &column->raw_bytes, err);
}

static bool add_batch(column_totals *totals, nock_window *window, nock_error *err) {
    nock_decoding *decoding = &totals->decoding;
    const nock_message *message = &decoding->message;
    if (!nock_body_locate(decoding, window, err)) return false;
    for (int64_t i = 0; i < totals->plan.count; i++) {
        nock_column_info *column = &totals->columns[i];
        nock_layout layout = totals->plan.schema->type->fields[i].type->layout;
        int64_t nulls = nock_load_int64(message->flat.data + message->nodes.at,
                                        2 * totals->plan.columns[i].first.nodes + 1);
        if (!nock_layouts[layout].roles[0]) nulls = layout == NOCK_LAYOUT_NULL ? message->rows : 0;
        column->nulls = nock_sum(column->nulls, nock_max(nulls, 0));
        if (!nock_decoding_measure(decoding, nock_decoding_buffers(decoding, i),
                                   &column->stored_bytes, &column->raw_bytes, err))
            return false;
    }
    return true;
}

static void add_message(nock_file_info *info, const nock_message *message, nock_error *err) {
    if (info->compression == NOCK_UNCOMPRESSED) info->compression = message->compression;
    /* Early footers do not state their version. */
    if (!info->batches) info->version = message->version + 1;
    if (message->kind == NOCK_KIND_DICTIONARY) {
        info->dictionaries++;
        return;
    }
    info->batches++;
    info->largest_batch = nock_max(info->largest_batch, message->rows);
    if ((info->rows = nock_sum(info->rows, message->rows)) == INT64_MAX)
        nock_fail(err, NOCK_LIMIT, "it has more rows than 64 bits can count");
}

bool nock_ipc_reader_inspect(nock_file_reader *file, nock_file_info *info,
                             const nock_inspection *inspection, nock_error *err) {
    *info = (nock_file_info){0};
    nock_ipc_reader *reader = (nock_ipc_reader *)file;
    info->compression = NOCK_UNCOMPRESSED;
    info->framing = reader->framing;
    info->version = reader->version + 1;
    info->big_endian = reader->decoder.big_endian;
    column_totals totals = {.columns = inspection ? inspection->columns : NULL};
    nock_message *message = &totals.decoding.message;
    nock_scanner scanner;
    if (nock_scanner_open(&scanner, reader, err) && totals.columns)
        start_totals(&totals, reader, err);
    scanner.skips_bodies = true;
    while (nock_scanner_next(&scanner, message, err)) {
        bool is_dictionary = message->kind == NOCK_KIND_DICTIONARY;
        add_message(info, message, err);
        if (totals.columns &&
            !(is_dictionary ? add_dictionary : add_batch)(&totals, &scanner.window, err))
            nock_error_prefix(err, "the message at byte %lld", (long long)message->offset);
        nock_message_info seen = {is_dictionary,          message->is_delta,
                                  message->dictionary_id, message->offset,
                                  message->header_size,   message->body_size,
                                  message->rows,          .compression = message->compression};
        if (inspection && inspection->visit && !err->code)
            inspection->visit(inspection->context, &seen);
    }
    info->bytes = scanner.position;
    nock_scanner_close(&scanner);
    nock_decoding_free(&totals.decoding);
    nock_plan_free(&totals.plan);
    nock_free(totals.column_of);
    return !err->code || nock_input_blame(&reader->input, err);
}
