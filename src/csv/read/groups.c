#include "csv/read/groups.h"

#include "simd/kernels.h"

#include <stdio.h>

/* A group ends early once it has so many marks, which rows that are skipped can bring too. */
enum { MOST_MARKS = 4 << 20 };

void nock_csv_groups_init(nock_csv_groups *groups, const nock_text_reader *reader,
                          const nock_text_block *block) {
    const nock_csv_reader *csv = (const nock_csv_reader *)reader;
    bool is_lone_and_typed = csv->row_fields == 1 && csv->value_fields && !csv->is_surveyed_first &&
                             reader->choices && reader->choices[0].type;
    *groups =
        (nock_csv_groups){.reader = csv,
                          .block = block,
                          .splitter = {block->text, block->size, .scan = nock_csv_scan_of(csv)},
                          .keeps_empty_rows = csv->keeps_empty_rows || is_lone_and_typed};
}

void nock_csv_groups_free(nock_csv_groups *groups) {
    nock_csv_splitter_free(&groups->splitter);
    nock_vector_free(&groups->unquoted);
}

static long long line_at(const nock_csv_groups *groups, nock_csv_row row, int64_t field) {
    return nock_text_block_line(groups->block, nock_csv_field_start(&groups->splitter, row, field));
}

/* Puts the line and column of a field before the error. */
static bool locate_in(const nock_csv_reader *reader, int64_t line, int64_t field, nock_error *err) {
    if (!reader->header || field >= reader->header->type->field_count)
        return nock_error_prefix(err, "line %lld, field %lld", (long long)line,
                                 (long long)field + 1);
    return nock_error_prefix(err, "line %lld, column %.100s", (long long)line,
                             reader->header->type->fields[field].name);
}

static bool locate(const nock_csv_groups *groups, nock_csv_row row, int64_t field,
                   nock_error *err) {
    return locate_in(groups->reader, line_at(groups, row, field), field, err);
}

static const char *advice_on_count(const nock_csv_groups *groups, nock_csv_row row,
                                   int64_t wanted) {
    enum { MOST_TITLES = 30 };
    bool is_early = line_at(groups, row, 0) <= groups->reader->header_line + MOST_TITLES;
    if (*nock_csv_field_start(&groups->splitter, row, 0) == '#')
        return "to skip such lines, give --comment '#'";
    if (row.count < wanted)
        return row.count == 1 ? "if notes follow the table, count their lines for --skip-footer; "
                                "to fill such rows with nulls give --fill-rows"
                              : "to fill such rows with nulls give --fill-rows, or else check "
                                "--delimiter and --quote";
    if (wanted == 1 && row.count == 2 && groups->reader->delimiter == ',')
        return "give --decimal if the comma is a decimal mark, --skip if titles stand above the "
               "header, or another --delimiter";
    return is_early ? "put quotes around a value that holds the delimiter, give --skip if titles "
                      "stand above the header, or check --delimiter"
                    : "put quotes around a value that holds the delimiter, or check --delimiter "
                      "and --quote";
}

static bool fail_count(const nock_csv_groups *groups, nock_csv_row row, nock_error *err) {
    const nock_csv_reader *reader = groups->reader;
    int64_t wanted = reader->row_fields;
    if (row.count == wanted) wanted = reader->value_fields;
    char source[48] = "the first row";
    if (reader->header_line && wanted == reader->value_fields)
        snprintf(source, sizeof source, "the header on line %lld", (long long)reader->header_line);
    nock_fail(err, NOCK_MALFORMED_TEXT,
              "too %s fields: the row has %s%lld with the delimiter %s, but %s has %lld; %s",
              row.count < wanted ? "few" : "many",
              row.count > NOCK_CSV_MOST_COLUMNS ? "at least " : "", (long long)row.count,
              nock_csv_delimiter_word(reader->delimiter).text, source, (long long)wanted,
              advice_on_count(groups, row, wanted));
    if (row.count > wanted) return locate(groups, row, wanted, err);
    return nock_error_prefix(err, "line %lld", line_at(groups, row, 0));
}

static bool has_backslash_before_quote(nock_bytes field, int64_t closing) {
    for (int64_t at = 1; at < closing; at++)
        if (field.data[at] == '\\' && field.data[at + 1] == *field.data) return true;
    return false;
}

/* Text behind a closing quote makes the quotes part of the value. But if they hid a line end or a
 * delimiter, the first was more likely left open, and has swallowed other values. */
