#include "diff_cursor.h"

static bool read_batch(diff_cursor *cursor, nock_error *err) {
    while (!cursor->has_ended && cursor->batch_count < MOST_BATCHES_AHEAD) {
        nock_batch *batch = input_next(&cursor->in, err);
        cursor->has_ended = !batch;
        if (nock_batch_length(batch)) {
            cursor->batches[cursor->batch_count++] = batch;
            return true;
        }
        nock_batch_release(batch);
    }
    return false;
}

diff_position cursor_look(diff_cursor *cursor, int64_t ahead, nock_error *err) {
    for (int i = 0; i < cursor->batch_count || read_batch(cursor, err); i++) {
        int64_t start = i ? 0 : cursor->at, rows = nock_batch_length(cursor->batches[i]) - start;
        if (ahead < rows) return (diff_position){cursor->batches[i], start + ahead};
        ahead -= rows;
    }
    return (diff_position){0};
}

void cursor_advance(diff_cursor *cursor, int64_t rows) {
    cursor->row = add_rows(cursor->row, rows);
    while (cursor->batch_count && rows >= nock_batch_length(cursor->batches[0]) - cursor->at) {
        rows -= nock_batch_length(cursor->batches[0]) - cursor->at;
        nock_batch_release(cursor->batches[0]);
        cursor->batch_count--;
        for (int i = 0; i < cursor->batch_count; i++) cursor->batches[i] = cursor->batches[i + 1];
        cursor->at = 0;
    }
    cursor->at += rows;
}

void cursor_finish(diff_cursor *cursor, nock_error *err) {
    while (cursor->batch_count || read_batch(cursor, err))
        nock_batch_release(cursor->batches[--cursor->batch_count]);
}
