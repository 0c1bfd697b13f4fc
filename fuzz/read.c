/* Whatever reads must print, convert, write, and read back the same. */
#include "fuzz.h"

enum { MOST_BATCHES = 16 };

typedef struct table {
    nock_schema *schema;
    const nock_batch *batches[MOST_BATCHES];
    int64_t count;
} table;

static table read_table(nock_stream *stream, nock_error *err) {
    table rows = {nock_schema_retain(nock_stream_schema(stream)), {0}, 0};
    while (rows.count < MOST_BATCHES && (rows.batches[rows.count] = nock_stream_next(stream, err)))
        rows.count++;
    nock_stream_release(stream);
    return rows;
}

static void release(table *rows) {
    while (rows->count) nock_batch_release(rows->batches[--rows->count]);
    nock_schema_release(rows->schema);
}

static void print(const table *rows, unsigned choice) {
    nock_error err = {0};
    nock_stream *stream = nock_stream_of(rows->schema, rows->batches, rows->count, &err);
    nock_print(nock_sink_callback(discard, NULL), stream,
               &(nock_text_options){.form = choice % 3, .threads = 1}, &err);
    require(!err.code || err.code == NOCK_LIMIT, "printing", &err);
    nock_stream_release(stream);
}

static void expect_rows(nock_stream *stream, const table *rows, nock_error *err) {
    int64_t number = 0, start = 0;
    for (nock_batch *batch; (batch = nock_stream_next(stream, err)); nock_batch_release(batch)) {
        for (int64_t done = 0, count; done < nock_batch_length(batch);
             done += count, start += count) {
            for (; number < rows->count && start == nock_batch_length(rows->batches[number]);
                 start = 0)
                number++;
            require(number < rows->count, "rows were added", err);
            count = nock_batch_length(rows->batches[number]) - start;
            if (count > nock_batch_length(batch) - done) count = nock_batch_length(batch) - done;
            require(!nock_array_find_difference(nock_batch_array(rows->batches[number]), start,
                                                nock_batch_array(batch), done, count, NULL, err),
                    "rows changed", err);
        }
    }
    for (; number < rows->count; start = 0)
        require(start == nock_batch_length(rows->batches[number++]), "rows were lost", err);
    require(!err->code, "reading back", err);
}

static void write_and_read_back(const table *rows, unsigned choice) {
    nock_error err = {0};
    nock_bytes bytes = {0};
    nock_write_options options = {.framing = 1 + choice % 2,
                                  .compression =
                                      NOCK_UNCOMPRESSED + (choice / 2 % 8 < 3 ? choice / 2 % 8 : 0),
                                  .batch_rows = choice & 16   ? NOCK_BATCHES_AS_GIVEN
                                                : choice & 32 ? 0
                                                              : 7,
                                  .deltas = choice & 64,
                                  .prune_dictionaries = choice & 128,
                                  .threads = 1,
                                  .limits = FUZZ_LIMITS};
    nock_stream *stream = nock_stream_of(rows->schema, rows->batches, rows->count, &err);
    nock_write(nock_sink_memory(&bytes), stream, &options, &err);
    nock_stream_release(stream);
    require(!err.code || err.code == NOCK_LIMIT || strstr(err.message, "ordered dictionaries"),
            "writing", &err);
    if (err.code) return;
    stream = nock_read(nock_source_memory(bytes.data, bytes.size),
                       &(nock_read_options){.threads = 1}, &err);
    expect_rows(stream, rows, &err);
    nock_stream_release(stream);
    nock_free((void *)bytes.data);
}

static void look_around(nock_source source, const nock_read_options *options) {
    nock_error err = {0};
    nock_file_info info;
    nock_reader *reader = nock_reader_open(source, options, &err);
    int64_t count = nock_schema_field_count(nock_reader_stored_schema(reader));
    nock_inspection inspection = {.columns = calloc((size_t)count + 1, sizeof(nock_column_info))};
    nock_reader_inspect(reader, &info, &inspection, &err);
    for (int64_t i = info.batches - 1; i >= 0 && i >= info.batches - 3; i--)
        nock_batch_release(nock_reader_batch(reader, i, &err));
    free(inspection.columns);
    nock_reader_release(reader);
}

static void keep_bytes(void *context) { (void)context; }

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    unsigned choice = 0;
    for (size_t i = 0; i < size; i++) choice = choice * 31 + data[i];
    nock_bytes rest = {(const char *)data, (int64_t)size};
    nock_source source = nock_source_memory(data, (int64_t)size);
    if (choice >> 8 & 1) source.release = keep_bytes;
    nock_read_options options = {.threads = 1, .limits = FUZZ_LIMITS, .simple = choice >> 9 & 1};
    if (choice >> 10 & 1) options.validation = NOCK_VALIDATE_STRICT;
    nock_row_range range = {(int64_t)(choice >> 13 & 15) - 8, 40};
    if (!(choice >> 11 & 3)) options.rows = &range;
    if (!(choice >> 17 & 3)) look_around(source, &options);
    if (!(choice >> 19 & 3) && size && *data != 'A')
        source = nock_source_callback(read_in_order, &rest);
    nock_error err = {0};
    table rows = read_table(nock_read(source, &options, &err), &err);
    if (rows.schema) {
        print(&rows, choice >> 21);
        write_and_read_back(&rows, choice);
    }
    release(&rows);
    return 0;
}
