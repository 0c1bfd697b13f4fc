#include "csv/read/layout.h"

/* No more fields of a row are looked at. */
enum { MOST_FIELDS = 256 };

nock_bytes nock_csv_sample_value(const nock_csv_layout *layout, int row, int64_t field) {
    nock_bytes text = nock_csv_field(&layout->splitter, layout->rows[row].row, field);
    char quote = (char)layout->splitter.scan.quote;
    if (text.size > 1 && nock_csv_starts_with_quote(text, quote) &&
        text.data[text.size - 1] == quote)
        text = (nock_bytes){text.data + 1, text.size - 2};
    return nock_without_spaces(text);
}

static bool is_typed(nock_bytes text) {
    nock_text_facts facts = {0};
    nock_text_facts_add_one(&facts, &(nock_text_rules){0}, text);
    return !facts.counts[NOCK_FAMILY_TEXT] && !facts.counts[NOCK_FAMILY_BOOL] &&
           !(facts.traits & NOCK_NOT_FINITE);
}

static bool is_year(nock_bytes text) {
    int64_t year;
    return text.size == 4 && !nock_parse_integer(text, true, 8, &year) && year >= 1700 &&
           year <= 2200;
}

int64_t nock_csv_count_typed(const nock_csv_layout *layout, int row) {
    int64_t count = 0;
    for (int64_t i = 0; i < nock_min(layout->rows[row].extent, MOST_FIELDS); i++) {
        nock_bytes text = nock_csv_sample_value(layout, row, i);
        count += is_typed(text) && !is_year(text);
    }
    return count;
}

int64_t nock_csv_count_other_delimiters(const nock_csv_layout *layout) {
    int64_t count = 0;
    for (int row = layout->header; row < layout->count; row++) {
        for (int64_t i = 0; i < nock_min(layout->rows[row].extent, MOST_FIELDS); i++) {
            nock_bytes field = nock_csv_field(&layout->splitter, layout->rows[row].row, i);
            bool has_other = false;
            for (const char *other = NOCK_CSV_DELIMITERS; *other; other++)
                has_other |= memchr(field.data, *other, (size_t)field.size) != NULL;
            count += has_other && !is_typed(field) &&
                     !nock_csv_starts_with_quote(field, (char)layout->splitter.scan.quote);
        }
    }
    return count;
}

bool nock_csv_is_mostly_unnamed(const nock_csv_layout *layout) {
    if (layout->header + 1 == layout->count) return false;
    int64_t names = 0;
    for (int64_t i = 0; i < layout->rows[layout->header].extent; i++)
        names += nock_csv_sample_value(layout, layout->header, i).size > 0;
    return 2 * names < layout->rows[layout->header + 1].extent;
}

static void collect_rows(nock_csv_layout *layout, const nock_csv_reader *reader, nock_error *err) {
    enum { MOST_MARKS = 8 << 20 };
    nock_csv_splitter *splitter = &layout->splitter;
    nock_csv_row row;
    for (bool follows_blank = false; layout->count < NOCK_CSV_SAMPLE_ROWS &&
                                     splitter->next_start < MOST_MARKS &&
                                     nock_csv_next_row(splitter, &row, err);) {
        if (reader->comment && *nock_csv_field_start(splitter, row, 0) == reader->comment) continue;
        int64_t extent = nock_csv_row_extent(splitter, row);
        if (extent)
            layout->rows[layout->count++] = (nock_csv_sample_row){row, extent, follows_blank};
        follows_blank = !extent;
    }
}

/* The most common number of fields from row `first` on, of those that are at least `least`. */
static int64_t usual_count(const nock_csv_layout *layout, int first, int64_t least) {
    int64_t usual = 0;
    for (int i = first, most = 0; i < layout->count; i++) {
        int64_t count = layout->rows[i].row.count;
        if (count < least || count == usual) continue;
        int same = 0;
        for (int k = i; k < layout->count; k++) same += layout->rows[k].row.count == count;
        if (same > most) usual = count;
        most = same > most ? same : most;
    }
    return usual;
}

static int64_t widest_extent(const nock_csv_layout *layout, int first, int64_t count) {
    int64_t widest = 0;
    for (int i = first; i < layout->count; i++)
        if (layout->rows[i].row.count == count) widest = nock_max(widest, layout->rows[i].extent);
    return widest;
}

static const char *start_of(const nock_csv_layout *layout, int row) {
    return nock_csv_field_start(&layout->splitter, layout->rows[row].row, 0);
}

/* A title is much narrower than the table, or a comment, or set apart by a blank line. The row has
 * another behind it. */
