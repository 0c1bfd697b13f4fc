/* count and validate, which go through many files and on past a bad one. */
#include "commands.h"

#include <inttypes.h>

int run_count(settings *s) {
    nock_error err = {0};
    int status = STATUS_OK;
    uint64_t total = 0;
    for (int i = 0; i < s->file_count; i++) {
        nock_reader *reader = open_reader(s->files[i], &s->read, &err);
        progress_show(i ? (double)i / s->file_count : -1, 0);
        int64_t rows = nock_reader_row_count(reader, &err);
        progress_clear();
        nock_reader_release(reader);
        if (!err.code && s->file_count == 1) {
            printf("%" PRId64 "\n", rows);
        } else if (!err.code) {
            printf("%12" PRId64 " ", rows);
            print_safe(nock_string(s->files[i]), 0, &err);
            putchar('\n');
            total += (uint64_t)rows;
        }
        if (err.code) status = report(&err);
    }
    if (s->file_count > 1) printf("%12" PRIu64 " total\n", total);
    return status;
}

static bool validate(const settings *s, char **file, nock_error *err) {
    cli_input in;
    input_open(&in, s, file, 1, err);
    for (nock_batch *batch; (batch = input_next(&in, err));) nock_batch_release(batch);
    input_close(&in);
    progress_clear();
    if (err->code) return false;
    print_safe(nock_string(input_name(*file)), 0, err);
    printf(": %sok%s, %s in %s\n", screen.green, screen.plain, count_of(in.rows, "row").text,
           count_of(in.batches, "batch").text);
    return !err->code;
}

int run_validate(settings *s) {
    nock_error err = {0};
    int status = STATUS_OK, failed = 0;
    for (int i = 0; i < s->file_count; i++) {
        if (validate(s, &s->files[i], &err)) continue;
        status = report(&err);
        failed++;
    }
    if (s->file_count > 1)
        printf("%s: %d ok, %s%d failed%s\n", count_of(s->file_count, "file").text,
               s->file_count - failed, failed ? screen.red : "", failed, screen.plain);
    return status;
}
