/* count and validate, which go through many files and on past a bad one. */
#include "commands.h"

#include <inttypes.h>
#include <stdlib.h>

static void print_count(const settings *s, int operand, int64_t rows, nock_error *err) {
    progress_clear();
    if (s->file_count == 1) {
        printf("%" PRId64 "\n", rows);
        return;
    }
    printf("%12" PRId64 " ", rows);
    print_safe(nock_string(s->files[operand]), 0, err);
    putchar('\n');
}

static void print_total(const settings *s, uint64_t total) {
    if (s->file_count > 1) printf("%12" PRIu64 " total\n", total);
}

/* Rows are chosen from the inputs as one table, of which only the condition's columns are read. */
static int count_chosen_rows(const settings *s) {
    nock_error err = {0};
    settings no_columns = *s;
    no_columns.read.columns = (const char *[]){NULL};
    int64_t *counts = allocate((size_t)s->file_count, sizeof *counts);
    cli_input in;
    input_open(&in, &no_columns, s->files, s->file_count, &err);
    for (nock_batch *batch; (batch = input_next(&in, &err)); nock_batch_release(batch)) {
        int64_t *rows = &counts[input_now(&in)->operand];
        *rows = add_rows(*rows, nock_batch_length(batch));
    }
    for (int i = 0; i < s->file_count && !err.code; i++) print_count(s, i, counts[i], &err);
    if (!err.code) print_total(s, (uint64_t)in.rows);
    input_close(&in);
    free(counts);
    return report(&err);
}

int run_count(settings *s) {
    if (s->read.where || s->has_rows) return count_chosen_rows(s);
    nock_error err = {0};
    int status = STATUS_OK;
    uint64_t total = 0;
    for (int i = 0; i < s->file_count; i++) {
        progress_show(i ? (double)i / s->file_count : -1, 0);
        int64_t rows = stored_rows(s, &s->files[i], 1, &err);
        if (!err.code) {
            print_count(s, i, rows, &err);
            total += (uint64_t)rows;
        }
        if (err.code) status = report(&err);
    }
    progress_clear();
    print_total(s, total);
    return status;
}

static bool validate(const settings *s, const char *file, nock_error *err) {
    cli_input in;
    input_open(&in, s, (char *[]){(char *)file}, 1, err);
    for (nock_batch *batch; (batch = input_next(&in, err));) nock_batch_release(batch);
    input_close(&in);
    progress_clear();
    if (err->code) return false;
    print_safe(nock_string(input_name(file)), 0, err);
    printf(": %sok%s, %s in %s\n", screen.green, screen.plain, count_of(in.rows, "row").text,
           count_of(in.batches, "batch").text);
    return !err->code;
}

int run_validate(settings *s) {
    nock_error err = {0};
    int status = STATUS_OK, passed = 0, failed = 0;
    for (int i = 0; i < s->file_count; i++) {
        file_list list;
        if (!find_files(&list, &s->files[i], 1, s->output, &err)) {
            status = report(&err);
            failed++;
        }
        for (int k = 0; k < list.count; k++) {
            ++*(validate(s, list.files[k].path, &err) ? &passed : &failed);
            if (err.code) status = report(&err);
        }
        file_list_free(&list);
    }
    if (passed + failed > 1)
        printf("%s: %d ok, %s%d failed%s\n", count_of(passed + failed, "file").text, passed,
               failed ? screen.red : "", failed, screen.plain);
    return status;
}
