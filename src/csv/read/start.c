/* The start of a CSV input: the lines before the header, and the choice of its dialect. */
#include "csv/read/layout.h"

#include "base/names.h"
#include "csv/read/groups.h"

#include <stdio.h>

enum {
    FIRST_SAMPLE = 64 << 10,
    LARGE_SAMPLE = 16 << 20, /* the sample grows beyond this only to hold the header */
    ENOUGH_ROWS = 30,
    BLOCK_BYTES_PER_COLUMN = 1 << 10
};

typedef struct starting {
    nock_csv_reader *reader;
    char usual_delimiter;
    bool has_delimiter; /* from an option or a `sep=` line */
    bool may_have_titles, skips_lines;
    int64_t first_title_line, title_lines;
    nock_vector sample; /* a copy that ends with a line end if it is all that is left */
    bool is_all;
    nock_csv_layout layout;
} starting;

/* The one character that an option names; 0 for none, where `may_be_none` allows that. */
static char character_of(const char *text, const char *what, bool may_be_none, nock_error *err) {
    if (may_be_none && (!*text || nock_equal_ignoring_case(text, "none"))) return 0;
    if (nock_equal_ignoring_case(text, "tab") || !strcmp(text, "\\t")) return '\t';
    if (strlen(text) != 1 || (uint8_t)*text > 127 || *text == '\n' || *text == '\r')
        nock_fail(err, NOCK_MISUSE,
                  "the %s must be one ASCII character that ends no line, not \"%.20s\"", what,
                  text);
    return *text;
}

static uint8_t escapes_of(const char *text, nock_error *err) {
    if (!text || nock_equal_ignoring_case(text, "none")) return NOCK_ESCAPES_NONE;
    if (nock_equal_ignoring_case(text, "quoted")) return NOCK_ESCAPES_QUOTED;
    if (!nock_equal_ignoring_case(text, "all"))
        nock_fail(err, NOCK_MISUSE, "the escapes are none, quoted or all, not \"%.20s\"", text);
    return NOCK_ESCAPES_ALL;
}

static bool take_options(starting *self, const nock_text_input_options *options, nock_error *err) {
    nock_csv_reader *reader = self->reader;
    self->has_delimiter = options->delimiter != NULL;
    if (reader->text.rules.decimal == self->usual_delimiter) self->usual_delimiter = ';';
    reader->delimiter = self->usual_delimiter;
    reader->quote = '"';
    if (options->delimiter)
        reader->delimiter = character_of(options->delimiter, "delimiter", false, err);
    if (options->quote) reader->quote = character_of(options->quote, "quote", true, err);
    if (options->comment)
        reader->comment = character_of(options->comment, "comment mark", true, err);
    if (reader->delimiter == reader->quote)
        nock_fail(err, NOCK_MISUSE, "the delimiter and the quote must differ");
    reader->escapes = escapes_of(options->escapes, err);
    if (reader->escapes && (reader->delimiter == '\\' || reader->quote == '\\'))
        nock_fail(err, NOCK_MISUSE,
                  "a backslash that escapes cannot be the delimiter or the quote");
    reader->text.footer_lines = options->skip_footer;
    if (options->skip < NOCK_SKIP_NOTHING || options->skip_footer < 0)
        nock_fail(err, NOCK_MISUSE, "the number of lines to skip is negative");
    self->skips_lines = options->skip > 0 || options->skip_footer;
    reader->has_header = !options->no_header;
    reader->fills_rows = options->fill_rows;
    reader->keeps_empty_rows = options->keep_empty_rows || reader->text.schema;
    reader->text.rules.has_null_words = reader->text.rules.has_any_case = true;
    self->may_have_titles = !options->skip && reader->has_header;
    return !err->code;
}

static bool is_line_end(char c) { return c == '\n' || c == '\r'; }

/* The next line with the first byte of its end. It is empty at the end of the input. */
static nock_bytes peek_line(nock_text_reader *text, nock_error *err) {
    for (int64_t size = 0, most = FIRST_SAMPLE;; most = nock_max(most, 2 * size)) {
        nock_bytes next =
            nock_text_peek(text, size + 1 + size / 8 * (size >= FIRST_SAMPLE), most, err);
        if (next.size <= size) return next;
        for (; size < next.size; size++)
            if (is_line_end(next.data[size])) return (nock_bytes){next.data, size + 1};
        if (size <= nock_text_longest_row(text)) continue;
        nock_text_fail_long_row(text, nock_text_next_line(text), err);
        return nock_string("");
    }
}

