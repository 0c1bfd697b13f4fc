/* Comparing values in the order of the rows, and getting back in step where one input has rows that
 * the other lacks. */
#include "diff.h"

enum {
    FIRST_PIECE = 64,         /* rows that are cast at first, since a difference may be near */
    LONGEST_SHIFT = 1000,     /* rows */
    PROOF_ROWS = 32,          /* are looked at behind a shift */
    AGREEING_PER_CHANGED = 4, /* rows among them, at least */
    MOST_FAILED_SEARCHES = 32,
    DOES_NOT_FIT = -1
};

static bool is_compared(const comparison *c, const diff_column *column) {
    return column->is_comparable && column->differences <= c->most_examples;
}

/* How many of `count` rows are equal before the first that differs. */
static int64_t equal_as_stored(const nock_array *const arrays[2], const int64_t starts[2],
                               int64_t count, nock_difference *found, nock_error *err) {
    return nock_array_find_difference(arrays[0], starts[0], arrays[1], starts[1], count, found, err)
               ? found->a_row - starts[0]
               : count;
}

/* The same in their common type, or DOES_NOT_FIT if that cannot hold them. */
static int64_t equal_when_cast(const nock_type *common, const nock_array *const arrays[2],
                               const int64_t starts[2], int64_t count, nock_difference *found,
                               nock_error *err) {
    nock_array *cast[2];
    for (int side = 0; side < 2; side++) {
        nock_array *slice = nock_array_slice(arrays[side], starts[side], count, err);
        cast[side] = nock_array_cast(slice, common, &(nock_cast_options){.threads = 1}, err);
        nock_array_release(slice);
    }
    int64_t equal = equal_as_stored((const nock_array *[]){cast[0], cast[1]}, (int64_t[]){0, 0},
                                    count, found, err);
    nock_array_release(cast[0]);
    nock_array_release(cast[1]);
    if (err->detail != NOCK_VALUE_DOES_NOT_FIT && (err->code != NOCK_LIMIT || count == 1))
        return equal;
    nock_error_clear(err);
    return DOES_NOT_FIT;
}

/* The same for column `i`. A value that the common type cannot hold, such as a date too far off for
 * nanoseconds, differs from any of the other input. */
static int64_t equal_rows(const comparison *c, int64_t i, const diff_position from[2],
                          int64_t count, nock_difference *found, nock_error *err) {
    const diff_column *column = &c->columns[i];
    const nock_array *const arrays[] = {nock_batch_column(from[0].batch, i),
                                        nock_batch_column(from[1].batch, column->partner)};
    found->path[0] = '\0';
    if (err->code) return count;
    int64_t done = 0;
    for (int64_t piece = column->common ? FIRST_PIECE : count;
         done < count && piece && !err->code;) {
        if (piece > count - done) piece = count - done;
        const int64_t starts[] = {from[0].at + done, from[1].at + done};
        int64_t equal = column->common
                            ? equal_when_cast(column->common, arrays, starts, piece, found, err)
                            : equal_as_stored(arrays, starts, piece, found, err);
        if (equal != DOES_NOT_FIT && equal < piece) return done + equal;
        if (equal != DOES_NOT_FIT) done += piece;
        piece = equal == DOES_NOT_FIT ? piece / 2 : add_rows(piece, piece);
    }
    return done;
}

typedef enum row_match { ROWS_EQUAL, ROWS_DIFFER, BOTH_ENDED, ROW_MISSING } row_match;

/* Of the rows that lie `a` and `b` ahead of the cursors. */
static row_match match_rows(comparison *c, int64_t a, int64_t b, nock_error *err) {
    const diff_position rows[] = {cursor_look(&c->sides[0], a, err),
                                  cursor_look(&c->sides[1], b, err)};
    if (!rows[0].batch && !rows[1].batch && c->sides[0].has_ended && c->sides[1].has_ended)
        return BOTH_ENDED;
    if (!rows[0].batch || !rows[1].batch) return ROW_MISSING;
    nock_difference found;
    for (int64_t i = 0; i < c->column_count; i++)
        if (is_compared(c, &c->columns[i]) && !equal_rows(c, i, rows, 1, &found, err))
            return ROWS_DIFFER;
    return ROWS_EQUAL;
}

