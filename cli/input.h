/* The inputs that the command line names, as one stream whose progress is shown. */
#ifndef NOCK_CLI_INPUT_H
#define NOCK_CLI_INPUT_H

#include "files.h"
#include "settings.h"

bool is_standard(const char *file);

static inline bool is_arrow(const char *file_type) { return strcmp(file_type, "arrow") == 0; }

/* What messages call a file. */
const char *input_name(const char *file);

static inline file_name input_file(const char *file) {
    return (file_name){file, STANDARD_INPUT_FD};
}

static inline file_name output_file(const char *path) {
    return (file_name){path, STANDARD_OUTPUT_FD};
}

/* The sum stops at the most that can be counted. */
static inline int64_t add_rows(int64_t a, int64_t b) {
    return b < INT64_MAX - a ? a + b : INT64_MAX;
}

/* False if any is a pipe, which reading uses up. */
bool can_open_twice(const settings *s, char **operands, int count);

/* A mapping of the file, or standard input for `-`. */
nock_source input_source(const char *file, nock_error *err);

/* The name of the text type that the file is to be read as, or NULL. */
const char *input_text_type(const settings *s, const char *file);

/* The options of the settings that concern bytes. They read no column, and give no notice. */
nock_read_options storage_options(const settings *s);

nock_reader *open_reader(const char *file, const nock_read_options *options, nock_error *err);

/* All the rows of the operands, from their metadata if they have any. */
int64_t stored_rows(const settings *s, char **operands, int count, nock_error *err);

/* The rows of the settings with bounds that count from the start of the operands, which must be
 * ones that can be opened twice. */
nock_row_range resolved_rows(const settings *s, char **operands, int count, nock_error *err);

typedef struct cli_input {
    file_list list;
    nock_stream *stream;
    const nock_schema *schema;
    int64_t rows, batches; /* delivered so far */
    bool quiet;            /* show no progress */
} cli_input;

/* `in` is to be closed after a failure too. */
bool input_open(cli_input *in, const settings *s, char **operands, int count, nock_error *err);

/* Goes on with `stream`, which an adapter made of the input's. */
void input_adapt(cli_input *in, nock_stream *stream);

/* The columns that an input is going to meet, under the names that it has before --rename. With
 * `own`, its columns, the renaming is for both, and counts where only one has the old name. */
nock_schema *before_renaming(const nock_schema *schema, const settings *s, const nock_schema *own,
                             nock_error *err);

/* Drops and renames columns, as input_open() does. A name that only `other` has is passed over. */
void input_reshape(cli_input *in, const settings *s, const nock_schema *other, nock_error *err);

/* The file that the latest batch came from. */
const found_file *input_now(const cli_input *in);

nock_batch *input_next(cli_input *in, nock_error *err);

/* Whether the next batch may be long in coming. */
bool input_may_wait(const cli_input *in);

void input_close(cli_input *in);

#endif