static bool starts_with(nock_bytes line, const char *text) {
    return line.size >= (int64_t)strlen(text) && !memcmp(line.data, text, strlen(text));
}

static bool starts_with_sep(nock_bytes line) {
    return starts_with(line, "sep=") || starts_with(line, "SEP=");
}

/* Excel reads a first line such as `sep=;`, perhaps in quotes. */
static bool read_separator_line(starting *self, nock_bytes line) {
    if (line.size && is_line_end(line.data[line.size - 1])) line.size--;
    if (line.size == 7 && line.data[0] == '"' && line.data[6] == '"')
        line = (nock_bytes){line.data + 1, 5};
    if (line.size != 5 || !starts_with_sep(line)) return false;
    char mark = line.data[4];
    if ((mark & 0x80) || !mark || mark == self->reader->quote || mark == '\\') return false;
    if (!self->has_delimiter) self->reader->delimiter = mark;
    return self->has_delimiter = true;
}

static void note_titles(starting *self, int64_t first_line, int64_t lines) {
    if (!self->title_lines) self->first_title_line = first_line;
    self->title_lines = first_line + lines - self->first_title_line;
}

/* Whether another comment follows one that looks like no row. The last may be the header. */
static bool is_inner_comment(nock_text_reader *text, nock_bytes line, nock_error *err) {
    if (!starts_with(line, "##") && !starts_with(line, "# ") && !starts_with(line, "#\n") &&
        !starts_with(line, "#\r"))
        return false;
    nock_bytes more = nock_text_peek(text, line.size + 2, line.size + 2, err);
    int64_t next = line.size + (more.size > line.size && more.data[line.size] == '\n' &&
                                more.data[line.size - 1] == '\r');
    return next < more.size && more.data[next] == '#';
}

/* Passes over the lines that need no delimiter to be told from rows, however many they are. */
static void pass_preamble(starting *self, int64_t skip, nock_error *err) {
    const nock_csv_reader *reader = self->reader;
    nock_text_reader *text = &self->reader->text;
    const nock_type *wanted = text->schema ? text->schema->type : NULL;
    bool skips_blanks = reader->has_header && (!wanted || wanted->field_count);
    bool skips_comments =
        self->may_have_titles && !(wanted && wanted->field_count && *wanted->fields[0].name == '#');
    bool may_name_delimiter =
        !(wanted && wanted->field_count && starts_with_sep(nock_field_name(wanted->fields)));
    for (int64_t lines = 0; !err->code; lines++) {
        nock_bytes line = peek_line(text, err);
        if (!line.size) return;
        if (!lines && self->may_have_titles && !wanted && starts_with(line, "```"))
            nock_fail(err, NOCK_MALFORMED_TEXT,
                      "line 1 opens a Markdown code block; give --skip 1 --skip-footer 1 to read "
                      "what is inside, or --skip 0 if the line is the header");
        bool is_skipped = (!lines && may_name_delimiter && read_separator_line(self, line)) ||
                          lines < skip || (reader->comment && *line.data == reader->comment) ||
                          (skips_blanks && !nock_without_spaces(line).size);
        if (!is_skipped && !(skips_comments && is_inner_comment(text, line, err))) return;
        if (!is_skipped) note_titles(self, nock_text_next_line(text), 1);
        if (!err->code) nock_text_pass(text, line.size);
    }
}

static nock_bytes sample_of(const starting *self) {
    return (nock_bytes){(const char *)self->sample.data, self->sample.size};
}

static bool lay_out(starting *self, char delimiter, nock_error *err) {
    return nock_csv_find_layout(&self->layout, self->reader, sample_of(self), delimiter,
                                self->may_have_titles, err);
}

static bool has_too_many_fields(const nock_csv_layout *layout) {
    return nock_csv_unfinished_row(&layout->splitter).count > NOCK_CSV_MOST_COLUMNS;
}

