/* Whatever is read of a Parquet file must be well-formed, and the same from any kind of source.
 * Most seeds have no checksums, so changes to their pages reach the decoders. */
#include "fuzz.h"

enum { MOST_BATCHES = 24, MOST_ROWS = 100000 };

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

/* Takes one of `count` choices out of a number that stands for the input. */
static int64_t choose(uint64_t *choices, int64_t count) {
    int64_t choice = (int64_t)(*choices % (uint64_t)count);
    *choices /= (uint64_t)count;
    return choice;
}

/* The step of 2,047 rows leads into the later pages of a long column. */
static nock_row_range choose_range(uint64_t *choices) {
    int64_t step = choose(choices, 4) ? 1 : 2047, start = choose(choices, 20) * step;
    return (nock_row_range){start, choose(choices, 2) ? INT64_MAX : start + choose(choices, 16)};
}

/* The names are those of the seeds. All have `a`, and some have `s` and `l` too. */
static void choose_less(uint64_t *choices, nock_read_options *options) {
    static const char *const conditions[] = {"a > 2",       "a is null",
                                             "a = 0",       "a = 'b' or a is not null",
                                             "a in (1, 4)", "s.b >= 'c' and not a < 2"};
    static const char *const columns[][3] = {{"a"}, {"l", "a"}, {"s.b"}, {"#2", "s.c"}};
    static const nock_type_choice types[][2] = {{{"a", "dictionary<int32, utf8>"}},
                                                {{"a", "dictionary<int8, int64>"}},
                                                {{"a", "utf8_view"}},
                                                {{"a", "binary"}},
                                                {{"a", "timestamp[us]"}}};
    if (!choose(choices, 4)) options->where = conditions[choose(choices, 6)];
    if (!choose(choices, 6)) options->columns = columns[choose(choices, 4)];
    if (!choose(choices, 10)) options->types = types[choose(choices, 5)];
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const stored_schema[] = {"ARROW:schema", NULL};
    uint64_t choices = 0;
    for (size_t i = 0; i < size; i++) choices = (choices ^ data[i]) * 0x100000001B3;
    choices ^= choices >> 32;
    nock_bytes file = {(const char *)data, (int64_t)size};
    nock_source source = nock_source_memory(data, file.size);
    nock_row_range range = choose_range(&choices);
    nock_read_options options = {.file_type = "parquet", .threads = 1, .limits = FUZZ_LIMITS};
    if (!choose(&choices, 8)) options.limits.batch_bytes = 1 << 12;
    if (!choose(&choices, 4)) options.validation = NOCK_VALIDATE_STRICT;
    if (!choose(&choices, 4)) options.drop_metadata = stored_schema;
    if (!choose(&choices, 8)) look_around(source, &options);
    if (!choose(&choices, 4)) options.rows = &range;
    choose_less(&choices, &options);
    /* A few bytes can hold billions of rows, which a condition would test before it delivers one.
     */
    range.stop = range.stop < MOST_ROWS ? range.stop : MOST_ROWS;
    if (options.where && !options.rows) {
        range = (nock_row_range){0, MOST_ROWS};
        options.rows = &range;
    }
    nock_error err = {0};
    nock_stream *stream = nock_read(source, &options, &err);
    nock_stream *twin = nock_read(nock_source_ranges(read_at, file.size, &file), &options, &err);
    compare(stream, twin, &err);
    nock_stream_release(stream);
    nock_stream_release(twin);
    return 0;
}