static bool may_be_title(const nock_csv_layout *layout, int i, int64_t usual, int64_t width) {
    const nock_csv_sample_row *row = &layout->rows[i];
    const char *start = start_of(layout, i);
    if (*start == '#' && (row->row.count != usual || *start_of(layout, i + 1) == '#' ||
                          (start[1] == ' ' && !nock_csv_count_typed(layout, i + 1))))
        return true;
    bool is_other_width = row[1].extent > row->row.count || row->extent > row[1].row.count;
    return 2 * row->extent <= width || (row[1].follows_blank && is_other_width);
}

static bool starts_with_phrase(const nock_csv_layout *layout) {
    nock_bytes title = nock_csv_sample_value(layout, 0, 0);
    return layout->rows[0].extent == 1 && memchr(title.data, ' ', (size_t)title.size);
}

/* Above one column, any title may be its name and the rest its values. So only comments are
 * skipped, and only if a name and then a number, date or time follow them. */
static int find_lone_header(const nock_csv_layout *layout) {
    int header = 0;
    while (header < layout->count && !memcmp(start_of(layout, header), "# ", 2)) header++;
    if (header + 1 >= layout->count) return 0;
    nock_bytes name = nock_csv_sample_value(layout, header, 0);
    bool is_value =
        is_typed(name) || nock_is_null_word(&(nock_text_rules){.has_null_words = true}, name);
    return !is_value && nock_csv_count_typed(layout, header + 1) ? header : 0;
}

/* Rows are skipped only if the one behind them looks like names, and something else agrees. */
static int find_header(const nock_csv_layout *layout) {
    int64_t usual = usual_count(layout, 0, 2), width = widest_extent(layout, 0, usual);
    if (!usual) return find_lone_header(layout);
    int header = 0;
    while (header + 1 < layout->count && may_be_title(layout, header, usual, width)) header++;
    if (!header || 2 * layout->rows[header].extent <= width || nock_csv_count_typed(layout, header))
        return 0;
    bool is_comment = *start_of(layout, 0) == '#';
    if (is_comment && *start_of(layout, header) == '#' && layout->rows[0].row.count == usual)
        return 0;
    bool has_typed_rows = false;
    for (int i = header + 1; i < layout->count && !has_typed_rows; i++)
        has_typed_rows = nock_csv_count_typed(layout, i) > 0;
    bool is_apart = layout->rows[header].follows_blank;
    return has_typed_rows || is_apart || (is_comment && layout->rows[0].row.count != usual) ||
                   (starts_with_phrase(layout) && width > 2)
               ? header
               : 0;
}

static bool is_quoted(const nock_csv_layout *layout, int row, int64_t field) {
    return nock_csv_starts_with_quote(
        nock_csv_field(&layout->splitter, layout->rows[row].row, field),
        (char)layout->splitter.scan.quote);
}

/* R quotes the names and the row names. Without that, such rows are more likely at fault. */
static bool has_row_names(const nock_csv_layout *layout) {
    int64_t names = layout->rows[layout->header].row.count;
    for (int64_t i = 0; i < names; i++)
        if (!is_quoted(layout, layout->header, i)) return false;
    bool quotes_all = true;
    for (int i = layout->header + 1; i < layout->count; i++) {
        if (layout->rows[i].row.count != names + 1 || !is_quoted(layout, i, 0)) return false;
        for (int64_t k = 1; k <= names; k++) quotes_all &= is_quoted(layout, i, k);
    }
    return layout->header + 1 < layout->count &&
           (!quotes_all || nock_bytes_equal(nock_csv_sample_value(layout, layout->header + 1, 0),
                                            nock_string("1")));
}

static void count_fields(nock_csv_layout *layout, const nock_csv_reader *reader) {
    const nock_csv_sample_row *first = &layout->rows[layout->header];
    int64_t usual = usual_count(layout, layout->header + 1, 1);
    layout->row_fields = layout->value_fields = first->row.count;
    layout->named_fields = reader->has_header ? first->extent : first->row.count;
    int same = 0;
    for (int i = layout->header + 1; i < layout->count; i++)
        same += layout->rows[i].row.count == usual;
    /* Either the header or all the other rows end with a delimiter. */
    if (reader->has_header && usual >= first->extent &&
        same == layout->count - layout->header - 1 &&
        widest_extent(layout, layout->header + 1, usual) <= first->row.count) {
        layout->row_fields = usual;
    } else if (reader->has_header && has_row_names(layout)) {
        layout->has_row_names = true;
        layout->row_fields = layout->value_fields = layout->named_fields = usual;
    }
    for (int i = layout->header; i < layout->count; i++)
        layout->fitting_rows +=
            i == layout->header || layout->rows[i].row.count == layout->row_fields;
}

