/* Writing an input's rows to a path or to standard output, as any file type. */
#ifndef NOCK_CLI_OUTPUT_H
#define NOCK_CLI_OUTPUT_H

#include "input.h"

/* It has an error of its own, so that the rows before a fault in the input still come out. */
typedef struct cli_output {
    nock_sink sink;
    bool appends;
    bool is_standard;      /* the path is `-` */
    bool is_standard_file; /* it is that, or another name of what standard output goes to */
    bool is_text;
    nock_writer *writer;
    bool has_rows, has_pending_rows;
    int64_t formulas;
    nock_error err;
} cli_output;

/* Settles the file type in `s`, and refuses binary data for a terminal. `path` may be `-`. */
bool output_choose(cli_output *out, settings *s, const char *path, nock_error *err);

/* Opens the writer, unless the input did not open. */
void output_open(cli_output *out, cli_input *in, const settings *s);

/* Writes the rest of the input. `err` is the input's. */
void output_drain(cli_output *out, cli_input *in, nock_error *err);

/* Shows the text so far on standard output. */
void output_flush(cli_output *out);

/* Closes both, reports their errors and returns the exit status. */
int output_close(cli_output *out, cli_input *in, nock_error *err);

#endif
