#include "csv/read/groups.h"

#include "simd/kernels.h"

#include <stdio.h>

/* A group ends early once it has so many marks, which rows that are skipped can bring too. */
enum { MOST_MARKS = 4 << 20 };

void nock_csv_groups_init(nock_csv_groups *groups, const nock_text_reader *reader,
                          const nock_text_block *block) {
    const nock_csv_reader *csv = (const nock_csv_reader *)reader;
    bool is_lone_and_typed = csv->value_fields == 1 && reader->choices && reader->choices[0].type;
    *groups = (nock_csv_groups){
        .reader = csv,
        .block = block,
        .splitter = {block->text, block->size, {(uint8_t)csv->delimiter, (uint8_t)csv->quote}},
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

static bool fail_count(const nock_csv_groups *groups, nock_csv_row row, nock_error *err) {
    const nock_csv_reader *reader = groups->reader;
    int64_t wanted = reader->row_fields;
    if (row.count == wanted) wanted = reader->value_fields;
    char source[48] = "the first row";
    if (reader->header_line && wanted == reader->value_fields)
        snprintf(source, sizeof source, "the header on line %lld", (long long)reader->header_line);
    const char *start = nock_csv_field_start(&groups->splitter, row, 0);
    bool is_first = line_at(groups, row, 0) <= nock_max(reader->header_line, 1) + 2;
    const char *advice =
        *start == '#' ? "to skip such lines, give --comment '#'"
        : row.count < wanted
            ? "to fill such rows with nulls give --fill-rows, or else check --delimiter and --quote"
        : is_first ? "if titles stand above the header give --skip, or else check --delimiter"
                   : "put quotes around a value that holds the delimiter, or check --delimiter and "
                     "--quote";
    nock_fail(err, NOCK_MALFORMED_TEXT,
              "too %s fields: the row has %s%lld with the delimiter %s, but %s has %lld; %s",
              row.count < wanted ? "few" : "many",
              row.count > NOCK_CSV_MOST_COLUMNS ? "at least " : "", (long long)row.count,
              nock_csv_delimiter_word(reader->delimiter).text, source, (long long)wanted, advice);
    if (row.count > wanted) return locate(groups, row, wanted, err);
    return nock_error_prefix(err, "line %lld", line_at(groups, row, 0));
}

/* Text behind a closing quote makes the quotes part of the value. But if they hid a line end or a
 * delimiter, the first was more likely left open, and has swallowed other values. */
bool nock_csv_check_quotes(const nock_csv_reader *reader, const nock_text_block *block,
                           const nock_csv_splitter *splitter, nock_csv_row row, nock_error *err) {
    for (int64_t i = 0; i < row.count; i++) {
        nock_bytes field = nock_csv_field(splitter, row, i);
        if (!nock_csv_starts_with_quote(field, reader->quote)) continue;
        int64_t closing = nock_csv_closing_quote(field, reader->quote);
        if (closing == field.size || nock_csv_ends_at_quote(field, closing)) continue;
        if (field.data[closing - 1] == '\\')
            nock_fail(
                err, NOCK_MALFORMED_TEXT,
                "a backslash does not escape a quote; double the quote, or give --quote none");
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

/* Whether a row that is not of the usual kind belongs to the table. */
static bool is_kept(nock_csv_groups *groups, nock_csv_row row, nock_error *err) {
    const nock_csv_reader *reader = groups->reader;
    const nock_csv_splitter *splitter = &groups->splitter;
    const char *start = nock_csv_field_start(splitter, row, 0);
    if (reader->comment && *start == reader->comment) return false;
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
    groups->has_short_rows |= row.count < reader->value_fields;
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

/* Returns false once the block has no more rows. */
static bool collect_rows(nock_csv_groups *groups, int most, nock_error *err) {
    const nock_csv_reader *reader = groups->reader;
    nock_csv_splitter *splitter = &groups->splitter;
    /* A row of so many fields needs no further look if it has more than its delimiters. */
    bool has_usual =
        reader->row_fields == reader->value_fields && reader->row_fields > 1 && !reader->comment;
    int64_t usual = has_usual ? reader->row_fields : -1;
    nock_csv_row row;
    while (groups->count < most && splitter->next_start < MOST_MARKS) {
        if (!nock_csv_next_row(splitter, &row, err)) return false;
        const uint32_t *starts = splitter->marks.starts + row.first;
        bool is_usual = row.count == usual && starts[usual] - starts[0] > usual &&
                        starts[0] >= splitter->inner_quotes_end;
        if (!is_usual && !is_kept(groups, row, err)) {
            if (err->code) return false;
            continue;
        }
        groups->firsts[groups->count] = (uint32_t)row.first;
        groups->counts[groups->count++] = (uint32_t)row.count;
        groups->rows++;
    }
    return true;
}

bool nock_csv_next_group(nock_csv_groups *groups, nock_error *err) {
    nock_csv_splitter *splitter = &groups->splitter;
    int most = (int)nock_min(NOCK_MANY_TEXTS, groups->block->row_limit - groups->rows);
    groups->count = 0;
    groups->has_short_rows = groups->has_lines = false;
    for (bool has_more = most > 0 && !err->code; has_more && !groups->count;) {
        nock_csv_forget_rows(splitter);
        if (!(has_more = collect_rows(groups, most, err))) check_end(groups, err);
    }
    check_size(groups, err);
    if (err->code || !groups->count) return false;
    uint32_t start = splitter->marks.starts[groups->firsts[0]];
    groups->has_quotes = start < splitter->quotes_end;
    groups->has_inner_quotes = start < splitter->inner_quotes_end;
    return true;
}

int64_t nock_csv_line_of(nock_csv_groups *groups, int i) {
    const uint8_t *text = (const uint8_t *)groups->block->text;
    for (int k = 0; !groups->has_lines && k < groups->count; k++) {
        int64_t start = groups->splitter.marks.starts[groups->firsts[k]];
        groups->counted_lines +=
            nock_simd()->count_lines(text + groups->counted_bytes, start - groups->counted_bytes);
        groups->counted_bytes = start;
        groups->lines[k] = groups->block->first_line + groups->counted_lines;
    }
    groups->has_lines = true;
    return groups->lines[i];
}

static uint64_t gather(nock_csv_groups *groups, int64_t field) {
    const uint32_t *marks = groups->splitter.marks.starts + field;
    uint64_t empty = 0;
    for (int i = groups->count - 1; i >= 0; i--) {
        const uint32_t *mark = marks + groups->firsts[i];
        uint32_t start = mark[0], end = mark[1] - 1;
        groups->starts[i] = start;
        groups->ends[i] = end;
        empty += empty + (start == end);
    }
    return empty;
}

static uint64_t gather_from_short_rows(nock_csv_groups *groups, int64_t field) {
    const uint32_t *marks = groups->splitter.marks.starts;
    uint64_t empty = 0;
    for (int i = 0; i < groups->count; i++) {
        bool is_there = field < groups->counts[i];
        groups->starts[i] = is_there ? marks[groups->firsts[i] + field] : 0;
        groups->ends[i] = is_there ? marks[groups->firsts[i] + field + 1] - 1 : 0;
        empty |= (uint64_t)(groups->starts[i] == groups->ends[i]) << i;
    }
    return empty;
}

static nock_bytes value_at(const nock_texts *texts, int i) {
    return (nock_bytes){texts->data + texts->starts[i], texts->ends[i] - texts->starts[i]};
}

/* For a group without inner quotes, in which a field that starts with a quote ends with one. */
static uint64_t strip_quotes(nock_csv_groups *groups) {
    const char *text = groups->block->text, quote = groups->reader->quote;
    uint64_t quoted = 0;
    for (int i = groups->count - 1; i >= 0; i--) {
        uint32_t start = groups->starts[i], end = groups->ends[i];
        uint32_t is_quoted = (text[start] == quote) & (end - start > 1);
        groups->starts[i] = start + is_quoted;
        groups->ends[i] = end - is_quoted;
        quoted += quoted + is_quoted;
    }
    return quoted;
}

/* Values that differ from their fields need a buffer, and so then do the others. */
static uint64_t unquote(nock_csv_groups *groups, nock_texts *texts, nock_error *err) {
    char quote = groups->reader->quote;
    int64_t size = NOCK_TEXT_REACH + NOCK_TEXT_SLACK;
    bool must_copy = false;
    for (int i = 0; i < texts->count; i++) {
        nock_bytes field = value_at(texts, i);
        size += field.size;
        must_copy = must_copy || (nock_csv_starts_with_quote(field, quote) &&
                                  memchr(field.data + 1, quote, (size_t)field.size - 1) !=
                                      field.data + field.size - 1);
    }
    if (!must_copy) return strip_quotes(groups);
    if (!nock_vector_reserve(&groups->unquoted, size, err)) return 0;
    char *out = memset(groups->unquoted.data, 0, NOCK_TEXT_REACH);
    uint32_t end = NOCK_TEXT_REACH;
    uint64_t quoted = 0;
    for (int i = 0; i < texts->count; i++) {
        nock_bytes field = value_at(texts, i);
        quoted |= (uint64_t)nock_csv_starts_with_quote(field, quote) << i;
        groups->starts[i] = end;
        groups->ends[i] = end += (uint32_t)nock_csv_unquote(field, quote, out + end);
    }
    memset(out + end, 0, NOCK_TEXT_SLACK);
    texts->data = out;
    texts->size = end + NOCK_TEXT_SLACK;
    return quoted;
}

uint64_t nock_csv_values(nock_csv_groups *groups, int64_t field, nock_texts *texts,
                         nock_error *err) {
    const nock_csv_reader *reader = groups->reader;
    *texts = (nock_texts){groups->block->text, groups->block->size + NOCK_TEXT_SLACK,
                          groups->starts, groups->ends, groups->count};
    uint64_t nulls =
        groups->has_short_rows ? gather_from_short_rows(groups, field) : gather(groups, field);
    uint64_t quoted = groups->has_inner_quotes ? unquote(groups, texts, err)
                      : groups->has_quotes     ? strip_quotes(groups)
                                               : 0;
    if (err->code) texts->count = 0;
    if (reader->quotes_all) quoted = 0;
    for (int i = 0; reader->text.rules.null_count && i < texts->count; i++) {
        if (quoted >> i & 1 || !nock_is_given_null(&reader->text.rules, value_at(texts, i)))
            continue;
        nulls |= UINT64_C(1) << i;
        groups->ends[i] = groups->starts[i];
    }
    return nulls;
}