/* MySQL leaves a CR in a value as it is, so where rows end with LF, that is all that ends them. */
static bool ends_rows_with_feeds(nock_bytes sample) {
    int64_t balance = 0, feeds = 0;
    for (int64_t i = 1; i < sample.size; i++) {
        if (sample.data[i] != '\n' || sample.data[i - 1] == '\\') continue;
        feeds++;
        balance += sample.data[i - 1] == '\r' ? -1 : 1;
    }
    return feeds && balance >= 0;
}

/* Whether the sample's last line may end within quotes under a delimiter that is yet to be tried.
 */
static bool may_end_in_quotes(const starting *self) {
    if (self->has_delimiter || self->layout.matches_schema || !self->reader->quote) return false;
    bool is_odd = false, was_odd = false;
    for (int64_t i = 0; i < self->sample.size; i++) {
        is_odd ^= self->sample.data[i] == (uint8_t)self->reader->quote;
        if (is_line_end((char)self->sample.data[i])) was_odd = is_odd;
    }
    return was_odd;
}

/* A pipe that is in a hurry is waited on only for the rows that are needed anyway. */
static bool take_sample(starting *self, nock_error *err) {
    nock_text_reader *text = &self->reader->text;
    int64_t wanted = ENOUGH_ROWS, longest = nock_text_longest_row(text);
    if (text->is_hasty)
        wanted =
            nock_min(wanted, self->reader->has_header + (text->schema ? 1 : text->sample_rows));
    for (int64_t least = text->is_hasty ? 1 : FIRST_SAMPLE;;) {
        nock_bytes bytes = nock_text_peek(text, least, nock_max(least, FIRST_SAMPLE), err);
        self->is_all = bytes.size < least;
        self->sample.size = 0;
        int64_t size = nock_text_before_footer(text, bytes);
        nock_vector_append(&self->sample, bytes.data, size, err);
        if (self->is_all && size && !is_line_end(bytes.data[size - 1]))
            nock_vector_append(&self->sample, "\n", 1, err);
        if (err->code) return false;
        self->reader->keeps_returns =
            nock_csv_is_dump(self->reader) && ends_rows_with_feeds((nock_bytes){bytes.data, size});
        if (!lay_out(self, self->reader->delimiter, err)) return false;
        int count = self->layout.count;
        if (self->is_all || count >= ENOUGH_ROWS || (count >= wanted && !may_end_in_quotes(self)) ||
            has_too_many_fields(&self->layout) ||
            (bytes.size >= LARGE_SAMPLE / (count > 2 ? 16 : 1) &&
             (count || self->layout.splitter.next_start > LARGE_SAMPLE / 16)))
            return true;
        if (bytes.size > longest)
            return count || nock_text_fail_long_row(text, nock_text_next_line(text), err);
        least = bytes.size < FIRST_SAMPLE ? bytes.size + 1 : nock_min(4 * bytes.size, longest + 1);
    }
}

/* How well a delimiter suits the sample. An earlier member counts for more, and greater is better.
 */
enum { MATCHES_SCHEMA, SPLITS, MOSTLY_FITS, HAS_NO_TITLES, FITTING_SHARE, IS_CLEAN, MERITS };

typedef struct merits {
    int64_t of[MERITS];
} merits;

static merits merits_of(const nock_csv_layout *layout) {
    merits found = {{layout->matches_schema}};
    int rows = layout->count - layout->header;
    bool splits_values = rows == 1;
    for (int i = layout->header + 1; i < layout->count; i++)
        splits_values |= layout->rows[i].row.count > 1;
    if (!rows || layout->value_fields < 2 || !splits_values) return found;
    found.of[SPLITS] = true;
    found.of[MOSTLY_FITS] = 5 * layout->fitting_rows >= 4 * rows;
    found.of[HAS_NO_TITLES] = !layout->header;
    found.of[FITTING_SHARE] = 1000 * layout->fitting_rows / rows;
    found.of[IS_CLEAN] = -nock_csv_count_other_delimiters(layout);
    return found;
}

/* The first merit in which the two differ, or MERITS. */
static int first_difference(const merits *a, const merits *b) {
    int k = 0;
    while (k < MERITS && a->of[k] == b->of[k]) k++;
    return k;
}

/* Whether most rows have the delimiter, though it does not make a table of them. */
static bool is_in_most_rows(const nock_csv_layout *layout) {
    int count = 0;
    for (int i = 0; i < layout->count; i++) count += layout->rows[i].row.count > 1;
    return count > 1 && 2 * count > layout->count;
}

