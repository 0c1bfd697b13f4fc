/* Records 40 rows in 8 flushes, under a growing dictionary: recorder OUT finish|abandon */
#include <nock/nock.h>

#include <stdio.h>

int main(int argc, char **argv) {
    if (argc != 3) return 2;
    nock_error err = {0};
    nock_schema *schema = nock_schema_parse("id: int64, tag: dictionary<int16, utf8>", &err);
    nock_write_options options = {.record = true};
    nock_rows *rows = nock_rows_attach(nock_create(argv[1], schema, &options, &err), &err);
    for (int id = 0; id < 40; id++) {
        char tag[16];
        snprintf(tag, sizeof tag, "tag %d", id / 3);
        nock_rows_add(rows, NOCK_CELLS(nock_cell_int(id), nock_cell_string(tag)), &err);
        if (id % 5 == 4) (id % 2 ? nock_rows_flush : nock_rows_sync)(rows, &err);
    }
    if (strcmp(argv[2], "finish") == 0)
        nock_rows_close(rows, &err);
    else
        nock_rows_release(rows);
    nock_schema_release(schema);
    if (err.code) fprintf(stderr, "%s\n", err.message);
    return err.code != NOCK_OK;
}
