#include "json/read/rows.h"

#include "simd/kernels.h"

/* Cutting */

enum { PIECE = 2048 };

/* The start of the last row that follows another on a later line, or 0. No string holds a line end,
 * and within a row a comma stands between two objects, so nothing before them needs a look. */
static int64_t find_row_on_new_line(const char *text, int64_t size) {
    for (int64_t at = size; at > 0;) {
        if (text[--at] != '{') continue;
        int64_t start = at;
        bool has_line_end = false;
        for (; at > 0 && nock_json_separates_rows(text[at - 1]); at--)
            has_line_end |= text[at - 1] == '\n' || text[at - 1] == '\r';
        if (has_line_end && at > 0 && text[at - 1] == '}') return start;
    }
    return 0;
}

/* At a bracket that closes no row. If it ends the array and the text, it is for the last block. */
static int64_t cut_behind_rows(const char *text, int64_t size, int64_t bracket) {
    int64_t at = bracket + 1;
    if (text[bracket] != ']') return at;
    while (at < size && nock_json_is_space(text[at])) at++;
    if (at == size) return 0;
    for (at++; at < size && nock_utf8_continues((uint8_t)text[at]);) at++;
    return at;
}

/* Passes over up to `*rows` rows from `end` on, and takes them off that count. */
static int64_t pass_rows(const char *text, int64_t size, int64_t end, int64_t *rows) {
    uint32_t marks[PIECE + NOCK_MARK_SLACK];
    nock_json_state state = {.skips_commas = true};
    int64_t depth = 0, left = *rows;
    for (int64_t at = end; at < size && left && depth >= 0 && !state.broken_end; at += PIECE) {
        int64_t count = nock_simd()->mark_json((const uint8_t *)text, at,
                                               nock_min(at + PIECE, size), &state, marks);
        for (int64_t i = 0; i < count && left && depth >= 0; i++) {
            depth += nock_json_opens(text[marks[i]]) ? 1 : -1;
            if (NOCK_UNLIKELY(depth < 0) && !end) end = cut_behind_rows(text, size, marks[i]);
            end = depth ? end : marks[i] + 1;
            left -= !depth;
        }
    }
    *rows = left;
    return end || depth < 0 ? end : state.broken_end;
}

int64_t nock_json_cut(const char *text, int64_t size, bool in_array) {
    int64_t rows = INT64_MAX;
    return pass_rows(text, size, in_array ? 0 : find_row_on_new_line(text, size), &rows);
}

int64_t nock_json_cut_rows(const char *text, int64_t size, int64_t rows) {
    int64_t end = pass_rows(text, size, 0, &rows);
    return rows ? 0 : end;
}

int64_t nock_json_count_members(nock_bytes text) {
    uint32_t marks[PIECE + NOCK_MARK_SLACK];
    nock_json_state state = {0};
    int64_t members = 1, depth = 0;
    for (int64_t at = 0; at < text.size && !state.broken_end; at += PIECE) {
        int64_t count = nock_simd()->mark_json((const uint8_t *)text.data, at,
                                               nock_min(at + PIECE, text.size), &state, marks);
        for (int64_t i = 0; i < count; i++) {
            char mark = text.data[marks[i]];
            if (mark == ',')
                members += depth == 1;
            else if ((depth += nock_json_opens(mark) ? 1 : -1) <= 0)
                return members;
        }
    }
    return members;
}

/* What lies between rows */

typedef struct framing {
    const char *end;
    bool in_array, is_last;
    bool follows_row;
    nock_json_scanner scanner;
} framing;

static framing framing_of(const nock_text_block *block, const char *text, bool in_array) {
    return (framing){text + block->size, in_array, block->is_last, !block->is_first, {0}};
}

static const char *skip_space(const framing *self, const char *at) {
    while (at < self->end && nock_json_is_space(*at)) at++;
    return at;
}

static const char *refuse_row(framing *self, const char *at) {
    nock_json_scanner *scanner = &self->scanner;
    if (*at == '[')
        return nock_json_fault(scanner, at,
                               "a row is an array; each must be an object, whose keys name the "
                               "columns");
    if (*at == ',' && !self->in_array)
        return nock_json_fault(
            scanner, at, "a comma stands between rows; remove it, or put all rows in [ and ]");
    if (*at == '"' || nock_json_starts_number(*at) || NOCK_JSON_HAS_WORD(at, "null") ||
        NOCK_JSON_HAS_WORD(at, "true") || NOCK_JSON_HAS_WORD(at, "false"))
        return nock_json_fault(scanner, at,
                               "a row is a bare value; each must be an object, whose keys name the "
                               "columns");
    if (NOCK_JSON_HAS_WORD(at, "\xEF\xBB\xBF"))
        return nock_json_fault(scanner, at,
                               "a byte order mark stands between rows, as in files that were "
                               "joined; give them as separate inputs");
    if (NOCK_JSON_HAS_WORD(at, "```"))
        return nock_json_fault(scanner, at,
                               "a Markdown code fence stands around the JSON; remove it");
    nock_json_fault_no_value(scanner, at);
    if (!strcmp(scanner->fault, "expected a value"))
        scanner->fault =
            self->follows_row || self->in_array
                ? "expected '{' to start a row"
                : "expected '{' to start a row; --skip passes over lines before the JSON";
    return NULL;
}