/* With a decimal comma, commas part fields only if the usual delimiter does not, and the first row
 * is more than a number. */
static bool rules_out_comma(const starting *self) {
    const nock_csv_layout *layout = &self->layout;
    merits usual = merits_of(layout);
    return (usual.of[SPLITS] && usual.of[HAS_NO_TITLES]) ||
           (layout->count && layout->rows[0].row.count == 1 && nock_csv_count_typed(layout, 0));
}

/* What nock wrote must read back under its schema. In CSV it quotes values that hold any of the
 * delimiters but the bar. */
static bool may_lie_in_own_values(const starting *self, char delimiter) {
    return delimiter == '|' || self->usual_delimiter == '\t' ||
           memchr(self->sample.data, '"', (size_t)self->sample.size);
}

static bool choose_delimiter(starting *self, nock_error *err) {
    nock_csv_reader *reader = self->reader;
    bool is_settled = self->layout.matches_schema;
    if (self->has_delimiter || (is_settled && reader->has_header)) return true;
    char others[sizeof NOCK_CSV_DELIMITERS] = "", *end = others;
    for (const char *other = NOCK_CSV_DELIMITERS; *other; other++)
        if (*other != self->usual_delimiter && *other != reader->quote &&
            !(*other == reader->text.rules.decimal && rules_out_comma(self)) &&
            memchr(self->sample.data, *other, (size_t)self->sample.size))
            *end++ = *other;
    if (!*others) return true;
    merits best = merits_of(&self->layout);
    char rival = 0, stray = 0;
    for (const char *other = others; *other; other++) {
        if (!lay_out(self, *other, err)) return false;
        merits found = merits_of(&self->layout);
        int k = first_difference(&found, &best);
        if (is_settled && found.of[MATCHES_SCHEMA] && may_lie_in_own_values(self, *other))
            k = MERITS;
        if (is_in_most_rows(&self->layout)) stray = *other;
        if (k == MERITS) rival = *other;
        if (k == MERITS || found.of[k] < best.of[k]) continue;
        rival = 0;
        best = found;
        reader->delimiter = *other;
    }
    if (best.of[SPLITS] && rival)
        nock_text_notice(
            &reader->text, "the delimiter is taken to be %s, but %s fits too; --delimiter chooses",
            nock_csv_delimiter_word(reader->delimiter).text, nock_csv_delimiter_word(rival).text);
    if (!lay_out(self, reader->delimiter, err)) return false;
    if (self->usual_delimiter == '\t' && reader->delimiter != '\t')
        nock_text_notice(&reader->text,
                         "the delimiter is taken to be %s, not tab; --delimiter chooses",
                         nock_csv_delimiter_word(reader->delimiter).text);
    if (stray && stray != reader->text.rules.decimal && self->layout.value_fields == 1 &&
        !best.of[MATCHES_SCHEMA])
        nock_text_notice(&reader->text,
                         "it is read as one column, since the first row has no %s; if that is the "
                         "delimiter, give --delimiter, and --skip for any titles",
                         nock_csv_delimiter_word(stray).text);
    return true;
}

/* The traits of the sample's values of a field, if they are all numbers. */
static uint32_t number_traits(const starting *self, int64_t field) {
    const nock_csv_reader *reader = self->reader;
    const nock_csv_layout *layout = &self->layout;
    /* With a comma expected, a point is sure only if it cannot separate thousands. */
    nock_text_rules rules[2] = {reader->text.rules, reader->text.rules};
    rules[1].decimal = ',';
    nock_text_facts facts[2] = {0};
    for (int i = layout->header + reader->has_header; i < layout->count; i++) {
        if (field >= layout->rows[i].row.count) continue;
        nock_bytes text = nock_csv_sample_value(layout, i, field);
        if (nock_is_given_null(&rules[0], text)) continue;
        for (int k = 0; k < 2; k++) nock_text_facts_add_one(&facts[k], &rules[k], text);
        if (facts[0].counts[NOCK_FAMILY_TEXT]) return 0;
    }
    return (facts[0].traits & NOCK_COMMA_IS_DECIMAL) |
           (facts[1].traits & (NOCK_HAS_POINT | NOCK_POINT_IS_DECIMAL));
}

