/* Writes the first inputs of the Parquet target into the folder parquet: random tables, and by hand
 * the encodings and page versions that the writer does not use. */
#include "parquet/read/crafted.h"
#include "parquet/read/files.h"
#include "support/random.h"

#define DELTAS "\x80\1\4\5\4\0\2\0\0\0\x24\x11\0\0\0\0\0\0"
#define LENGTHS "\x80\1\4\5\4\0\0\0\0\0"
#define PREFIXES "\x80\1\4\5\0\0\1\0\0\0\1\0\0\0"
#define FORTY "0123456789012345678901234567890123456789"
#define LEVELS "\3\x3D"

typedef struct sample {
    element leaf;
    crafted_page page; /* five values, behind the levels of six */
} sample;

static void save(const char *kind, int number, const void *bytes, int64_t size) {
    char path[64];
    (void)snprintf(path, sizeof path, "parquet/%s-%d", kind, number);
    FILE *file = fopen(path, "wb");
    assert_true(file && fwrite(bytes, (size_t)size, 1, file) == 1 && fclose(file) == 0);
}

/* Takes over the batch. */
static void save_batch(const char *kind, int number, nock_batch *batch, int64_t group_rows) {
    const nock_compression codecs[] = {NOCK_SNAPPY, NOCK_GZIP, NOCK_BROTLI, NOCK_ZSTD,
                                       NOCK_LZ4_RAW};
    nock_error err = {0};
    nock_bytes bytes = {0};
    nock_write_options options = {.file_type = "parquet",
                                  .compression =
                                      number % 7 ? NOCK_UNCOMPRESSED : codecs[number % 5],
                                  .no_checksums = number % 11,
                                  .row_group_rows = group_rows};
    nock_writer *writer =
        nock_writer_open(nock_sink_memory(&bytes), nock_batch_schema(batch), &options, &err);
    nock_writer_write(writer, batch, &err);
    if (nock_writer_finish(writer, &err)) save(kind, number, bytes.data, bytes.size);
    nock_free((void *)bytes.data);
    nock_batch_release(batch);
}

static void save_random_columns(void) {
    for (int i = 0; i < 300; i++) {
        nock_error err = {0};
        uint64_t seed = (uint64_t)i + 1;
        nock_type *type = random_type(&seed, i % 4, RANDOM_FOR_IPC);
        nock_schema *schema =
            nock_schema_create(&(nock_field){.name = "a", .type = type}, 1, NULL, &err);
        save_batch("column", i, random_batch(schema, 30, seed, 0), i % 3 ? 0 : 20);
        nock_schema_release(schema);
        nock_type_release(type);
    }
}

/* Values that change six times in all, so that many rows take few bytes and have narrow bounds. */
static nock_batch *stepping_rows(const char *type, int64_t rows) {
    nock_error err = {0};
    nock_vector text = {0};
    nock_vector_print(&text, &err, "a: %s, s: struct<b: utf8, c: bool>, l: list<int16>%c", type, 0);
    nock_schema *schema = nock_schema_parse((const char *)text.data, &err);
    text.size = 0;
    for (int64_t row = 0; row < rows; row++) {
        int step = (int)(row * 6 / rows);
        nock_vector_print(&text, &err,
                          step == 3 ? "{}\n" : "{\"a\":\"%d\",\"s\":{\"b\":\"%c\"},\"l\":[%d]}\n",
                          step, 'a' + step, step);
    }
    nock_read_options options = {.file_type = "jsonl", .schema = schema};
    nock_array *all =
        all_rows(nock_read(nock_source_memory(text.data, text.size), &options, &err), &err);
    nock_batch *batch = nock_batch_from_array(schema, all, &err);
    assert_ok(err);
    nock_array_release(all);
    nock_schema_release(schema);
    nock_vector_free(&text);
    return batch;
}

/* Tables of several row groups, and of several pages. */
static void save_stepping_tables(void) {
    const char *const types[] = {"int32", "uint64", "float64", "utf8", "decimal128(30, 2)"};
    for (int i = 0; i < 30; i++)
        save_batch("table", i, stepping_rows(types[i % 5], i % 3 ? 24 : 33000), i % 3 ? 8 : 0);
}

