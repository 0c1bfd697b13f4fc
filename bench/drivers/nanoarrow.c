/* nanoarrow, built from the C sources in its Python source package. */
#include "driver.h"

#include <nanoarrow/nanoarrow.h>
#include <nanoarrow/nanoarrow_ipc.h>

#include <stdio.h>
#include <stdlib.h>

enum { BUFFER_BYTES = 256 << 10, MAGIC_BYTES = 8 };

static struct ArrowError error;
static struct ArrowSchema schema;
static struct ArrowArrayView view;
static struct ArrowBuffer loaded; /* Of struct ArrowArray. */
static source from;

static inline void ok(ArrowErrorCode code) {
    if (code != NANOARROW_OK) die(*error.message ? error.message : strerror(code));
}

static struct ArrowArray *batch_at(int64_t i) { return (struct ArrowArray *)loaded.data + i; }

static int64_t batch_count(void) { return loaded.size_bytes / (int64_t)sizeof(struct ArrowArray); }

static FILE *open_buffered(const char *path, const char *mode, char *buffer) {
    FILE *file = fopen(path, mode);
    if (!file || setvbuf(file, buffer, _IOFBF, BUFFER_BYTES) != 0) die("cannot open a file");
    return file;
}

static void write_batches(const struct ArrowSchema *type, const struct ArrowArray *batches,
                          int64_t total) {
    static char buffer[BUFFER_BYTES];
    struct ArrowIpcOutputStream file;
    struct ArrowIpcWriter writer;
    struct ArrowArrayView rows;
    ok(ArrowIpcOutputStreamInitFile(&file, open_buffered(output, "wb", buffer), true));
    ok(ArrowIpcWriterInit(&writer, &file));
    if (*setting("codec")) {
        enum ArrowIpcCompressionType codec;
        ok(ArrowIpcCompressionTypeFromString(setting("codec"), &codec, &error));
        ok(ArrowIpcWriterSetCompression(&writer, codec, setting_is("codec", "zstd"), &error));
    }
    if (!is_stream(output)) ok(ArrowIpcWriterStartFile(&writer, &error));
    ok(ArrowIpcWriterWriteSchema(&writer, type, &error));
    ok(ArrowArrayViewInitFromSchema(&rows, type, &error));
    bool dictionaries = false;
    for (int64_t i = 0; i < type->n_children; i++) dictionaries |= !!type->children[i]->dictionary;
    for (int64_t i = 0; i < total; i++) {
        ok(ArrowArrayViewSetArray(&rows, &batches[i], &error));
        ok(dictionaries ? ArrowIpcWriterWriteArrayViewWithDictionaries(&writer, &rows, &error)
                        : ArrowIpcWriterWriteArrayView(&writer, &rows, &error));
    }
    ok(ArrowIpcWriterWriteArrayView(&writer, NULL, &error));
    if (!is_stream(output)) ok(ArrowIpcWriterFinalizeFile(&writer, &error));
    ArrowArrayViewReset(&rows);
    ArrowIpcWriterReset(&writer);
}

static void emit(const struct ArrowSchema *type, struct ArrowArray *batch) {
    if (deliver(batch->length)) write_batches(type, batch, 1);
    ArrowArrayRelease(batch);
}

static enum ArrowValidationLevel validation(void) {
    return number("validate") ? NANOARROW_VALIDATION_LEVEL_FULL : NANOARROW_VALIDATION_LEVEL_NONE;
}

/* nanoarrow reads streams only, so a file is read as the stream inside it. */
static void read_each(void (*use)(const struct ArrowSchema *, struct ArrowArray *)) {
    static char buffer[BUFFER_BYTES];
    FILE *file = open_buffered(setting("input"), "rb", buffer);
    if (!is_stream(setting("input")) && fseek(file, MAGIC_BYTES, SEEK_SET) != 0) die("cannot seek");
    struct ArrowIpcInputStream input;
    struct ArrowArrayStream stream;
    struct ArrowIpcArrayStreamReaderOptions options = {
        .field_index = -1, .use_shared_buffers = true, .validation_level = validation()};
    ok(ArrowIpcInputStreamInitFile(&input, file, true));
    ok(ArrowIpcArrayStreamReaderInit(&stream, &input, &options));
    ok(ArrowArrayStreamGetSchema(&stream, &schema, &error));
    for (;;) {
        struct ArrowArray batch;
        ok(ArrowArrayStreamGetNext(&stream, &batch, &error));
        if (!batch.release) break;
        use(&schema, &batch);
    }
    ArrowArrayStreamRelease(&stream);
}

