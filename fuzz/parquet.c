/* Whatever is read of a Parquet file must be well-formed, and the same from any kind of source.
 * Most seeds have no checksums, so changes to their pages reach the decoders. */
#include "fuzz.h"

enum { MOST_BATCHES = 24 };

static int64_t read_at(void *context, void *buffer, int64_t size, int64_t offset, nock_error *err) {
    const nock_bytes *file = context;
    require(offset >= 0 && size <= file->size - offset, "reading past the end", err);
    memcpy(buffer, file->data + offset, (size_t)size);
    return size;
}

/* Importing checks every buffer and value. */
static void require_well_formed(const nock_batch *batch) {
    nock_error err = {0};
    struct ArrowArray exported;
    nock_batch_export(batch, &exported, &err);
    nock_batch_release(nock_batch_import(&exported, nock_batch_schema(batch), NULL, &err));
    require(!err.code, "importing", &err);
}

static void compare(nock_stream *stream, nock_stream *twin, nock_error *err) {
    for (int i = 0; i < MOST_BATCHES; i++) {
        nock_batch *batch = nock_stream_next(stream, err);
        if (!batch) return;
        require_well_formed(batch);
        nock_batch *same = nock_stream_next(twin, err);
        require(same ? nock_batch_equal(batch, same) : err->code == NOCK_LIMIT, "another source",
                err);
        nock_batch_release(same);
        nock_batch_release(batch);
    }
}

static void look_around(nock_source source, const nock_read_options *options) {
    nock_error err = {0};
    nock_file_info info;
    nock_reader *reader = nock_reader_open(source, options, &err);
    int64_t count = nock_schema_field_count(nock_reader_stored_schema(reader));
    nock_inspection inspection = {.columns = calloc((size_t)count + 1, sizeof(nock_column_info))};
    if (nock_reader_inspect(reader, &info, &inspection, &err) && info.largest_batch < 1000)
        nock_batch_release(nock_reader_batch(reader, info.batches - 1, &err));
    free(inspection.columns);
    nock_reader_release(reader);
}

static nock_row_range range_of(unsigned choice) {
    return (nock_row_range){choice & 15, choice & 16 ? INT64_MAX : (choice >> 5 & 15) + 9};
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const conditions[] = {"a > 2", "a is null", "a = 'b' or a is not null"};
    unsigned choice = 0;
    for (size_t i = 0; i < size; i++) choice = choice * 31 + data[i];
    nock_bytes file = {(const char *)data, (int64_t)size};
    nock_source source = nock_source_memory(data, file.size);
    nock_row_range range = range_of(choice >> 16);
    nock_read_options options = {.file_type = "parquet", .threads = 1, .limits = FUZZ_LIMITS};
    if (!(choice & 3)) options.limits.batch_bytes = 1 << 12;
    if (!(choice >> 2 & 3)) options.validation = NOCK_VALIDATE_STRICT;
    if (!(choice >> 4 & 7)) look_around(source, &options);
    if (!(choice >> 7 & 3)) options.rows = &range;
    if (!(choice >> 9 & 7)) {
        options.where = conditions[(choice >> 12) % 3];
        options.rows = &(nock_row_range){0, 1000};
        nock_error err = {0};
        nock_stream *stream = nock_read(source, &options, &err);
        nock_batch_release(nock_stream_next(stream, &err));
        nock_stream_release(stream);
        return 0;
    }
    nock_error err = {0};
    nock_stream *stream = nock_read(source, &options, &err);
    nock_stream *twin = nock_read(nock_source_ranges(read_at, file.size, &file), &options, &err);
    compare(stream, twin, &err);
    nock_stream_release(stream);
    nock_stream_release(twin);
    return 0;
}
