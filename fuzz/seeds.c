/* Writes the first inputs of each fuzz target into the folder ipc, or that of its name. */
#include "support/random.h"

static void save(const char *folder, int number, const char *text) {
    char path[64];
    (void)snprintf(path, sizeof path, "%s/seed-%d", folder, number);
    FILE *file = fopen(path, "w");
    assert_true(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

int main(void) {
    nock_error err = {0};
    for (int i = 0; i < 200 && !err.code; i++) {
        uint64_t seed = (uint64_t)i + 1;
        char path[64];
        (void)snprintf(path, sizeof path, "ipc/seed-%d", i);
        (void)remove(path);
        nock_schema *schema =
            random_schema(&seed, 1 + i % 2, i % 4, RANDOM_FOR_IPC | RANDOM_ODD_NAMES);
        nock_write_options options = {.framing = 1U + (unsigned)random_below(&seed, 2),
                                      .compression = NOCK_UNCOMPRESSED + (i % 5 < 3 ? i % 5 : 0),
                                      .batch_rows = NOCK_BATCHES_AS_GIVEN,
                                      .deltas = i % 3 == 0,
                                      .record = i % 7 == 0};
        char *text = nock_schema_text(schema, &err);
        nock_writer *writer = nock_create(path, schema, &options, &err);
        for (uint64_t j = 0; j < 2 && text; j++) {
            nock_batch *batch = random_batch(schema, 3 + 9 * (int64_t)j,
                                             seed + (strstr(text, "ordered") ? 0 : j), 0);
            nock_writer_write(writer, batch, &err);
            nock_batch_release(batch);
        }
        if (nock_writer_finish(writer, &err)) save("type_text", i, text);
        nock_free(text);
        nock_schema_release(schema);
    }
    save("csv", 0, "@'\4a,b,c\r\n1,\"x,\"\"\ny\",2024-02-29T12:00:00.5Z\r\n-2.5e3,,NA\r\n,,\r\n");
    save("csv", 1,
         "\1\7\4Title\n\na;b;c;\n1,5;31.01.2024 9:05 PM;1.234,5;\n12345678901234567890;3 Jan "
         "2024;TRUE;");
    save("csv", 3, "@\7Ca, b\n\\N, \"x,\\\"\"\ny\\t\\,, 1/2/24\nnote\n");
    save("csv", 2,
         "\2\3\4sep=|\n# note\n\"a\"|\"a\"\n\"[{\"\"a\"\":1}]\"|\"12:00\"|\"01/02/2024\"\n");
    save("json", 0,
         "?{\"a\":1,\"b\":[{\"c\":\"\\n\\ud83d\\ude00\"},null]}\r\n{\"b\":[],\"a\":-2.5e3,\"d\":"
         "NaN}\n");
    save("json", 1,
         "\4[{\"a\": {\"k\": [1, 2]}, \"t\": \"2024-02-29T12:00:00.5Z\"},\n {\"t\": null, \"b\": "
         "true}]");
    save("json", 2,
         "\x10{\"a\":1709208000000,\"m\":12345678901234567890}\x1E{\"a\":\"2024-01-31\",\"m\":["
         "false,{}]}");
    save("json", 3, "\5{\"a\":[{\"a\":0.5},{\"a\":\"Infinity\"}],\"\\u0062\":\"12:00\"}{}");
    save("extension", 0, "{\"shape\":[2,3]}");
    save(
        "extension", 1,
        "{\"shape\": [1, 0, 5], \"permutation\": [2, 0, 1], \"dim_names\": [\"c\", \"h\", \"w\"]}");
    save("condition", 0, "i > -1.5e3 and not (t like '%a_\\%' or s.d in ('u', 'it''s', null))");
    save("condition", 1,
         "\"f\" != 'nan' or m <= 1.255 and at >= '2024-03-01T12:00Z' and b is not null");
    save("condition", 2, "i not in (1,2,3,4,5,6,7,8,9,10,11,12,13) or v < 'b' or b = true");
    assert_ok(err);
    return 0;
}
