/* Counting the batches of an input, and reading them in any order. */
#include "base/hash_table.h"
#include "ipc/read/reader.h"

typedef struct index_entry {
    int64_t offset, rows, sees_from, sees_to;
} index_entry;

/* A fork waits until the mutex is free, so that the child can use the reader. Nothing that is done
 * under it may wait for a pipe or call a user's callback. */
static void lock(nock_ipc_reader *reader) {
    nock_fork_hold();
    nock_mutex_lock(&reader->mutex);
}

static void unlock(nock_ipc_reader *reader) {
    nock_mutex_unlock(&reader->mutex);
    nock_fork_release();
}

static bool has_random_access(const nock_ipc_reader *reader) {
    return reader->head.is_seekable && !reader->follow;
}

/* The mutex is not held while the headers are read, so several threads may read them at once. */
static bool build_index(nock_ipc_reader *reader, nock_error *err) {
    lock(reader);
    bool is_built = reader->has_index;
    unlock(reader);
    if (is_built) return true;
    nock_scanner scanner;
    nock_message message;
    nock_vector index = {0};
    nock_scanner_open(&scanner, reader, err);
    scanner.skips_bodies = true;
    while (nock_scanner_next(&scanner, &message, err)) {
        index_entry batch = {message.offset, message.rows, message.sees_from, message.sees_to};
        if (message.kind == NOCK_KIND_BATCH) nock_vector_append(&index, &batch, sizeof batch, err);
    }
    nock_scanner_close(&scanner);
    lock(reader);
    if (!err->code && !reader->has_index) {
        reader->index = index;
        reader->has_index = true;
        index = (nock_vector){0};
    }
    unlock(reader);
    nock_vector_free(&index);
    return !err->code;
}

/* Notes every dictionary message of the input. */
static bool build_history(nock_ipc_reader *reader, nock_dictionaries *history, nock_error *err) {
    nock_scanner scanner;
    nock_message message;
    nock_scanner_open(&scanner, reader, err);
    scanner.skips_bodies = true;
    nock_dictionaries_init(history, &reader->decoder, &reader->input, reader->head.stored, true,
                           err);
    while (reader->decoder.ids.count && nock_scanner_next(&scanner, &message, err)) {
        if (message.kind == NOCK_KIND_DICTIONARY)
            nock_dictionaries_note(history, &message, scanner.dictionaries - 1, scanner.in_file,
                                   err);
        else if (scanner.in_file)
            nock_scanner_skip_to(&scanner, scanner.footer.batches.count);
    }
    nock_scanner_close(&scanner);
    return !err->code;
}

/* Takes the history out of the reader, or builds it, for this thread alone. Other threads wait for
 * it, unless it is read through a callback; then they build their own. */
static bool take_history(nock_ipc_reader *reader, nock_dictionaries *history, nock_error *err) {
    lock(reader);
    *history = reader->history;
    reader->history = (nock_dictionaries){0};
    if (reader->input.read_at) unlock(reader);
    if (history->decoder || build_history(reader, history, err)) return true;
    nock_dictionaries_free(history);
    *history = (nock_dictionaries){0};
    return false;
}

/* Call it even if taking failed. */
static void return_history(nock_ipc_reader *reader, const nock_dictionaries *history) {
    if (reader->input.read_at) lock(reader);
    nock_dictionaries other = reader->history;
    reader->history = *history;
    unlock(reader);
    nock_dictionaries_free(&other);
}

bool nock_ipc_reader_count(nock_file_reader *file, nock_file_info *info, nock_error *err) {
    nock_ipc_reader *reader = (nock_ipc_reader *)file;
    if (reader->follow) {
        nock_fail(err, NOCK_NOT_SEEKABLE,
                  "a file that is being followed has no end to count to; open it without `follow`");
        return nock_input_blame(&reader->input, err);
    }
    lock(reader);
    bool is_known = reader->has_counts;
    *info = reader->counts;
    unlock(reader);
    if (is_known) return true;
    /* Counting a pipe takes until it is closed, so the mutex is not held for it. */
    if (!nock_ipc_reader_inspect(file, info, NULL, err)) return false;
    lock(reader);
    reader->counts = *info;
    reader->has_counts = true;
    unlock(reader);
    return true;
}

