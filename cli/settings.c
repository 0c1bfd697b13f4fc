/* The table of options, from which both their parsing and their help come. */
#include "settings.h"

#include "system.h"
#include "terminal.h"
#include "values.h"

#include <getopt.h>
#include <stdlib.h>

/* Where an option has a letter, the letter is its key. */
enum key {
    APPEND = 256,
    BATCHES,
    BATCH_BYTES,
    BATCH_ROWS,
    COMMENT,
    COMPRESSION,
    DATE_FORMAT,
    DECIMAL,
    DELIMITER,
    DELTAS,
    DROP,
    DROP_METADATA,
    ENCODING,
    ESCAPES,
    FILL_ROWS,
    FIRST_STREAM,
    FORCE,
    FRAMING,
    FROM,
    IGNORE_TYPES,
    JSON,
    KEEP_BATCHES,
    KEEP_EMPTY_ROWS,
    LIMIT,
    LINE_END,
    METADATA,
    MIN_SAVING,
    NO_CHECKSUMS,
    NO_HEADER,
    NULL_TEXT,
    PRUNE,
    QUOTE,
    RENAME,
    ROUND,
    ROWS,
    ROW_GROUP_BYTES,
    ROW_GROUP_ROWS,
    SCHEMA,
    SIMPLE,
    SKIP,
    SKIP_FOOTER,
    STRICT,
    THREADS,
    TO,
    TYPE,
    UNIFY,
    VERBATIM,
    WAIT,
    WHERE,
    WIDTH,
    WITH_METADATA
};

typedef struct option_row {
    int key;
    unsigned groups;
    const char *name, *value, *help;
} option_row;

static const option_row options[] = {
    {'n', COUNTING, "lines", "N", "show N rows, as -N does; the default is 10"},
    {'n', COMPARING, "lines", "N", "show N differing rows a column; the default is 3"},
    {'f', FOLLOWING, "follow", NULL, "go on printing a recording's rows as they arrive"},
    {STRICT, VALIDATING, "strict", NULL, "also refuse what the format forbids but files hold"},
    {JSON, DESCRIBING, "json", NULL, "print one JSON object"},
    {BATCHES, INSPECTING, "batches", NULL, "list every record batch and dictionary"},
    {WITH_METADATA, COMPARING, "with-metadata", NULL, "compare schema and field metadata too"},
    {IGNORE_TYPES, COMPARING, "ignore-types", NULL, "let only the values count"},
    {FROM, PARSING, "from", "TYPE", "csv, tsv, jsonl, json, arrow or parquet"},
    {SCHEMA, PARSING, "schema", "FIELDS", "the columns of text, as in 'id: int32, zip: utf8'"},
    {ENCODING, PARSING, "encoding", "NAME", "that of text, such as windows-1252 or utf-16"},
    {DELIMITER, PARSING, "delimiter", "CHAR", "what stands between the fields of a CSV input"},
    {QUOTE, PARSING, "quote", "CHAR", "what stands around them, or none"},
    {ESCAPES, PARSING, "escapes", "WHERE", "a backslash escapes in quoted fields, or in all"},
    {SKIP, PARSING, "skip", "N", "the lines above JSON, or above the header of CSV"},
    {SKIP_FOOTER, PARSING, "skip-footer", "N", "the lines behind its table"},
    {COMMENT, PARSING, "comment", "CHAR", "skip its rows that start with CHAR"},
    {FILL_ROWS, PARSING, "fill-rows", NULL, "give its short rows nulls"},
    {KEEP_EMPTY_ROWS, PARSING, "keep-empty-rows", NULL,
     "read its rows without values as rows of nulls"},
    {DECIMAL, PARSING, "decimal", "MARK", "its decimal mark: . or ,"},
    {DATE_FORMAT, PARSING, "date-format", "FORMAT", "how text writes dates, such as %d/%m/%Y"},
    {NO_HEADER, PARSING, "no-header", NULL, "CSV has no line of names; =in or =out says which"},
    {NULL_TEXT, PARSING, "null", "TEXT", "TEXT is a null in CSV and JSON; may be repeated"},
    {TO, PRINTING, "to", "TYPE", "table, record, jsonl, json, csv, tsv, arrow, parquet"},
    {LINE_END, PRINTING, "line-end", "KIND", "lf or crlf; the default is crlf for CSV alone"},
    {VERBATIM, PRINTING, "verbatim", NULL, "CSV and TSV: put no ' before what may be a formula"},
    {WIDTH, PRINTING, "width", "N", "fit a table or record into N columns"},
    {'c', SELECTING, "columns", "A,B", "only these columns; a.b is a field, #0 a position"},
    {DROP, SELECTING, "drop", "A,B", "leave these columns out"},
    {RENAME, SELECTING, "rename", "OLD=NEW", "give a column another name; may be repeated"},
    {ROWS, SELECTING | FILTERING, "rows", "START:STOP",
     "only these rows, from 0; negative is from the end"},
    {WHERE, FILTERING, "where", "CONDITION", "only rows such as \"fare > 10 and city = 'Oslo'\""},
    {SIMPLE, SELECTING, "simple", NULL, "read each column as its simple type"},
    {TYPE, SELECTING | FILTERING, "type", "COLUMN=TYPE", "read a column as TYPE; may be repeated"},
    {ROUND, SELECTING | FILTERING, "round", NULL, "let --type round a value that it cannot keep"},
    {UNIFY, JOINING, "unify", NULL, "take columns that some inputs lack, as nulls"},
    {FORCE, WRITING, "force", NULL, "replace OUT if it exists"},
    {APPEND, CONVERTING, "append", NULL, "add the rows to OUT, or start it"},
    {FRAMING, WRITING, "framing", "KIND", "file or stream; stream for - and .arrows"},
    {COMPRESSION, WRITING, "compression", "CODEC",
     "none, lz4, zstd[:N]; Parquet: snappy, gzip, brotli"},
    {NO_CHECKSUMS, WRITING, "no-checksums", NULL, "leave checksums out of compressed buffers"},
    {MIN_SAVING, WRITING, "min-saving", "PERCENT", "store buffers raw that would shrink by less"},
    {BATCH_ROWS, WRITING, "batch-rows", "N", "rows in a batch; the default is 65536"},
    {BATCH_BYTES, WRITING, "batch-bytes", "SIZE", "end a batch early at SIZE; the default is 64M"},
    {ROW_GROUP_ROWS, CONVERTING, "row-group-rows", "N",
     "Parquet: rows in a row group; the default is 1048576"},
    {ROW_GROUP_BYTES, CONVERTING, "row-group-bytes", "N",
     "Parquet: end one early at N; the default is 128M"},
    {KEEP_BATCHES, WRITING, "keep-batches", NULL, "write each batch with the bounds that it has"},
    {DELTAS, WRITING, "deltas", NULL, "write growing dictionaries as deltas"},
    {PRUNE, WRITING, "prune", NULL, "leave out dictionary entries that no row uses"},
    {METADATA, WRITING, "metadata", "KEY=VALUE", "set schema metadata; may be repeated"},
    {DROP_METADATA, READING, "drop-metadata", "KEY",
     "leave out schema and field metadata under KEY"},
    {THREADS, DECODING, "threads", "N", "threads at work; the default is one a core, up to 8"},
    {FIRST_STREAM, ENDING, "first-stream", NULL, "stop at the first end marker"},
    {WAIT, ENDING, "wait", NULL, "read until the input closes, which is the default"},
    {LIMIT, READING, "limit", "NAME=VALUE", "change a limit on input, such as batch_bytes=16G"},
    {'h', READING, "help", NULL, "show this help"},
};