/* A mark that some columns clearly use settles what the others leave open. */
static void choose_decimal_mark(const starting *self) {
    enum { MOST_COLUMNS = 256 };
    nock_csv_reader *reader = self->reader;
    nock_text_rules *rules = &reader->text.rules;
    if (rules->decimal_is_given || reader->delimiter == ',') return;
    rules->may_have_commas = true;
    const nock_type *wanted = reader->text.schema ? reader->text.schema->type : NULL;
    uint32_t traits = 0;
    for (int64_t i = 0; i < nock_min(reader->value_fields, MOST_COLUMNS); i++) {
        nock_type_id id = wanted ? wanted->fields[i].type->id : NOCK_FLOAT64;
        if (nock_id_is_float(id) || nock_id_is_decimal(id))
            traits |= number_traits(self, reader->field_of ? reader->field_of[i] : i);
    }
    if ((traits & ~(uint32_t)NOCK_HAS_POINT) == NOCK_COMMA_IS_DECIMAL) rules->decimal = ',';
    /* Semicolons are the custom where a point separates thousands. */
    if (traits == NOCK_HAS_POINT && reader->delimiter == ';')
        nock_text_notice(&reader->text,
                         "numbers such as 1.234 are read as fractions; if the point separates "
                         "thousands, name the decimal mark with --decimal");
}

/* The sample up to `end`, as a block that knows its lines. */
static nock_text_block block_until(const starting *self, const char *end) {
    const char *text = sample_of(self).data;
    return (nock_text_block){
        .text = text, .size = end - text, .first_line = nock_text_next_line(&self->reader->text)};
}

static bool check_header(const starting *self, nock_csv_row row, nock_error *err) {
    const nock_csv_splitter *splitter = &self->layout.splitter;
    const char *start = nock_csv_field_start(splitter, row, 0);
    nock_text_block block = block_until(self, nock_csv_field_start(splitter, row, row.count));
    if (memchr(start, 0, (size_t)(block.text + block.size - start)) && !self->layout.matches_schema)
        return nock_fail(
            err, NOCK_INVALID_UTF8,
            "line %lld has a zero byte; if the text is UTF-16, give --encoding utf-16le "
            "or utf-16be",
            (long long)nock_text_block_line(&block, start));
    if (block.text + block.size - start > nock_text_longest_row(&self->reader->text))
        return nock_text_fail_long_row(&self->reader->text, nock_text_block_line(&block, start),
                                       err);
    return nock_text_check_encoding(&block, err) &&
           nock_csv_check_quotes(self->reader, &block, splitter, row, err);
}

/* For a sample without a whole row. */
static bool start_without_rows(starting *self, nock_error *err) {
    nock_csv_reader *reader = self->reader;
    const nock_csv_splitter *splitter = &self->layout.splitter;
    nock_csv_row rest = nock_csv_unfinished_row(splitter);
    nock_text_block block = block_until(self, nock_csv_field_start(splitter, rest, rest.count - 1));
    long long line = nock_text_block_line(&block, block.text + block.size);
    if (has_too_many_fields(&self->layout))
        return nock_fail(err, NOCK_LIMIT_FIELDS,
                         "line %lld: there are more columns than the limit of %d", line,
                         NOCK_CSV_MOST_COLUMNS);
    if (self->is_all && splitter->scan.is_in_quotes)
        return nock_fail(
            err, NOCK_MALFORMED_TEXT,
            "line %lld, field %lld: the quote that opens the field is not closed; close "
            "it, or give --quote none",
            line, (long long)rest.count);
    if (self->skips_lines && self->is_all)
        nock_text_notice(&reader->text, "no row is left between --skip and --skip-footer");
    if (reader->has_header && reader->text.schema)
        nock_text_pass(&reader->text, peek_line(&reader->text, err).size);
    return nock_csv_name_columns(reader, splitter, (nock_csv_row){0}, 0, err);
}

