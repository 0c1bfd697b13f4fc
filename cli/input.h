/* The inputs that the command line names, as one stream whose progress is shown. */
#ifndef NOCK_CLI_INPUT_H
#define NOCK_CLI_INPUT_H

#include "settings.h"
#include "system.h"

bool is_standard(const char *file);

/* What messages call a file. */
const char *input_name(const char *file);

static inline file_name input_file(const char *file) {
    return (file_name){file, STANDARD_INPUT_FD};
}

/* False for pipes, which reading uses up. */
bool can_open_twice(const settings *s, const char *file);

/* A mapping of the file, or standard input for `-`. */
nock_source input_source(const char *file, nock_error *err);

nock_reader *open_reader(const char *file, const nock_read_options *options, nock_error *err);

/* The rows of the settings with bounds that count from the start of a file, which must be one that
 * can be opened twice. */
nock_row_range resolved_rows(const settings *s, const char *file, nock_error *err);

typedef struct cli_input {
    char **files;
    int file_count;
    nock_stream *stream;
    const nock_schema *schema;
    int64_t rows, batches; /* delivered so far */
    bool quiet;            /* show no progress */
} cli_input;

/* `in` is to be closed after a failure too. */
bool input_open(cli_input *in, const settings *s, char **files, int count, nock_error *err);

nock_batch *input_next(cli_input *in, nock_error *err);

/* Whether the next batch may be long in coming. */
bool input_may_wait(const cli_input *in);

void input_close(cli_input *in);

#endif