static void skip_bytes(struct ArrowBufferView *rest, int64_t size) {
    rest->data.as_uint8 += size;
    rest->size_bytes -= size;
}

static bool next_header(struct ArrowIpcDecoder *decoder, struct ArrowBufferView *rest) {
    ArrowErrorCode code = ArrowIpcDecoderVerifyHeader(decoder, *rest, &error);
    if (code == ENODATA) return false;
    ok(code);
    ok(ArrowIpcDecoderDecodeHeader(decoder, *rest, &error));
    skip_bytes(rest, decoder->header_size_bytes);
    return true;
}

/* The fastest way that nanoarrow has: one view that the decoder points at each body in turn. */
static void read_mapped(void) {
    mapping file = map_file(setting("input"));
    struct ArrowBufferView rest = {{file.data}, (int64_t)file.size};
    if (!is_stream(setting("input"))) skip_bytes(&rest, MAGIC_BYTES);
    enum ArrowValidationLevel level = validation();
    struct ArrowIpcDecoder decoder;
    ok(ArrowIpcDecoderInit(&decoder));
    next_header(&decoder, &rest);
    struct ArrowIpcDictionaryEncodings encodings;
    struct ArrowIpcDictionaries known;
    ok(ArrowIpcDecoderDecodeSchemaWithDictionaries(&decoder, &schema, &encodings, &error));
    ok(ArrowIpcDictionariesInit(&known, &encodings, &error));
    ok(ArrowIpcDecoderSetEndianness(&decoder, decoder.endianness));
    ok(ArrowIpcDecoderSetSchemaWithDictionaries(&decoder, &schema, &encodings, &error));
    for (; next_header(&decoder, &rest); skip_bytes(&rest, decoder.body_size_bytes)) {
        struct ArrowBufferView body = {rest.data, decoder.body_size_bytes};
        if (decoder.message_type == NANOARROW_IPC_MESSAGE_TYPE_DICTIONARY_BATCH) {
            ok(ArrowIpcDecoderDecodeDictionary(&decoder, body, level, &known, &error));
            continue;
        }
        struct ArrowArrayView *rows;
        ok(ArrowIpcDecoderDecodeArrayViewWithDictionaries(&decoder, body, -1, &known, &rows,
                                                          &error));
        ok(ArrowArrayViewValidate(rows, level, &error));
        if (!deliver(rows->length)) continue;
        struct ArrowArray batch;
        ok(ArrowIpcDecoderDecodeArrayWithDictionaries(&decoder, body, -1, &known, &batch, level,
                                                      &error));
        write_batches(&schema, &batch, 1);
        ArrowArrayRelease(&batch);
    }
    ArrowIpcDictionariesReset(&known);
    ArrowIpcDictionaryEncodingsReset(&encodings);
    ArrowIpcDecoderReset(&decoder);
    unmap_file(file);
}

static void run_read(void) {
    if (number("mapped"))
        read_mapped();
    else
        read_each(emit);
    ArrowSchemaRelease(&schema);
}

static void keep(const struct ArrowSchema *type, struct ArrowArray *batch) {
    (void)type;
    ok(ArrowBufferAppend(&loaded, batch, sizeof *batch));
}

static void load(void) {
    ArrowBufferInit(&loaded);
    read_each(keep);
    ok(ArrowArrayViewInitFromSchema(&view, &schema, &error));
    ok(ArrowArrayViewSetArray(&view, batch_at(0), &error));
}

static void run_write(void) {
    write_batches(&schema, batch_at(0), batch_count());
    for (int64_t i = 0; i < batch_count(); i++) count(batch_at(i)->length);
}

