/* The rows of one input, or of several one after another. Only one is open at a time. */
#ifndef NOCK_CLI_INPUT_H
#define NOCK_CLI_INPUT_H

#include "settings.h"

bool is_standard(const char *file);

/* What messages call a file. */
const char *input_name(const char *file);

/* False for standard input and pipes. */
bool can_open_twice(const char *file);

/* A mapping of the file, or standard input for `-`. */
nock_source input_source(const char *file, nock_error *err);

nock_reader *open_reader(const char *file, const nock_read_options *options, nock_error *err);

typedef struct input {
    const nock_read_options *options;
    char **files;
    int file_count, current;
    nock_reader *reader;
    nock_stream *stream;
    nock_schema *schema; /* of the first file */
    /* Counted over all the files. It may be changed until the first batch is asked for. */
    nock_row_range rows;
    int64_t position;   /* in that count, of the next row that the stream gives */
    int64_t delivered;  /* rows */
    int64_t batches;    /* delivered */
    int64_t file_bytes; /* of the current file; 0 if it is not known */
    bool quiet;         /* show no progress */
} input;

/* Opens the first file. `in` is to be closed after a failure too. */
bool input_open(input *in, const settings *s, char **files, int count, nock_error *err);

/* Checks now, rather than on reaching them, that the files on disk have the same schema. */
bool input_check_schemas(const input *in, nock_error *err);

/* Turns bounds that count from the end into plain ones, and cuts the range to the rows there are.
 * It needs inputs that can be read twice. */
bool input_resolve_rows(input *in, nock_error *err);

nock_batch *input_next(input *in, nock_error *err);

/* Whether the current input is a pipe or the like, so that its next batch may be long in coming. */
bool input_is_live(const input *in);

void input_close(input *in);

#endif
