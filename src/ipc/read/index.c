/* Counting batches and reading them in any order. */
#include "compare/equal.h"
#include "ipc/read/reader.h"

typedef struct listed {
    int64_t offset, rows, sees_from, sees_to;
} listed;

static bool build_index(nock_ipc_reader *reader, nock_error *err) {
    if (reader->has_index) return true;
    nock_scanner scanner;
    nock_message message;
    reader->index.size = 0;
    nock_scanner_open(&scanner, reader, err);
    scanner.skips_bodies = true;
    while (nock_scanner_next(&scanner, &message, err)) {
        listed batch = {message.offset, message.rows, message.sees_from, message.sees_to};
        if (message.kind == NOCK_KIND_BATCH)
            nock_vector_append(&reader->index, &batch, sizeof batch, err);
    }
    nock_scanner_close(&scanner);
    return reader->has_index = !err->code;
}

static bool build_history(nock_ipc_reader *reader, nock_error *err) {
    if (reader->has_history) return true;
    nock_scanner scanner;
    nock_message message;
    nock_dictionaries_free(&reader->history);
    nock_scanner_open(&scanner, reader, err);
    scanner.skips_bodies = true;
    nock_dictionaries_init(&reader->history, &reader->decoder, &reader->input, reader->head.stored,
                           true, err);
    while (reader->decoder.ids.count && nock_scanner_next(&scanner, &message, err)) {
        if (message.kind == NOCK_KIND_DICTIONARY)
            nock_dictionaries_note(&reader->history, &message, scanner.dictionaries - 1,
                                   scanner.in_file, err);
        else if (scanner.in_file)
            nock_scanner_skip_to(&scanner, scanner.footer.batches.count);
    }
    nock_scanner_close(&scanner);
    return reader->has_history = !err->code;
}

bool nock_ipc_reader_count(nock_file_reader *file, nock_file_info *info, nock_error *err) {
    nock_ipc_reader *reader = (nock_ipc_reader *)file;

    nock_mutex_lock(&reader->mutex);
    if (!reader->has_counts)
        reader->has_counts = nock_ipc_reader_inspect(file, &reader->counts, NULL, err);
    *info = reader->counts;
    nock_mutex_unlock(&reader->mutex);
    return !err->code;
}

static bool look_up(nock_ipc_reader *reader, int64_t i, listed *batch, nock_error *err) {
    if (!reader->head.is_seekable || reader->follow)
        return nock_fail(err, NOCK_MISUSE,
                         "batches from a pipe or a growing file can only be read in order");
    nock_mutex_lock(&reader->mutex);
    bool built = build_index(reader, err);
    nock_mutex_unlock(&reader->mutex);
    if (!built) return false;
    int64_t total = NOCK_ITEM_COUNT(listed, reader->index);
    if (i < 0 || i >= total)
        return nock_fail(err, NOCK_MISUSE, "there is no batch %lld among its %lld", (long long)i,
                         (long long)total);
    *batch = NOCK_ITEMS(listed, reader->index)[i];
    return true;
}

int64_t nock_ipc_reader_batch_length(nock_file_reader *file, int64_t i, nock_error *err) {
    nock_ipc_reader *reader = (nock_ipc_reader *)file;

    listed batch = {0};

    if (look_up(reader, i, &batch, err)) return batch.rows;
    nock_input_blame(&reader->input, err);
    return -1;
}

static nock_batch *decode(nock_ipc_reader *reader, const listed *wanted, nock_error *err) {
    nock_window window = nock_window_on(&reader->input);
    nock_decoding decoding = {
        .decoder = &reader->decoder, .plan = &reader->plan, .keep = {0, wanted->rows}};
    nock_message *message = &decoding.message;
    window.ahead = 1024;
    if (nock_message_read(&window, wanted->offset, &reader->decoder.limits, message, err) &&
        (message->kind != NOCK_KIND_BATCH || message->rows != wanted->rows))
        nock_fail(err, NOCK_INVALID, "the input changed while it was being read");
    message->sees_from = wanted->sees_from;
    message->sees_to = wanted->sees_to;
    if (!err->code && nock_type_has(reader->plan.schema->type, NOCK_LAYOUT_DICTIONARY)) {
        nock_mutex_lock(&reader->mutex);
        if (build_history(reader, err)) nock_dictionaries_supply(&reader->history, &decoding, err);
        nock_mutex_unlock(&reader->mutex);
    }
    nock_batch *batch = err->code ? NULL : nock_decode(&decoding, &window, err);
    nock_decoding_free(&decoding);
    nock_window_close(&window);
    return batch;
}

nock_batch *nock_ipc_reader_batch(nock_file_reader *file, int64_t i, nock_error *err) {
    nock_ipc_reader *reader = (nock_ipc_reader *)file;

    listed wanted = {0};
    nock_batch *batch = NULL;
    if (look_up(reader, i, &wanted, err) && !(batch = decode(reader, &wanted, err)))
        nock_error_prefix(err, "batch %lld", (long long)i);
    if (!batch) nock_input_blame(&reader->input, err);
    return batch;
}

static bool is_distinct(const nock_array *values, nock_error *err) {
    int64_t size = 8;
    while (size < 2 * values->length) size *= 2;
    int32_t *seen = nock_alloc_zeroed(size, sizeof *seen, err); /* each entry's index plus one */
    bool distinct = seen != NULL;
    for (int32_t i = 0; distinct && i < values->length; i++) {
        int64_t at = (int64_t)(nock_slot_hash(values, i) & (uint64_t)(size - 1));
        for (; seen[at] && distinct; at = (at + 1) & (size - 1))
            distinct =
                !nock_bytes_equal(nock_bytes_at(values, seen[at] - 1), nock_bytes_at(values, i));
        seen[at] = i + 1;
    }
    nock_free(seen);
    return distinct;
}

bool nock_ipc_reader_is_categorical(nock_file_reader *file, const nock_type *dictionary,
                                    nock_error *err) {
    nock_ipc_reader *reader = (nock_ipc_reader *)file;

    if (err->code || !reader->head.is_seekable || reader->follow ||
        !nock_id_is_text(dictionary->values->id))
        return false;
    int64_t slot = nock_dictionary_slot(&reader->decoder.ids, dictionary->dictionary_id);
    nock_mutex_lock(&reader->mutex);
    nock_array *values = slot >= 0 && build_history(reader, err)
                             ? nock_dictionaries_if_growing(&reader->history, slot, err)
                             : NULL;
    nock_mutex_unlock(&reader->mutex);
    bool categorical =
        values && !values->null_count && values->length < INT32_MAX && is_distinct(values, err);
    nock_array_release(values);
    return categorical;
}
