/* Writes rows to a compressed file that has a dictionary column: example_record OUT.arrow */
#include <nock/nock.h>

#include <stdio.h>

int main(int argc, char **argv) {
    static const char *const sensors[] = {"attic", "cellar", "garden"};
    const char *path = argc > 1 ? argv[1] : "readings.arrow";
    nock_error err = {0};
    nock_schema *schema = nock_schema_parse(
        "at: timestamp[s, UTC] not null, sensor: dictionary<int8, utf8>, celsius: float64", &err);
    nock_write_options options = {.compression = NOCK_ZSTD};
    nock_rows *rows = nock_rows_attach(nock_create(path, schema, &options, &err), &err);
    for (int i = 0; i < 100000; i++) {
        nock_cell celsius = i % 100 == 99 ? nock_cell_null() : nock_cell_float(i % 40 * 0.5);
        nock_cell sensor = nock_cell_string(sensors[i % 3]);
        nock_rows_add(rows, NOCK_CELLS(nock_cell_int(1700000000 + i), sensor, celsius), &err);
    }
    nock_rows_close(rows, &err);
    nock_schema_release(schema);
    if (err.code) fprintf(stderr, "%s\n", err.message);
    return err.code != NOCK_OK;
}
