/* The values that a group of rows has in one field. */
#include "csv/read/groups.h"

#include "simd/kernels.h"
#include "text/read/column.h"

/* A row that lacks the field lends its first instead, which is then emptied. Returns those rows. */
static uint64_t find_column_in_short_rows(nock_csv_groups *groups, int64_t field) {
    nock_field_column *column = &groups->column;
    uint32_t marks[NOCK_MANY_TEXTS] = {0};
    uint64_t missing = 0;
    for (int i = 0; i < groups->count; i++) {
        bool is_missing = groups->short_rows >> i & 1 && field >= groups->counts[i];
        marks[i] = groups->firsts[i] + (is_missing ? 0 : (uint32_t)field);
        missing |= (uint64_t)is_missing << i;
    }
    nock_simd()->find_column(groups->splitter.marks.starts, marks, groups->count, column);
    for (int i = 0; i < groups->count; i++)
        if (missing >> i & 1) column->ends[i] = column->starts[i];
    column->empty |= missing;
    column->quoted &= ~missing;
    return missing;
}

static void unquote_one_by_one(nock_csv_groups *groups, const nock_texts *texts, char *out) {
    nock_field_column *column = &groups->column;
    const nock_field_scan *scan = &groups->splitter.scan;
    uint32_t end = NOCK_TEXT_REACH;
    for (int i = 0; i < texts->count; i++) {
        nock_bytes field = nock_texts_get(texts, i);
        if (column->quoted >> i & 1) field = (nock_bytes){field.data - 1, field.size + 2};
        column->quoted |= (uint64_t)nock_csv_starts_with_quote(field, (char)scan->quote) << i;
        if (scan->escapes == NOCK_ESCAPES_ALL && nock_bytes_equal(field, nock_string("\\N"))) {
            column->empty |= UINT64_C(1) << i;
            field.size = 0;
        }
        column->starts[i] = end;
        int64_t size = nock_csv_unquote(field, scan, out + end);
        /* Like quotes, an escape tells a value from the text for a null. */
        column->quoted |= (uint64_t)(size != field.size) << i;
        column->ends[i] = end += (uint32_t)size;
    }
}

/* Values that differ from their fields need a buffer, and so then do the others. */
static void unquote(nock_csv_groups *groups, nock_texts *texts, nock_error *err) {
    uint32_t size = NOCK_TEXT_REACH + NOCK_TEXT_SLACK;
    for (int i = 0; i < texts->count; i++) size += texts->ends[i] - texts->starts[i] + 2;
    if (!nock_vector_reserve(&groups->unquoted, size, err)) return;
    char *out = memset(groups->unquoted.data, 0, NOCK_TEXT_REACH);
    if (groups->has_inner_quotes)
        unquote_one_by_one(groups, texts, out);
    else
        nock_simd()->undouble_quotes((const uint8_t *)texts->data, groups->splitter.scan.quote,
                                     texts->count, &groups->column, (uint8_t *)out,
                                     NOCK_TEXT_REACH);
    uint32_t end = texts->ends[texts->count - 1];
    memset(out + end, 0, NOCK_TEXT_SLACK);
    texts->data = out;
    texts->size = end + NOCK_TEXT_SLACK;
}

static void drop_padding(nock_csv_groups *groups) {
    nock_field_column *column = &groups->column;
    for (int i = 0; i < groups->count; i++) {
        if (column->empty >> i & 1) continue;
        uint32_t quotes = column->quoted >> i & 1;
        while (groups->block->text[column->starts[i] - quotes] == ' ') column->starts[i]++;
        column->empty |= (uint64_t)(column->starts[i] == column->ends[i]) << i & ~column->quoted;
    }
}

static uint64_t find_empty(const nock_texts *texts) {
    uint8_t flags[NOCK_MANY_TEXTS] = {0};
    for (int i = 0; i < texts->count; i++) flags[i] = texts->starts[i] == texts->ends[i];
    return nock_bits_of_flags(flags);
}

static uint64_t find_given_nulls(nock_csv_groups *groups, const nock_texts *texts) {
    const nock_csv_reader *reader = groups->reader;
    uint64_t nulls = 0, quoted = reader->quotes_all ? 0 : groups->column.quoted;
    for (int i = 0; i < texts->count; i++) {
        if (quoted >> i & 1 || !nock_is_given_null(&reader->text.rules, nock_texts_get(texts, i)))
            continue;
        nulls |= UINT64_C(1) << i;
        groups->column.ends[i] = groups->column.starts[i];
    }
    return nulls;
}

uint64_t nock_csv_values(nock_csv_groups *groups, int64_t field, nock_texts *texts,
                         nock_error *err) {
    const nock_csv_reader *reader = groups->reader;
    nock_field_column *column = &groups->column;
    *texts = (nock_texts){groups->block->text, groups->block->size + NOCK_TEXT_SLACK,
                          column->starts, column->ends, groups->count};
    uint64_t missing = 0;
    if (groups->short_rows)
        missing = find_column_in_short_rows(groups, field);
    else
        nock_simd()->find_column(groups->splitter.marks.starts + field, groups->firsts,
                                 groups->count, column);
    if (reader->is_padded) drop_padding(groups);
    if (nock_csv_is_dump(reader)) column->empty = missing;
    if (groups->has_inner_quotes || (groups->has_doubled_quotes && column->quoted))
        unquote(groups, texts, err);
    if (err->code) texts->count = 0;
    if (reader->quotes_nulls) column->empty = find_empty(texts);
    return column->empty | (reader->text.rules.null_count ? find_given_nulls(groups, texts) : 0);
}