/* With `may_lack`, only the first row must have all the fields. */
static bool all_rows_have(const nock_csv_layout *layout, int64_t fields, bool may_lack) {
    for (int i = 0; i < (may_lack ? 1 : layout->count); i++)
        if (layout->rows[i].row.count != fields) return false;
    return true;
}

static bool lay_out(nock_csv_layout *layout, const nock_csv_reader *reader, nock_bytes sample,
                    nock_field_scan scan, bool may_have_titles, nock_error *err) {
    *layout = (nock_csv_layout){.splitter = {sample.data, sample.size, scan,
                                             .starts = layout->splitter.starts,
                                             .line_ends = layout->splitter.line_ends}};
    collect_rows(layout, reader, err);
    if (err->code || !layout->count) return !err->code;
    const nock_schema *schema = reader->text.schema;
    if (schema)
        layout->matches_schema =
            reader->has_header
                ? nock_csv_row_matches_schema(reader, &layout->splitter, layout->rows[0].row, err)
                : all_rows_have(layout, schema->type->field_count, reader->fills_rows);
    if (may_have_titles && !layout->matches_schema) layout->header = find_header(layout);
    count_fields(layout, reader);
    return !err->code;
}

static char first_byte(const nock_csv_layout *layout, int row, int64_t field) {
    return *nock_csv_field_start(&layout->splitter, layout->rows[row].row, field);
}

static bool has_leading_space(const nock_csv_layout *layout, int row) {
    for (int64_t k = 1; k < nock_min(layout->rows[row].extent, MOST_FIELDS); k++)
        if (first_byte(layout, row, k) == ' ') return true;
    return false;
}

/* Whether a space or a quote follows every delimiter that a value follows. */
static bool is_padded(const nock_csv_layout *layout) {
    for (int i = layout->header; i < layout->count; i++)
        for (int64_t k = 1; k < layout->rows[i].extent; k++)
            if (first_byte(layout, i, k) != ' ' && !is_quoted(layout, i, k) &&
                nock_csv_field(&layout->splitter, layout->rows[i].row, k).size)
                return false;
    return layout->header < layout->count && has_leading_space(layout, layout->header);
}

/* A schema is for reading back exactly what was written, so under one no space is padding. */
bool nock_csv_find_layout(nock_csv_layout *layout, const nock_csv_reader *reader, nock_bytes sample,
                          char delimiter, bool may_have_titles, nock_error *err) {
    nock_field_scan scan = nock_csv_scan_of(reader);
    scan.delimiter = (uint8_t)delimiter;
    if (!lay_out(layout, reader, sample, scan, may_have_titles, err)) return false;
    if (reader->text.schema || delimiter == ' ' || reader->quote == ' ' || !layout->count ||
        !has_leading_space(layout, layout->header))
        return true;
    scan.is_padded = true;
    if (!lay_out(layout, reader, sample, scan, may_have_titles, err) || is_padded(layout))
        return !err->code;
    scan.is_padded = false;
    return lay_out(layout, reader, sample, scan, may_have_titles, err);
}

static bool has_numbers(const nock_schema *schema) {
    for (int64_t i = 0; i < schema->type->field_count; i++) {
        nock_type_id id = schema->type->fields[i].type->id;
        if (nock_id_is_integer(id) || nock_id_is_float(id) || nock_id_is_decimal(id)) return true;
    }
    return false;
}

/* R quotes only text, but its row names are text that looks like numbers. */
void nock_csv_find_habits(const nock_csv_layout *layout, nock_csv_reader *reader) {
    const nock_schema *schema = reader->text.schema;
    bool has_bare = false, has_typed = schema && has_numbers(schema);
    bool has_row_names =
        layout->has_row_names ||
        (reader->has_header && !nock_csv_sample_value(layout, layout->header, 0).size);
    for (int i = layout->header; i < layout->count && !has_bare; i++) {
        for (int64_t k = 0; k < nock_min(layout->rows[i].row.count, layout->named_fields); k++)
            has_bare |= !is_quoted(layout, i, k);
        if (!has_typed && !schema && i > layout->header)
            has_typed = nock_csv_count_typed(layout, i) >
                        (has_row_names && is_typed(nock_csv_sample_value(layout, i, 0)));
    }
    reader->quotes_all = layout->count - layout->header > 1 && !has_bare && has_typed;
    reader->quotes_nulls = reader->quotes_all && !schema;
    reader->is_padded = layout->splitter.scan.is_padded;
}
