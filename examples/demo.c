/* Writes the small table that `make demo` and the docs use: example_demo OUT.arrow */
#include <nock/nock.h>

#include <stdio.h>

static const struct trip {
    int minute;
    const char *city;
    double fare; /* negative if it is not known */
    const char *tags[3];
} trips[] = {
    {0, "Oslo", 12.5, {"airport"}},           {7, "Lisbon", 8.25, {NULL}},
    {19, "東京", 31, {"night", "shared"}},    {26, "Oslo", -1, {"cancelled"}},
    {41, "São Paulo", 17.75, {"shared"}},     {58, NULL, 6.5, {NULL}},
    {73, "Lisbon", 22, {"airport", "night"}}, {90, "東京", 9.5, {"shared"}},
};

int main(int argc, char **argv) {
    const char *path = argc > 1 ? argv[1] : "trips.arrow";
    const int64_t start = 1709280000; /* 2024-03-01T08:00:00Z */
    nock_error err = {0};
    nock_schema *schema =
        nock_schema_parse("id: int64, at: timestamp[us, UTC], city: dictionary<int32, utf8>, "
                          "fare: float64, tags: list<utf8>",
                          &err);
    nock_rows *rows = nock_rows_attach(nock_create(path, schema, NULL, &err), &err);
    for (size_t i = 0; i < sizeof trips / sizeof *trips; i++) {
        const struct trip *trip = &trips[i];
        nock_cell tags[2];
        int count = 0;
        for (; trip->tags[count]; count++) tags[count] = nock_cell_string(trip->tags[count]);
        nock_rows_add(rows,
                      NOCK_CELLS(nock_cell_uint(i + 1),
                                 nock_cell_int((start + trip->minute * 60) * 1000000),
                                 nock_cell_string(trip->city),
                                 trip->fare < 0 ? nock_cell_null() : nock_cell_float(trip->fare),
                                 nock_cell_group(tags, count)),
                      &err);
    }
    nock_rows_close(rows, &err);
    nock_schema_release(schema);
    if (err.code) fprintf(stderr, "%s\n", err.message);
    return err.code != NOCK_OK;
}