static void save_crafted(int number, crafted file) {
    file.lacks_checksums = true;
    nock_vector bytes = craft(&file);
    save("crafted", number, bytes.data, bytes.size);
    nock_vector_free(&bytes);
}

static void save_encodings(void) {
#define DECIMAL LOGICAL(DECIMAL), .logical_type.precision = 4
    const sample samples[] = {
        {{LEAF(OPTIONAL, "a", BOOLEAN)}, {PAGE(6, RLE, LEVELS "\4\0\0\0\4\1\3\2")}},
        {{LEAF(OPTIONAL, "a", INT32)}, {PAGE(6, DELTA_BINARY_PACKED, LEVELS DELTAS)}},
        {{LEAF(OPTIONAL, "a", INT64)}, {PAGE(6, DELTA_BINARY_PACKED, LEVELS DELTAS FORTY)}},
        {{LEAF(OPTIONAL, "a", INT96)}, {PAGE(6, PLAIN, LEVELS FORTY FORTY)}},
        {{LEAF(OPTIONAL, "a", DOUBLE)}, {PAGE(6, BYTE_STREAM_SPLIT, LEVELS FORTY)}},
        {{LEAF(OPTIONAL, "a", FLOAT)},
         {PAGE(6, ALP, LEVELS "\0\0\3\5\0\0\0\4\0\0\0\2\1\1\0\0\0\0\0\1\5\2\0" FORTY)}},
        {{LEAF(OPTIONAL, "a", BYTE_ARRAY), LOGICAL(STRING)},
         {PAGE(6, DELTA_LENGTH_BYTE_ARRAY, LEVELS LENGTHS FORTY)}},
        {{LEAF(OPTIONAL, "a", BYTE_ARRAY), LOGICAL(STRING)},
         {PAGE(6, DELTA_BYTE_ARRAY, LEVELS PREFIXES LENGTHS FORTY)}},
        {{LEAF(OPTIONAL, "a", BYTE_ARRAY), DECIMAL},
         {PAGE(6, DELTA_BYTE_ARRAY, LEVELS PREFIXES LENGTHS FORTY)}},
        {{LEAF(OPTIONAL, "a", FIXED_LEN_BYTE_ARRAY), WIDTH(2)},
         {PAGE(6, DELTA_BYTE_ARRAY, LEVELS "\x80\1\4\5\0\0\0\0\0\0" LENGTHS FORTY)}},
        {{LEAF(OPTIONAL, "a", FIXED_LEN_BYTE_ARRAY), WIDTH(8), DECIMAL},
         {PAGE(6, BYTE_STREAM_SPLIT, LEVELS FORTY)}},
    };
    for (int i = 0; i < NOCK_COUNT(samples); i++) {
        crafted_page page = samples[i].page;
        page.type = NOCK_PARQUET_DATA_PAGE_V2;
        page.definition_size = 2;
        crafted file = {{samples[i].leaf}, {page, page}, 12, .has_offset_index = i % 2};
        file.pages[1].first_row = 6;
        save_crafted(i, file);
    }
}

int main(void) {
    save_random_columns();
    save_stepping_tables();
    save_encodings();
    crafted_page old = {PAGE(4, PLAIN, "\x50\xF0" FORTY), .has_old_levels = true}, later = old;
    later.first_row = 2;
    save_crafted(
        100, (crafted){{{LEAF(REPEATED, "a", INT32)}}, {old, later}, 4, .has_offset_index = true});
    save_crafted(101, (crafted){{{LEAF(REPEATED, "a", INT32)}},
                                {old, later},
                                4,
                                .codec = NOCK_PARQUET_UNCOMPRESSED});
    save_crafted(102, (crafted){{{LEAF(REQUIRED, "a", INT32)}},
                                {{PAGE(2, PLAIN,
                                       "\0\0\0\x08\0\0\0\5\x40"
                                       "abcd\0\0\0\5\x40"
                                       "efgh"),
                                  .raw_size = 8}},
                                2,
                                .codec = NOCK_PARQUET_LZ4});
    return 0;
}