/* Whether most of the next rows differ. If they do not, values were changed in place. */
static bool is_out_of_step(comparison *c, nock_error *err) {
    int lead = 0;
    for (int64_t i = 0; i < PROOF_ROWS; i++) {
        row_match match = match_rows(c, i, i, err);
        if (match == BOTH_ENDED) break;
        lead += match == ROWS_EQUAL ? -1 : 1;
    }
    return lead > 0;
}

/* Whether the rows from `a` and `b` on agree. With `allows_changes` a few may differ, but for the
 * first, and one input may end before the other. */
static bool is_in_step(comparison *c, int64_t a, int64_t b, bool allows_changes, nock_error *err) {
    int64_t equal = 0, changed = 0;
    for (int64_t i = 0; i < PROOF_ROWS && changed * AGREEING_PER_CHANGED < PROOF_ROWS; i++) {
        row_match match = match_rows(c, a + i, b + i, err);
        if (match == BOTH_ENDED) break;
        if (match != ROWS_EQUAL && (!i || !allows_changes)) return false;
        *(match == ROWS_EQUAL ? &equal : &changed) += 1;
        if (match == ROW_MISSING) break;
    }
    return equal && equal >= changed * AGREEING_PER_CHANGED;
}

/* Passes over rows that only one input has, if that brings the two back in step. */
static bool skip_shift(comparison *c, nock_error *err) {
    if (c->failed_searches == MOST_FAILED_SEARCHES || !is_out_of_step(c, err)) return false;
    /* A shift behind which all rows agree counts for more than a shorter one with changes. */
    for (int64_t attempt = 0; attempt < (int64_t)2 * LONGEST_SHIFT; attempt++) {
        int64_t count = attempt % LONGEST_SHIFT + 1;
        for (int side = 0; side < 2; side++) {
            if (!is_in_step(c, side ? 0 : count, side ? count : 0, attempt >= LONGEST_SHIFT, err))
                continue;
            add_shift(c, side, count, err);
            cursor_advance(&c->sides[side], count);
            for (int64_t i = 0; i < c->column_count; i++) c->columns[i].equal_until = 0;
            return true;
        }
    }
    c->failed_searches++;
    return false;
}

static void advance_both(comparison *c, int64_t rows) {
    for (int side = 0; side < 2; side++) cursor_advance(&c->sides[side], rows);
}

/* The rows that are equal in every column, up to the end of either batch. */
static int64_t equal_in_all_columns(comparison *c, const diff_position from[2], nock_error *err) {
    int64_t a = nock_batch_length(from[0].batch) - from[0].at,
            b = nock_batch_length(from[1].batch) - from[1].at;
    int64_t count = a < b ? a : b, least = count, row = c->sides[0].row;
    nock_difference found;
    for (int64_t i = 0; i < c->column_count; i++) {
        diff_column *column = &c->columns[i];
        if (!is_compared(c, column)) continue;
        int64_t equal = column->equal_until > row ? column->equal_until - row
                                                  : equal_rows(c, i, from, count, &found, err);
        column->equal_until = add_rows(row, equal);
        if (equal < least) least = equal;
    }
    return least;
}

static void note_differences(comparison *c, const diff_position rows[2], nock_error *err) {
    nock_difference found;
    for (int64_t i = 0; i < c->column_count; i++) {
        diff_column *column = &c->columns[i];
        if (is_compared(c, column) && column->equal_until <= c->sides[0].row &&
            !equal_rows(c, i, rows, 1, &found, err) && column->differences++ < c->most_examples)
            add_example(c, i, found.path, err);
    }
}

void compare_rows(comparison *c, nock_error *err) {
    while (!err->code && !c->has_more_shifts) {
        const diff_position rows[] = {cursor_look(&c->sides[0], 0, err),
                                      cursor_look(&c->sides[1], 0, err)};
        if (!rows[0].batch || !rows[1].batch) break;
        int64_t equal = equal_in_all_columns(c, rows, err);
        if (equal) {
            advance_both(c, equal);
        } else if (!skip_shift(c, err)) {
            note_differences(c, rows, err);
            advance_both(c, 1);
        }
    }
    for (int side = 0; side < 2; side++) cursor_finish(&c->sides[side], err);
}