static void report_start(const starting *self) {
    const nock_csv_reader *reader = self->reader;
    const nock_csv_layout *layout = &self->layout;
    if (self->title_lines)
        nock_text_notice(&reader->text,
                         "skipped %lld title line%s above the header on line %lld; --skip says how "
                         "many there are",
                         (long long)self->title_lines, self->title_lines > 1 ? "s" : "",
                         (long long)reader->header_line);
    if (!reader->has_header || reader->text.schema) return;
    int64_t typed = nock_csv_count_typed(layout, layout->header);
    bool is_like_next = typed && layout->header + 1 < layout->count &&
                        typed == nock_csv_count_typed(layout, layout->header + 1);
    if (is_like_next || 2 * typed >= nock_min(reader->named_fields, 256))
        nock_text_notice(&reader->text,
                         "the names on line %lld look like values; if they are, give --no-header",
                         (long long)reader->header_line);
    else if (nock_csv_is_mostly_unnamed(layout))
        nock_text_notice(&reader->text,
                         "most columns have no name on line %lld; if it is a title, give --skip",
                         (long long)reader->header_line);
}

static bool read_header(starting *self, nock_error *err) {
    nock_csv_reader *reader = self->reader;
    const nock_csv_layout *layout = &self->layout;
    if (!layout->count) return start_without_rows(self, err);
    nock_csv_row row = layout->rows[layout->header].row;
    if (!check_header(self, row, err)) return false;
    reader->row_fields = layout->row_fields;
    reader->value_fields = layout->value_fields;
    reader->named_fields = layout->named_fields;
    if (reader->text.schema && !reader->has_header) reader->row_fields = 0;
    nock_csv_find_habits(layout, reader);
    nock_text_block block =
        block_until(self, nock_csv_field_start(&layout->splitter, row, row.count));
    if (reader->has_header)
        reader->header_line =
            nock_text_block_line(&block, nock_csv_field_start(&layout->splitter, row, 0));
    if (layout->header || self->title_lines)
        note_titles(self, block.first_line, reader->header_line - block.first_line);
    if (!nock_csv_name_columns(reader, &layout->splitter, row, layout->has_row_names, err))
        return false;
    choose_decimal_mark(self);
    report_start(self);
    if (reader->has_header)
        nock_text_pass(&reader->text, nock_text_peek(&reader->text, 1, block.size, err).size);
    return !err->code;
}

static void set_properties(nock_csv_reader *reader, nock_error *err) {
    const nock_text_rules *rules = &reader->text.rules;
    nock_csv_word delimiter = nock_csv_delimiter_word(reader->delimiter);
    char header[32] = "none";
    if (reader->header_line)
        snprintf(header, sizeof header, "line %lld", (long long)reader->header_line);
    nock_pair pairs[] = {
        {nock_string("delimiter"), reader->delimiter > ' ' ? (nock_bytes){&reader->delimiter, 1}
                                                           : nock_string(delimiter.text)},
        {nock_string("quote"),
         reader->quote ? (nock_bytes){&reader->quote, 1} : nock_string("none")},
        {nock_string("header"), nock_string(header)},
        {nock_string("null"),
         nock_string(reader->quotes_nulls ? "an empty field, or \"\"" : "an empty field")},
        {nock_string("decimal"), nock_string(rules->decimal == ',' ? "," : ".")}};
    reader->text.head.properties =
        nock_schema_make(NULL, (nock_metadata){pairs, NOCK_COUNT(pairs)}, err);
}

bool nock_csv_start(nock_csv_reader *reader, char usual_delimiter, const nock_read_options *options,
                    nock_error *err) {
    static const nock_text_input_options defaults;
    const nock_text_input_options *text = options->text ? options->text : &defaults;
    starting *self = nock_alloc_zeroed(1, sizeof *self, err);
    if (!self) return false;
    self->reader = reader;
    self->usual_delimiter = usual_delimiter;
    if (take_options(self, text, err)) pass_preamble(self, text->skip, err);
    if (!err->code && take_sample(self, err) && choose_delimiter(self, err) &&
        read_header(self, err))
        set_properties(reader, err);
    nock_csv_splitter_free(&self->layout.splitter);
    nock_vector_free(&self->sample);
    nock_free(self);
    if (err->code) return false;
    reader->text.block_size =
        nock_text_block_size_for(reader->value_fields, BLOCK_BYTES_PER_COLUMN);
    reader->is_surveyed_first =
        !reader->text.schema && reader->value_fields != reader->named_fields;
    if (!reader->text.schema && !reader->is_surveyed_first)
        reader->text.head.stored = nock_schema_retain(reader->header);
    return true;
}