static const char *next_element(framing *self, const char *at) {
    at = skip_space(self, at);
    if (at == self->end) return self->is_last ? nock_json_fault(&self->scanner, at, "") : at;
    if (*at == ']') {
        at = skip_space(self, at + 1);
        if (at == self->end) return at;
        return nock_json_fault(&self->scanner, at,
                               "more text follows the array of rows; jq '.[]' makes one table of "
                               "several arrays");
    }
    if (!self->follows_row) return at;
    if (*at != ',') return nock_json_fault(&self->scanner, at, "expected ',' or ']' after a row");
    at = skip_space(self, at + 1);
    return at < self->end ? at : nock_json_fault(&self->scanner, at, "");
}

/* The brace that opens the next row, or else the end of the text, or NULL after a fault. */
NOCK_INLINE const char *next_row(framing *self, const char *at) {
    if (self->in_array)
        at = next_element(self, at);
    else
        while (at < self->end && nock_json_separates_rows(*at)) at++;
    if (at && at != self->end && *at != '{') return refuse_row(self, at);
    self->follows_row = true;
    return at;
}

nock_json_mark *nock_json_find_row(const nock_json_walk *walk, const nock_text_block *block,
                                   bool in_array, nock_json_mark *next) {
    framing rows = framing_of(block, walk->text, in_array);
    bool is_later = next != walk->marks;
    rows.follows_row |= is_later;
    const char *at = next_row(&rows, walk->text + (is_later ? next[-1] + 1 : 0));
    if (!at || at == rows.end) return at ? walk->end : NULL;
    while (next != walk->end && walk->text + *next < at) next++;
    return next != walk->end ? next : NULL;
}

/* Errors */

void nock_json_locate(const nock_text_block *block, const char *at, nock_error *err) {
    nock_error_prefix(err, "line %lld, column %lld", (long long)nock_text_block_line(block, at),
                      (long long)nock_text_block_column(block, at));
}

/* Whether a fault may be no more than a word or an escape that the end of the text cuts short. */
static bool is_cut_token(const char *at, const char *end) {
    enum { LONGEST = sizeof "\\ud83d\\ude00" };
    return at >= end || (end - at < LONGEST && !memchr(at, '}', (size_t)(end - at)));
}

/* `row` is where the row with the fault starts, or NULL for a fault between rows. */
static void report(nock_json_walk *walk, const nock_text_block *block, const char *at,
                   const char *fault, const char *row) {
    nock_error *err = walk->err;
    const char *end = block->text + block->size;
    while (end > block->text && nock_json_is_space(end[-1])) end--;
    long long row_line = row ? nock_text_block_line(block, row) : 0;
    nock_error_clear(err);
    if (at >= end && !row)
        nock_fail(err, NOCK_TRUNCATED, "the text ends before the ']' that closes the rows");
    else if (row && block->is_last && is_cut_token(at, end))
        nock_fail(err, NOCK_TRUNCATED, "the text ends inside the row that starts on line %lld",
                  row_line);
    else if (at >= end && at == block->text + block->size)
        nock_fail(err, NOCK_MALFORMED_TEXT,
                  "expected ',' or a closing bracket, in the row that "
                  "starts on line %lld",
                  row_line);
    else if (fault == nock_json_too_deep)
        nock_json_walk_fail_depth(walk, at);
    else if (fault == nock_json_half_pair)
        nock_fail(err, NOCK_MALFORMED_TEXT, "%s; --round reads it as U+FFFD", fault);
    else if (row && row_line != nock_text_block_line(block, at))
        nock_fail(err, NOCK_MALFORMED_TEXT, "%s, in the row that starts on line %lld", fault,
                  row_line);
    else
        nock_fail(err, NOCK_MALFORMED_TEXT, "%s", fault);
    nock_json_locate(block, at < end ? at : end, err);
}

bool nock_json_explain_malformed(nock_json_walk *walk, const nock_text_block *block,
                                 bool in_array) {
    if (walk->err->code == NOCK_NO_MEMORY) return false;
    nock_error failure = {0};
    char *text = nock_alloc_zeroed(1, block->size + NOCK_JSON_PADDING, &failure);
    if (!text) {
        *walk->err = failure;
        return false;
    }
    memcpy(text, block->text, (size_t)block->size);
    framing rows = framing_of(block, text, in_array);
    rows.scanner = nock_json_scanner_for(walk);
    const char *at = text, *row = NULL;
    const char *stop = walk->error_at ? text + (walk->error_at - block->text) : rows.end;
    for (int64_t count = 0; at && at <= stop && count < block->row_limit; count++) {
        at = row = next_row(&rows, at);
        if (at == rows.end) break;
        if (at) at = nock_json_skip_value(&rows.scanner, at, walk->depth + 1);
    }
    if (!at)
        report(walk, block, block->text + (rows.scanner.fault_at - text), rows.scanner.fault,
               row ? block->text + (row - text) : NULL);
    nock_free(text);
    nock_fail(walk->err, NOCK_INPUT_CHANGED, "the file changed while it was read");
    return !at;
}
