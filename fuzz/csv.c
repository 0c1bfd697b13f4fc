/* CSV must give the same table, or fail, however it arrives and wherever its blocks end. What it
 * gives must be valid, and must read back from the CSV that is written of it. The first two bytes
 * choose the options. */
#include "fuzz.h"

#include "text/read/reader.h"

static nock_bytes text_of(nock_source source, const nock_read_options *options,
                          nock_schema **schema, nock_error *err) {
    nock_bytes text = {0};
    nock_stream *stream = nock_read(source, options, err);
    if (schema) *schema = nock_schema_retain(nock_stream_schema(stream));
    nock_print(nock_sink_memory(&text), stream,
               &(nock_text_options){NOCK_CSV, .verbatim = true, .threads = 1}, err);
    nock_stream_release(stream);
    return text;
}

static void expect_text(nock_source source, const nock_read_options *options, nock_bytes expected,
                        const nock_error *failure) {
    nock_error err = {0};
    nock_bytes text = text_of(source, options, NULL, &err);
    require(!err.code == !failure->code, "the outcome differs", err.code ? &err : failure);
    require(err.code || nock_bytes_equal(text, expected), "the rows differ", &err);
    nock_free((void *)text.data);
}

static void ignore_notice(void *context, const char *message) { (void)context, (void)message; }

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const types[] = {"date32",
                                        "decimal64(9, 2)",
                                        "binary",
                                        "list<struct<a: int8>>",
                                        "dictionary<int16, utf8>",
                                        "time64[us]",
                                        "decimal"};
    static const char *const formats[] = {"%Y%m%d", "%d/%b/%y %I:%M:%S.%f%p%z", "%a %m-%Y"};
    if (size < 2) return 0;
    unsigned flags = data[0], choice = data[1];
    nock_bytes csv = {(const char *)data + 2, (int64_t)size - 2}, rest = csv;
    const char *const nulls[] = {"-", "0", NULL};
    nock_text_input_options text = {.no_header = flags & 1,
                                    .fill_rows = flags & 2,
                                    .keep_empty_rows = flags & 4,
                                    .comment = flags & 8 ? "#" : NULL,
                                    .nulls = flags & 16 ? nulls : NULL,
                                    .decimal = flags & 32 ? (flags & 1 ? "." : ",") : NULL,
                                    .date_format = flags >> 6 ? formats[(flags >> 6) - 1] : NULL};
    nock_type_choice choices[] = {{choice % 16 < 7 ? "#0" : NULL, types[choice % 16 % 7]}, {0}};
    nock_read_options options = {.file_type = "csv",
                                 .text = &text,
                                 .types = choices,
                                 .threads = 1,
                                 .limits = FUZZ_LIMITS,
                                 .notice = ignore_notice};
    nock_error err = {0};
    nock_schema *schema = NULL;
    nock_text_block_size_for_tests = 0;
    nock_bytes written = text_of(nock_source_memory(csv.data, csv.size), &options, &schema, &err);
    if (err.code != NOCK_LIMIT) {
        nock_text_block_size_for_tests = 1 + 13 * (choice >> 5);
        expect_text(choice & 16 ? nock_source_callback(read_in_order, &rest)
                                : nock_source_memory(csv.data, csv.size),
                    &options, written, &err);
    }
    /* A mark at the very start of the text is taken for a byte order mark. */
    if (!err.code && *written.data != '\xEF') {
        nock_read_options again = {.file_type = "csv", .schema = schema, .threads = 1};
        expect_text(nock_source_memory(written.data, written.size), &again, written, &err);
    }
    nock_free((void *)written.data);
    nock_schema_release(schema);
    return 0;
}