bool nock_csv_check_quotes(const nock_csv_reader *reader, const nock_text_block *block,
                           const nock_csv_splitter *splitter, nock_csv_row row, nock_error *err) {
    for (int64_t i = 0; i < row.count; i++) {
        nock_bytes field = nock_csv_field(splitter, row, i);
        if (!nock_csv_starts_with_quote(field, reader->quote)) continue;
        int64_t closing = nock_csv_closing_quote(field, &splitter->scan);
        if (closing == field.size || nock_csv_ends_at_quote(field, closing)) continue;
        if (!reader->escapes && has_backslash_before_quote(field, closing))
            nock_fail(err, NOCK_MALFORMED_TEXT,
                      "a quote follows a backslash; if that is an escape, give --escapes all for "
                      "MySQL's kind, or --escapes quoted for Spark's");
        else if (memchr(field.data, '\n', (size_t)closing) ||
                 memchr(field.data, '\r', (size_t)closing) ||
                 memchr(field.data, reader->delimiter, (size_t)closing))
            nock_fail(err, NOCK_MALFORMED_TEXT,
                      "the quote that opens the field is not closed, as text follows the next one, "
                      "on line %lld; close it and double any within, or give --quote none",
                      (long long)nock_text_block_line(block, field.data + closing));
        if (err->code) return locate_in(reader, nock_text_block_line(block, field.data), i, err);
    }
    return true;
}

static void check_end(const nock_csv_groups *groups, nock_error *err) {
    const nock_csv_splitter *splitter = &groups->splitter;
    if (err->code) return;
    nock_csv_row rest = nock_csv_unfinished_row(splitter);
    if (rest.count > NOCK_CSV_MOST_COLUMNS) {
        fail_count(groups, rest, err);
    } else if (splitter->scan.is_in_quotes) {
        nock_fail(err, NOCK_MALFORMED_TEXT,
                  "the quote that opens the field is not closed; close it, or give --quote none");
        locate(groups, rest, rest.count - 1, err);
    } else if (nock_csv_field_start(splitter, rest, 0) < splitter->text + splitter->size) {
        if (groups->block->is_last && groups->reader->escapes)
            nock_fail(err, NOCK_MALFORMED_TEXT,
                      "line %lld: a backslash escapes the end of the last row",
                      line_at(groups, rest, 0));
        nock_fail(err, NOCK_INPUT_CHANGED, "the file changed while it was read");
    }
}

/* The last row may lack the delimiter at its end, but then its last value shows that it is whole.
 */
static bool has_right_count(const nock_csv_reader *reader, nock_csv_row row, int64_t extent) {
    if (extent > reader->value_fields) return false;
    return row.count == reader->row_fields || reader->fills_rows ||
           (row.count == extent && extent >= reader->named_fields);
}

/* Programs for DOS end a file with Ctrl-Z, and a loss of power can leave zeros there. */
static bool is_end_mark(const nock_csv_groups *groups, nock_csv_row row) {
    if (row.count > 1 || groups->reader->row_fields == 1) return false;
    nock_bytes field = nock_csv_field(&groups->splitter, row, 0);
    for (int64_t i = 0; i < field.size; i++)
        if (field.data[i] && field.data[i] != '\x1A') return false;
    return true;
}

/* Whether a row that is not of the usual kind belongs to the table. */
static bool is_kept(nock_csv_groups *groups, nock_csv_row row, nock_error *err) {
    const nock_csv_reader *reader = groups->reader;
    const nock_csv_splitter *splitter = &groups->splitter;
    const char *start = nock_csv_field_start(splitter, row, 0);
    if ((reader->comment && *start == reader->comment) || is_end_mark(groups, row)) return false;
    if (start - splitter->text < splitter->inner_quotes_end &&
        !nock_csv_check_quotes(reader, groups->block, splitter, row, err))
        return false;
    int64_t extent = nock_csv_row_extent(splitter, row);
    bool has_spaces = nock_csv_field_start(splitter, row, row.count) - start > row.count;
    bool is_full = row.count == reader->row_fields;
    if (!extent && !(is_full && (groups->keeps_empty_rows || (has_spaces && row.count > 1)))) {
        if (is_full && !groups->empty_rows++) groups->first_empty_line = line_at(groups, row, 0);
        return false;
    }
    if (!has_right_count(reader, row, extent)) return fail_count(groups, row, err);
    return true;
}

/* Rows that are filled with nulls can stand for far more than their bytes. */
static void check_size(const nock_csv_groups *groups, nock_error *err) {
    enum { WIDEST_VALUE = 32 };
    const nock_csv_reader *reader = groups->reader;
    int64_t limit = reader->text.limits.batch_bytes;
    if (reader->fills_rows && groups->rows * reader->value_fields > limit / WIDEST_VALUE)
        nock_fail(err, NOCK_LIMIT_BATCH_BYTES,
                  "line %lld: filling the rows from here on with nulls would take more than the "
                  "limit of %lld bytes",
                  (long long)groups->block->first_line, (long long)limit);
}

/* Takes rows that need no further look: they have the right number of fields, more than their
 * delimiters and spaces, and no inner quotes. */