enum { OPTION_COUNT = sizeof options / sizeof *options };

void print_options(unsigned groups) {
    for (const option_row *row = options; row < options + OPTION_COUNT; row++) {
        if (!(row->groups & groups)) continue;
        char letter[4] = "", name[32];
        if (row->key < APPEND) snprintf(letter, sizeof letter, "-%c,", row->key);
        snprintf(name, sizeof name, "--%s %s", row->name, row->value ? row->value : "");
        printf("  %-3s %-20s  %s\n", letter, name, row->help);
    }
}

/* Spaces next to a comma belong to neither name. */
static void add_names(const char **names, int *count, char *list) {
    for (char *rest; list; list = rest) {
        rest = split_at(list, ',');
        for (size_t end = strlen(list); rest && end && list[end - 1] == ' ';) list[--end] = '\0';
        if (rest) rest += strspn(rest, " ");
        names[(*count)++] = list;
    }
}

static void set_writing(settings *s, int key, char *value, nock_error *err) {
    static const char *const framings[] = {"file", "stream"};
    nock_write_options *write = &s->write;
    switch (key) {
    case APPEND: write->append = true; break;
    case FRAMING: write->framing = (nock_framing)(parse_word(value, framings, 2, err) + 1); break;
    case COMPRESSION: nock_compression_parse(value, &write->compression, &write->level, err); break;
    case NO_CHECKSUMS: write->no_checksums = true; break;
    case MIN_SAVING: write->min_saving = (int)parse_number(value, 0, 100, err); break;
    case BATCH_ROWS: write->batch_rows = parse_number(value, 1, INT64_MAX, err); break;
    case BATCH_BYTES: write->batch_bytes = parse_size(value, err); break;
    case ROW_GROUP_ROWS: write->row_group_rows = parse_number(value, 1, INT64_MAX, err); break;
    case ROW_GROUP_BYTES: write->row_group_bytes = parse_size(value, err); break;
    case KEEP_BATCHES: write->batch_rows = NOCK_BATCHES_AS_GIVEN; break;
    case DELTAS: write->deltas = true; break;
    case DROP_METADATA:
        s->dropped_keys[s->dropped_key_count++] = value;
        write->drop_metadata = s->read.drop_metadata = s->dropped_keys;
        break;
    case PRUNE: write->prune_dictionaries = true; break;
    default: {
        const char *text = split_pair(value, "KEY=VALUE", err);
        s->pairs[write->metadata.count++] = (nock_pair){nock_string(value), nock_string(text)};
        write->metadata.pairs = s->pairs;
    }
    }
}