static bool look_up(nock_ipc_reader *reader, int64_t i, index_entry *batch, nock_error *err) {
    if (!has_random_access(reader))
        return nock_fail(err, NOCK_NOT_SEEKABLE,
                         "batches from a pipe or a followed file can only be read in order");
    if (!build_index(reader, err)) return false;
    int64_t total = NOCK_ITEM_COUNT(index_entry, reader->index);
    if (i < 0 || i >= total)
        return nock_fail(err, NOCK_MISUSE, "there is no batch %lld among its %lld", (long long)i,
                         (long long)total);
    *batch = NOCK_ITEMS(index_entry, reader->index)[i];
    return true;
}

int64_t nock_ipc_reader_batch_length(nock_file_reader *file, int64_t i, nock_error *err) {
    nock_ipc_reader *reader = (nock_ipc_reader *)file;
    index_entry batch = {0};
    if (look_up(reader, i, &batch, err)) return batch.rows;
    nock_input_blame(&reader->input, err);
    return -1;
}

static nock_batch *decode(nock_ipc_reader *reader, const index_entry *wanted, nock_error *err) {
    nock_window window = nock_window_on(&reader->input);
    nock_decoding decoding = {
        .decoder = &reader->decoder, .plan = &reader->plan, .keep = {0, wanted->rows}};
    nock_message *message = &decoding.message;
    window.ahead = 1024;
    if (nock_message_read(&window, wanted->offset, &reader->decoder.limits, message, err) &&
        (message->kind != NOCK_KIND_BATCH || message->rows != wanted->rows))
        nock_fail(err, NOCK_INPUT_CHANGED, "the input changed while it was being read");
    message->sees_from = wanted->sees_from;
    message->sees_to = wanted->sees_to;
    if (!err->code && nock_type_has(reader->plan.schema->type, NOCK_LAYOUT_DICTIONARY)) {
        nock_dictionaries history;
        if (take_history(reader, &history, err)) nock_dictionaries_supply(&history, &decoding, err);
        return_history(reader, &history);
    }
    nock_batch *batch = err->code ? NULL : nock_decode(&decoding, &window, err);
    nock_decoding_free(&decoding);
    nock_window_close(&window);
    return batch;
}

nock_batch *nock_ipc_reader_batch(nock_file_reader *file, int64_t i, nock_error *err) {
    nock_ipc_reader *reader = (nock_ipc_reader *)file;
    index_entry wanted = {0};
    nock_batch *batch = NULL;
    if (look_up(reader, i, &wanted, err) && !(batch = decode(reader, &wanted, err)))
        nock_error_prefix(err, "batch %lld", (long long)i);
    if (!batch) nock_input_blame(&reader->input, err);
    return batch;
}

/* Whether no two of the strings are equal. None of them is null. */
static bool is_distinct(const nock_array *strings, nock_error *err) {
    nock_hash_table seen = {0};
    bool distinct = true;
    for (int64_t i = 0; distinct && i < strings->length; i++) {
        nock_bytes value = nock_bytes_at(strings, i);
        nock_key key = nock_bytes_key(value);
        uint64_t at = nock_hash_table_home(&seen, key);
        for (int64_t other; distinct && (other = nock_hash_table_next(&seen, key, &at)) >= 0;)
            distinct = !nock_bytes_equal(nock_bytes_at(strings, other), value);
        distinct = distinct && nock_hash_table_add(&seen, key, i, err);
    }
    nock_hash_table_clear(&seen);
    return distinct;
}

bool nock_ipc_reader_is_categorical(nock_file_reader *file, const nock_type *dictionary,
                                    nock_error *err) {
    nock_ipc_reader *reader = (nock_ipc_reader *)file;
    if (err->code || !has_random_access(reader) || !nock_id_is_text(dictionary->values->id))
        return false;
    int64_t slot = nock_dictionary_index_of(&reader->decoder.ids, dictionary->dictionary_id);
    nock_dictionaries history;
    nock_array *values = take_history(reader, &history, err) && slot >= 0
                             ? nock_dictionaries_if_growing(&history, slot, err)
                             : NULL;
    return_history(reader, &history);
    bool categorical =
        values && !values->null_count && values->length < INT32_MAX && is_distinct(values, err);
    nock_array_release(values);
    return categorical;
}