static void run_concat(void) {
    struct ArrowArray joined;
    ok(ArrowArrayInitFromSchema(&joined, &schema, &error));
    ok(ArrowArrayStartAppending(&joined));
    ok(ArrowArrayReserve(&joined, number("rows")));
    for (int64_t i = 0; i < batch_count(); i++) {
        ok(ArrowArrayViewSetArray(&view, batch_at(i), &error));
        ok(ArrowArrayAppendStorageFromArrayView(&joined, &view, &error));
    }
    ok(ArrowArrayFinishBuildingDefault(&joined, &error));
    emit(&schema, &joined);
}

static struct ArrowArrayView imported;

static void load_exchange(void) {
    load();
    ok(ArrowArrayViewInitFromSchema(&imported, &schema, &error));
}

/* nanoarrow's arrays are the interface's own, so there is nothing to export; to import is to view.
 */
static void run_exchange(void) {
    ok(ArrowArrayViewSetArray(&imported, batch_at(0), &error));
    ok(ArrowArrayViewValidate(&imported, validation(), &error));
    if (deliver(imported.length)) write_batches(&schema, batch_at(0), 1);
}

static void load_source(void) {
    load();
    struct ArrowArray **columns = batch_at(0)->children;
    from = (source){.rows = batch_at(0)->length,
                    .id = columns[0]->buffers[1],
                    .has_fare = columns[1]->buffers[0],
                    .fare = columns[1]->buffers[1],
                    .name_at = columns[2]->buffers[1],
                    .name = columns[2]->buffers[2],
                    .stops_at = columns[4]->buffers[1],
                    .stops = columns[4]->children[0]->buffers[1]};
}

static void add_id(struct ArrowArray *to, const source *s, int64_t i) {
    ok(ArrowArrayAppendInt(to, s->id[i]));
}

static void add_fare(struct ArrowArray *to, const source *s, int64_t i) {
    ok(source_has_fare(s, i) ? ArrowArrayAppendDouble(to, s->fare[i])
                             : ArrowArrayAppendNull(to, 1));
}

static void add_name(struct ArrowArray *to, const source *s, int64_t i) {
    struct ArrowStringView name = {s->name + s->name_at[i], s->name_at[i + 1] - s->name_at[i]};
    ok(ArrowArrayAppendString(to, name));
}

static void add_stops(struct ArrowArray *to, const source *s, int64_t i) {
    for (int32_t k = s->stops_at[i]; k < s->stops_at[i + 1]; k++)
        ok(ArrowArrayAppendInt(to->children[0], s->stops[k]));
    ok(ArrowArrayFinishElement(to));
}

static inline __attribute__((always_inline)) void
build(int column, void (*add)(struct ArrowArray *, const source *, int64_t)) {
    const source s = from;
    struct ArrowSchema type = schema;
    type.children += column;
    type.n_children = 1;
    struct ArrowArray batch;
    ok(ArrowArrayInitFromSchema(&batch, &type, &error));
    ok(ArrowArrayStartAppending(&batch));
    ok(ArrowArrayReserve(&batch, s.rows));
    struct ArrowArray *to = batch.children[0];
    for (int64_t i = 0; i < s.rows; i++) add(to, &s, i);
    batch.length = s.rows;
    ok(ArrowArrayFinishBuildingDefault(&batch, &error));
    emit(&type, &batch);
}

static void build_id(void) { build(0, add_id); }
static void build_fare(void) { build(1, add_fare); }
static void build_name(void) { build(2, add_name); }
static void build_stops(void) { build(4, add_stops); }

int main(int argc, char **argv) {
    (void)argc;
    const operation operations[] = {{"read", NULL, run_read},
                                    {"write", load, run_write},
                                    {"concat", load, run_concat},
                                    {"exchange", load_exchange, run_exchange},
                                    {"build_id", load_source, build_id},
                                    {"build_fare", load_source, build_fare},
                                    {"build_name", load_source, build_name},
                                    {"build_stops", load_source, build_stops},
                                    {0}};
    return serve(argv, operations);
}