static const char *parse_file_type(char *word, nock_error *err) {
    enum { MOST_TYPES = 32 };
    const char *names[MOST_TYPES];
    int count = 0;
    while (count < MOST_TYPES && (names[count] = nock_file_type_name(count))) count++;
    return nock_file_type_name(parse_word(word, names, count, err));
}

static void set_parsing(settings *s, int key, char *value, nock_error *err) {
    static const char *const sides[] = {"in", "out", "both"};
    nock_text_input_options *parsing = &s->parsing;
    switch (key) {
    case FROM: s->read.file_type = parse_file_type(value, err); break;
    case SCHEMA:
        nock_schema_release(s->schema);
        s->read.schema = s->schema = nock_schema_parse(value, err);
        break;
    case ENCODING: parsing->encoding = value; break;
    case DELIMITER: parsing->delimiter = value; break;
    case QUOTE: parsing->quote = value; break;
    case ESCAPES: parsing->escapes = value; break;
    case SKIP_FOOTER: parsing->skip_footer = parse_number(value, 0, INT64_MAX, err); break;
    case COMMENT: parsing->comment = value; break;
    case FILL_ROWS: parsing->fill_rows = true; break;
    case KEEP_EMPTY_ROWS: parsing->keep_empty_rows = true; break;
    case DECIMAL: parsing->decimal = value; break;
    case DATE_FORMAT: parsing->date_format = value; break;
    case SKIP:
        parsing->skip = parse_number(value, 0, INT64_MAX, err);
        if (!parsing->skip) parsing->skip = NOCK_SKIP_NOTHING;
        break;
    case NO_HEADER:
        s->no_header = optarg ? (enum side)(parse_word(optarg, sides, 3, err) + 1) : EITHER_SIDE;
        parsing->no_header = s->no_header != OUTPUT_SIDE;
        s->text.no_header = s->no_header != INPUT_SIDE;
        break;
    case NULL_TEXT:
        s->nulls[s->null_count++] = value;
        parsing->nulls = s->nulls;
        s->text.null_text = s->nulls[0];
        break;
    default: set_writing(s, key, value, err);
    }
}

static void set_option(settings *s, const option_row *row, char *value, nock_error *err) {
    static const char *const line_ends[] = {"lf", "crlf"};
    switch (row->key) {
    case 'h': s->help = true; break;
    case 'n': s->count = parse_number(value, 0, INT64_MAX, err); break;
    case 'f': s->follow = true; break;
    case 'c':
        add_names(s->columns, &s->column_count, value);
        s->read.columns = s->columns;
        break;
    case DROP: add_names(s->dropped, &s->dropped_count, value); break;
    case RENAME:
        s->renames[s->rename_count++] = (renaming){value, split_pair(value, "OLD=NEW", err)};
        break;
    case WHERE:
        if (s->read.where)
            nock_fail(err, NOCK_MISUSE, "give it once, and join conditions with 'and'");
        s->read.where = value;
        break;
    case ROUND: s->read.round = true; break;
    case UNIFY: s->unify = s->write.unify = true; break;
    case IGNORE_TYPES: s->ignore_types = true; break;
    case STRICT: s->read.validation = NOCK_VALIDATE_STRICT; break;
    case JSON: s->json = true; break;
    case BATCHES: s->batches = true; break;
    case WITH_METADATA: s->with_metadata = true; break;
    case FORCE: s->force = true; break;
    case VERBATIM: s->text.verbatim = true; break;
    case LINE_END:
        s->text.line_end = (nock_line_end)(parse_word(value, line_ends, 2, err) + 1);
        break;
    case WIDTH: s->text.width = (int)parse_number(value, 10, WIDEST_LINE, err); break;
    case SIMPLE: s->read.simple = true; break;
    case THREADS: s->read.threads = (int)parse_number(value, 0, 256, err); break;
    case FIRST_STREAM: s->read.ending = NOCK_END_AT_MARKER; break;
    case WAIT: s->read.ending = NOCK_END_OF_INPUT; break;
    case LIMIT: parse_limit(value, &s->read.limits, err); break;
    case TO: s->write.file_type = parse_file_type(value, err); break;
    case ROWS:
        s->has_rows = true;
        s->rows = parse_range(value, err);
        break;
    case TYPE:
        s->types[s->type_count++] =
            (nock_type_choice){value, split_pair(value, "COLUMN=TYPE", err)};
        s->read.types = s->types;
        break;
    default: set_parsing(s, row->key, value, err);
    }
    if (err->code) nock_error_prefix(err, "--%s", row->name);
}