static void collect_usual_rows(nock_csv_groups *groups, int most) {
    nock_csv_splitter *splitter = &groups->splitter;
    const uint32_t *starts = splitter->marks.starts, *line_ends = splitter->marks.line_ends;
    const uint8_t *text = (const uint8_t *)splitter->text;
    uint32_t first = (uint32_t)splitter->next_start, fields = (uint32_t)groups->reader->row_fields;
    int64_t next = splitter->next_line_end, stop = splitter->marks.line_end_count - 1;
    int count = groups->count;
    if (next >= stop) return;
    uint32_t at = starts[first] & ~NOCK_AFTER_QUOTES;
    if (at < splitter->inner_quotes_end) return;
    if (at && !memcmp(text + at - 1, "\r\n", 2)) {
        first++;
        next++;
    }
    for (; count < most && next < stop && line_ends[next] == first + fields; next++) {
        uint32_t start = starts[first] & ~NOCK_AFTER_QUOTES,
                 end = starts[first + fields] & ~NOCK_AFTER_QUOTES;
        if (fields > 1 ? end - start == fields : text[start] <= ' ') break;
        groups->firsts[count++] = first;
        first += fields;
        if (!memcmp(text + end - 1, "\r\n", 2)) {
            first++;
            next++;
        }
    }
    groups->rows += count - groups->count;
    groups->count = count;
    splitter->next_start = first;
    splitter->next_line_end = next;
}

/* Returns false once the block has no more rows. */
static bool collect_rows(nock_csv_groups *groups, int most, nock_error *err) {
    const nock_csv_reader *reader = groups->reader;
    /* A comment is a row of one field. */
    bool has_usual =
        reader->row_fields == reader->value_fields && (!reader->comment || reader->row_fields > 1);
    for (nock_csv_row row; groups->splitter.next_start < MOST_MARKS;) {
        if (has_usual) collect_usual_rows(groups, most);
        if (groups->count == most) break;
        if (!nock_csv_next_row(&groups->splitter, &row, err)) return false;
        if (!is_kept(groups, row, err)) {
            if (err->code) return false;
            continue;
        }
        if (row.count < reader->value_fields) {
            groups->short_rows |= UINT64_C(1) << groups->count;
            groups->counts[groups->count] = (uint32_t)row.count;
        }
        groups->firsts[groups->count++] = (uint32_t)row.first;
        groups->rows++;
    }
    return true;
}

static int64_t row_start(const nock_csv_groups *groups, int i) {
    return groups->splitter.marks.starts[groups->firsts[i]] & ~NOCK_AFTER_QUOTES;
}

bool nock_csv_next_group(nock_csv_groups *groups, nock_error *err) {
    nock_csv_splitter *splitter = &groups->splitter;
    int most = (int)nock_min(NOCK_MANY_TEXTS, groups->block->row_limit - groups->rows);
    groups->count = 0;
    groups->short_rows = 0;
    groups->has_lines = false;
    for (bool has_more = most > 0 && !err->code; has_more && !groups->count;) {
        nock_csv_forget_rows(splitter);
        if (!(has_more = collect_rows(groups, most, err))) check_end(groups, err);
    }
    check_size(groups, err);
    if (err->code || !groups->count) return false;
    for (int i = groups->count; i < NOCK_MANY_TEXTS; i++) groups->firsts[i] = groups->firsts[0];
    groups->has_doubled_quotes = row_start(groups, 0) < splitter->doubled_quotes_end;
    groups->has_inner_quotes = row_start(groups, 0) < splitter->inner_quotes_end;
    return true;
}

int64_t nock_csv_line_of(nock_csv_groups *groups, int i) {
    const uint8_t *text = (const uint8_t *)groups->block->text;
    for (int k = 0; !groups->has_lines && k < groups->count; k++) {
        int64_t start = row_start(groups, k);
        groups->counted_lines +=
            nock_simd()->count_lines(text + groups->counted_bytes, start - groups->counted_bytes);
        groups->counted_bytes = start;
        groups->lines[k] = groups->block->first_line + groups->counted_lines;
    }
    groups->has_lines = true;
    return groups->lines[i];
}

/* Whether the text has several lines, each with the fields of a row if quotes count for nothing. */
static bool has_lines_like_rows(const nock_csv_reader *reader, nock_bytes text) {
    const char *at = text.data, *end = text.data + text.size;
    if (!text.size || !memchr(at, '\n', (size_t)text.size - 1)) return false;
    for (int64_t fields = 1; at <= end; at++) {
        if (at < end && *at != '\n') {
            fields += *at == reader->delimiter;
            continue;
        }
        if (fields != reader->value_fields) return false;
        fields = 1;
    }
    return true;
}

/* In a table of one column, or of two between commas, a value's lines often look like rows. */
int64_t nock_csv_find_merged_rows(nock_csv_groups *groups) {
    const nock_csv_reader *reader = groups->reader;
    const nock_csv_splitter *splitter = &groups->splitter;
    if (reader->value_fields < 2 + (reader->delimiter == ',')) return 0;
    for (int i = 0; i < groups->count && row_start(groups, i) < splitter->quoted_lines_end; i++) {
        if (groups->short_rows >> i & 1) continue;
        nock_csv_row row = {groups->firsts[i], reader->value_fields};
        const char *start = nock_csv_field_start(splitter, row, 0);
        if (has_lines_like_rows(
                reader,
                (nock_bytes){start, nock_csv_field_start(splitter, row, row.count) - 1 - start}))
            return nock_csv_line_of(groups, i);
    }
    return 0;
}
