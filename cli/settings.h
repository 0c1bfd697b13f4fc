/* What the command line asks for. */
#ifndef NOCK_CLI_SETTINGS_H
#define NOCK_CLI_SETTINGS_H

#include <nock/nock.h>

/* Each command takes the options of some of these groups. */
enum option_group {
    READING = 1 << 0,
    DECODING = 1 << 1,
    SELECTING = 1 << 2,
    PRINTING = 1 << 3,
    COUNTING = 1 << 4,
    WRITING = 1 << 5,
    CONVERTING = 1 << 6,
    FOLLOWING = 1 << 7,
    VALIDATING = 1 << 8,
    DESCRIBING = 1 << 9,
    INSPECTING = 1 << 10,
    COMPARING = 1 << 11,
    ENDING = 1 << 12,
    JOINING = 1 << 13,
    FILTERING = 1 << 14,
    PARSING = 1 << 15
};

/* Where --no-header counts. Without a word it is whichever side is CSV or TSV. */
enum side { NO_SIDE, INPUT_SIDE, OUTPUT_SIDE, BOTH_SIDES, EITHER_SIDE };

typedef struct renaming {
    const char *from, *to;
} renaming;

typedef struct settings {
    char **files; /* the operands, which may be folders */
    int file_count;
    const char *output;        /* a path or `-`, which is never read as part of a folder */
    const nock_schema *beside; /* as in nock_chain_options; lent while the inputs are opened */
    nock_read_options read;
    nock_write_options write;
    nock_text_options text;
    nock_text_input_options parsing;
    nock_schema *schema;
    enum side no_header;
    nock_row_range rows;
    int64_t count; /* -n, or -1 */
    bool has_rows;
    bool help, json, batches, follow, force, with_metadata, ignore_types, unify;
    bool keeps_metadata; /* the output does, so every input is opened before it starts */

    const char *output_type; /* NULL if the command writes no rows */

    /* The lists that options gather. */
    const char **columns, **dropped, **dropped_keys, **nulls;
    renaming *renames;
    nock_type_choice *types;
    nock_pair *pairs;
    int column_count, dropped_count, rename_count, type_count, dropped_key_count, null_count;
} settings;

/* `argv[0]` is the command's name. The result points into `argv`, whose text it changes, and is to
 * be freed after a failure too. */
bool settings_parse(settings *s, unsigned groups, int argc, char **argv, nock_error *err);
void settings_free(settings *s);

/* Lists the options of `groups`, for --help. */
void print_options(unsigned groups);

#endif