static const option_row *find_option(unsigned groups, int key) {
    for (const option_row *row = options; row < options + OPTION_COUNT; row++)
        if (row->key == key && row->groups & groups) return row;
    return NULL;
}

static void fail_option(unsigned groups, char *word, nock_error *err) {
    const option_row *row = find_option(groups, optopt);
    if (row) {
        nock_fail(err, NOCK_MISUSE, "--%s %s%s", row->name,
                  row->value ? "needs a value: " : "takes no value", row->value ? row->value : "");
    } else if (optopt) {
        nock_fail(err, NOCK_MISUSE, "unknown option -%c", optopt);
    } else {
        const char *names[OPTION_COUNT];
        int count = 0;
        for (row = options; row < options + OPTION_COUNT; row++)
            if (row->groups & groups) names[count++] = row->name;
        split_at(word, '=');
        int64_t nearest = nock_nearest_name(word + 2, names, count);
        nock_fail(err, NOCK_MISUSE, "unknown option %s%s%s%s", word,
                  nearest < 0 ? "" : "; did you mean --", nearest < 0 ? "" : names[nearest],
                  nearest < 0 ? "" : "?");
    }
}

/* No argument gives more list entries than it has bytes, its end included. */
static void make_lists(settings *s, int argc, char **argv) {
    size_t bytes = 1;
    for (int i = 0; i < argc; i++) bytes += strlen(argv[i]) + 1;
    s->columns = allocate(bytes, sizeof *s->columns);
    s->dropped = allocate(bytes, sizeof *s->dropped);
    s->renames = allocate((size_t)argc, sizeof *s->renames);
    s->dropped_keys = allocate((size_t)argc + 1, sizeof *s->dropped_keys);
    s->nulls = allocate((size_t)argc + 1, sizeof *s->nulls);
    s->types = allocate((size_t)argc + 1, sizeof *s->types);
    s->pairs = allocate((size_t)argc + 1, sizeof *s->pairs);
}

static void pass_on_notice(void *context, const char *message) {
    (void)context;
    note("%s", message);
}

bool settings_parse(settings *s, unsigned groups, int argc, char **argv, nock_error *err) {
    *s = (settings){
        .output = "-", .count = -1, .rows = {0, INT64_MAX}, .read.ending = NOCK_END_OF_INPUT};
    s->read.text = &s->parsing;
    s->read.notice = pass_on_notice;
    make_lists(s, argc, argv);
    struct option known[OPTION_COUNT + 1] = {{0}}, *next = known;
    /* In `-25` the first digit is an option, and the others are its value. */
    static const char digits[] = "0::1::2::3::4::5::6::7::8::9::";
    char letters[2 * OPTION_COUNT + sizeof digits] = "", *letter = letters;
    for (const option_row *row = options; row < options + OPTION_COUNT; row++) {
        if (!(row->groups & groups)) continue;
        int argument = row->value              ? required_argument
                       : row->key == NO_HEADER ? optional_argument
                                               : no_argument;
        *next++ = (struct option){row->name, argument, NULL, row->key};
        if (row->key >= APPEND) continue;
        *letter++ = (char)row->key;
        if (row->value) *letter++ = ':';
    }
    if (groups & COUNTING) memcpy(letter, digits, sizeof digits);
    opterr = 0;
    for (int key; !err->code && (key = getopt_long(argc, argv, letters, known, NULL)) != -1;) {
        const option_row *row = find_option(groups, key);
        if (row)
            set_option(s, row, row->value ? optarg : argv[0], err);
        else if (key >= '0' && key <= '9')
            s->count = optarg ? parse_number(optarg - 1, 0, INT64_MAX, err) : key - '0';
        else
            fail_option(groups, argv[optind - 1], err);
    }
    s->file_count = argc - optind;
    s->files = expand_wildcards(argv + optind, &s->file_count);
    s->write.threads = s->read.threads;
    s->write.limits = s->read.limits;
    return !err->code;
}

void settings_free(settings *s) {
    free(s->columns);
    free(s->dropped);
    free(s->renames);
    free(s->dropped_keys);
    free(s->nulls);
    nock_schema_release(s->schema);
    free(s->types);
    free(s->pairs);
}
