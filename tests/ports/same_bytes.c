/* Prints a hash of everything that nock makes of the tables in the working folder, which must be
 * the same on every platform. With any argument it writes those tables instead. */
#include "support/random.h"
#include "support/trips.h"

enum { TABLES = 150, ROWS = 200 };

static void make_table(const char *path, uint64_t seed) {
    nock_error err = {0};
    nock_schema *schema = random_schema(&seed, 3, (int)(seed % 3), RANDOM_FOR_IPC);
    static const nock_compression codecs[] = {NOCK_UNCOMPRESSED, NOCK_LZ4, NOCK_ZSTD};
    nock_write_options options = {.compression = codecs[seed / 3 % 3]};
    nock_writer *writer = nock_create(path, schema, &options, &err);
    nock_batch *batch = random_batch(schema, ROWS, seed, seed);
    nock_writer_write(writer, batch, &err);
    nock_writer_finish(writer, &err);
    nock_batch_release(batch);
    nock_schema_release(schema);
    assert_ok(err);
}

/* FNV-1a. A refusal must be the same everywhere too. */
static void report(const char *path, const char *what, nock_bytes bytes, nock_error *err) {
    uint64_t hash = UINT64_C(0xCBF29CE484222325);
    for (int64_t i = 0; i < bytes.size; i++)
        hash = (hash ^ (uint8_t)bytes.data[i]) * UINT64_C(0x100000001B3);
    printf("%s %s %016llx %s\n", path, what, (unsigned long long)hash,
           err->code ? err->message : "ok");
    nock_error_clear(err);
}

/* The codecs are left out, since their versions differ. */
static nock_bytes written_as(const char *type, nock_stream *stream, nock_error *err) {
    nock_bytes bytes = {0};
    nock_write_options options = {.file_type = type, .compression = NOCK_UNCOMPRESSED};
    nock_write(nock_sink_memory(&bytes), stream, &options, err);
    nock_stream_release(stream);
    return bytes;
}

static void convert_both_ways(const char *path, const char *type) {
    nock_error err = {0};
    nock_bytes written = written_as(type, nock_open(path, NULL, &err), &err);
    report(path, type, written, &err);
    nock_stream *stream =
        nock_read(source_of(written), &(nock_read_options){.file_type = type}, &err);
    nock_bytes read_back = written_as(NULL, stream, &err);
    report(path, "read back", read_back, &err);
    free_bytes(read_back);
    free_bytes(written);
}

static void summarize(const char *path) {
    nock_error err = {0};
    nock_stream *stream = nock_open(path, NULL, &err);
    nock_batch *summary =
        nock_summarize(stream, &(nock_summary_options){.distributions = true}, &err);
    char *text = nock_summary_text(summary, NULL, &err);
    report(path, "summary text", nock_string(text), &err);
    const nock_batch *batches[] = {summary};
    nock_bytes bytes =
        written_as(NULL, nock_stream_of(nock_batch_schema(summary), batches, 1, &err), &err);
    report(path, "summary", bytes, &err);
    free_bytes(bytes);
    nock_free(text);
    nock_batch_release(summary);
    nock_stream_release(stream);
}

int main(int argc, char **argv) {
    (void)argv;
    for (int i = 0; i < TABLES; i++) {
        char path[32];
        (void)snprintf(path, sizeof path, "%d.arrow", i);
        if (argc > 1) {
            make_table(path, (uint64_t)i);
            continue;
        }
        for (int64_t k = 0; nock_file_type_name(k); k++)
            convert_both_ways(path, nock_file_type_name(k));
        summarize(path);
    }
    return 0;
}
