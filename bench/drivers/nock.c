/* nock, through its public C API. */
#include "driver.h"

#include <nock/nock.h>

#include <stdio.h>
#include <stdlib.h>

enum { MAX_CHOICES = 32, MAX_STOPS = 32, PIECE_BYTES = 64 << 10 };

typedef struct table {
    const nock_batch **batches;
    int64_t count;
} table;

static nock_error err;
static nock_read_options reading;
static table input, other;
static source from;

static void check(void) {
    if (err.code) die(err.message);
}

static void write_table(table rows) {
    nock_write_options options = {
        .threads = (int)number("threads"),
        .no_checksums = number("no_checksums"),
        .append = setting_is("op", "append"),
        .batch_rows = number("rebatch") || setting_is("op", "parquet") ? 0 : NOCK_BATCHES_AS_GIVEN};
    if (*setting("codec"))
        nock_compression_parse(setting("codec"), &options.compression, &options.level, &err);
    nock_writer *writer = nock_create(output, nock_batch_schema(rows.batches[0]), &options, &err);
    for (int64_t i = 0; i < rows.count; i++) nock_writer_write(writer, rows.batches[i], &err);
    nock_writer_finish(writer, &err);
    check();
}

static void emit(const nock_batch *batch) {
    check();
    if (deliver(nock_batch_length(batch))) write_table((table){&batch, 1});
    nock_batch_release(batch);
}

static void count_input(void) {
    for (int64_t i = 0; i < input.count; i++) count(nock_batch_length(input.batches[i]));
}

/* The other libraries choose columns by position, and nock by name. */
static void prepare_read(void) {
    static const char *names[MAX_CHOICES + 1];
    static nock_type_choice types[MAX_CHOICES + 1];
    static char list[1024], *rest;
    (void)snprintf(list, sizeof list, "%s", setting("names"));
    for (int i = 0; i < MAX_CHOICES && (names[i] = strtok_r(i ? NULL : list, " ", &rest)); i++)
        types[i] = (nock_type_choice){names[i], setting("to")};
    reading = (nock_read_options){
        .columns = *setting("columns") ? names : NULL,
        .types = *setting("to") ? types : NULL,
        .simple = number("simple"),
        .where = setting_is("op", "load") && *setting("condition") ? setting("condition") : NULL,
        .validation = number("validate") ? NOCK_VALIDATE_FULL : NOCK_VALIDATE_TRUSTED,
        .threads = (int)number("threads")};
}

static nock_stream *open_path(const char *path) {
    return (number("mapped") ? nock_map : nock_open)(path, &reading, &err);
}

static table load_path(const char *path) {
    table rows = {0};
    int64_t room = 0, skip = number("skip");
    nock_stream *stream = open_path(path);
    for (nock_batch *batch; (batch = nock_stream_next(stream, &err));) {
        if (rows.count == room) {
            room = 2 * room + 16;
            void *grown = realloc((void *)rows.batches, (size_t)room * sizeof(nock_batch *));
            if (!grown) die("out of memory");
            rows.batches = (const nock_batch **)grown;
        }
        rows.batches[rows.count++] =
            skip ? nock_batch_slice(batch, skip, nock_batch_length(batch) - skip, &err) : batch;
    }
    nock_stream_release(stream);
    check();
    if (!rows.count) die("the input is empty");
    return rows;
}

static void load(void) {
    prepare_read();
    input = load_path(setting("input"));
    if (*setting("other")) other = load_path(setting("other"));
}

/* The mapping outlasts the decoder and its batches. */
static void leave_mapped(void *context) { (void)context; }

static void read_pushed(void) {
    mapping file = map_file(setting("input"));
    bool lend = setting_is("push", "lend");
    nock_ipc_decoder *decoder = nock_ipc_decoder_create(&reading, &err);
    for (size_t at = 0, size; at < file.size; at += size) {
        size = lend || file.size - at < PIECE_BYTES ? file.size - at : PIECE_BYTES;
        if (lend)
            nock_ipc_decoder_lend(decoder, file.data, (int64_t)size, leave_mapped, NULL, &err);
        else
            nock_ipc_decoder_feed(decoder, file.data + at, (int64_t)size, &err);
        for (nock_batch *batch; (batch = nock_ipc_decoder_next(decoder, &err));) emit(batch);
    }
    nock_ipc_decoder_release(decoder);
    unmap_file(file);
    check();
}

static void drain(nock_stream *stream) {
    for (nock_batch *batch; (batch = nock_stream_next(stream, &err));) emit(batch);
    nock_stream_release(stream);
    check();
}

static void run_read(void) {
    if (*setting("push"))
        read_pushed();
    else
        drain(open_path(setting("input")));
}

static void run_drifted(void) {
    nock_source sources[] = {nock_source_mapped(setting("input")),
                             nock_source_mapped(setting("other"))};
    drain(nock_read_all(sources, 2, &reading, NULL, &err));
}

/* Holds on to the first column of every batch, for the memory that this takes. */
static void run_keep(void) {
    const nock_array **kept = (const nock_array **)calloc((size_t)number("rows"), sizeof(void *));
    if (!kept) die("out of memory");
    int64_t total = 0;
    nock_stream *stream = open_path(setting("input"));
    for (nock_batch *batch; (batch = nock_stream_next(stream, &err)); emit(batch))
        kept[total++] = nock_array_retain(nock_batch_column(batch, 0));
    nock_stream_release(stream);
    while (total) nock_array_release(kept[--total]);
    free((void *)kept);
    check();
}

static void run_write(void) {
    write_table(input);
    count_input();
}

static void run_append(void) {
    write_table(other);
    count_input();
    count(nock_batch_length(other.batches[0]));
}

static nock_stream *input_stream(void) {
    return nock_stream_of(nock_batch_schema(input.batches[0]), input.batches, input.count, &err);
}

static void run_text(void) {
    nock_text_options options = {.form = setting_is("op", "csv") ? NOCK_CSV : NOCK_JSON_LINES,
                                 .threads = (int)number("threads")};
    nock_stream *stream = input_stream();
    nock_print(nock_sink_path(output), stream, &options, &err);
    nock_stream_release(stream);
    check();
    count_input();
}

static void run_concat(void) { emit(nock_batch_concat(input.batches, input.count, &err)); }

static void run_equal(void) {
    for (int64_t i = 0; i < input.count; i++)
        if (nock_batch_equal(input.batches[i], other.batches[i]))
            count(nock_batch_length(input.batches[i]));
}

static void run_take(void) {
    for (int64_t i = 0; i < input.count; i++)
        emit(nock_batch_take(input.batches[i], nock_batch_column(other.batches[0], 0), &err));
}

static void run_filter(void) {
    for (int64_t i = 0; i < input.count; i++)
        emit(nock_batch_filter(input.batches[i], nock_batch_column(other.batches[0], 1), &err));
}

static void run_cast(void) {
    char text[256];
    (void)snprintf(text, sizeof text, "value: %s", setting("into"));
    nock_schema *schema = nock_schema_parse(text, &err);
    nock_cast_options options = {.threads = reading.threads};
    drain(nock_stream_cast(input_stream(), schema, &options, &err));
    nock_schema_release(schema);
}

static void run_where(void) {
    drain(nock_stream_where(input_stream(), setting("condition"), &err));
}

static void run_summarize(void) {
    nock_stream *stream = input_stream();
    emit(nock_summarize(stream, &(nock_summary_options){.threads = reading.threads}, &err));
    nock_stream_release(stream);
}

static void run_exchange(void) {
    struct ArrowArray exported;
    nock_import_options options = {.validation = reading.validation};
    nock_batch_export(input.batches[0], &exported, &err);
    emit(nock_batch_import(&exported, nock_batch_schema(input.batches[0]), &options, &err));
}

static const void *buffer_of(int64_t column, int64_t i) {
    return nock_array_buffer(nock_batch_column(input.batches[0], column), i).data;
}

static nock_schema *built;

static void load_source(void) {
    load();
    const nock_array *stops = nock_array_child(nock_batch_column(input.batches[0], 4), 0);
    from = (source){.rows = nock_batch_length(input.batches[0]),
                    .id = buffer_of(0, 1),
                    .has_fare = buffer_of(1, 0),
                    .fare = buffer_of(1, 1),
                    .name_at = buffer_of(2, 1),
                    .name = buffer_of(2, 2),
                    .city_at = buffer_of(3, 1),
                    .city = buffer_of(3, 2),
                    .stops_at = buffer_of(4, 1),
                    .stops = (const void *)nock_array_buffer(stops, 1).data};
    built = nock_schema_parse(setting("schema"), &err);
}

static inline nock_bytes text_at(const char *text, const int32_t *at, int64_t i) {
    return (nock_bytes){text + at[i], at[i + 1] - at[i]};
}

/* Each of these appends row `i` to `to[0]`; a list's elements go to `to[1]`. */
typedef void add_fn(nock_builder *const *to, const source *s, int64_t i);

static inline void add_id(nock_builder *const *to, const source *s, int64_t i) {
    nock_append_int(*to, s->id[i], &err);
}

static inline void add_fare(nock_builder *const *to, const source *s, int64_t i) {
    if (source_has_fare(s, i))
        nock_append_float(*to, s->fare[i], &err);
    else
        nock_append_null(*to, &err);
}

static inline void add_name(nock_builder *const *to, const source *s, int64_t i) {
    nock_append_bytes(*to, text_at(s->name, s->name_at, i), &err);
}

static inline void add_city(nock_builder *const *to, const source *s, int64_t i) {
    nock_append_bytes(*to, text_at(s->city, s->city_at, i), &err);
}

static inline void add_stops(nock_builder *const *to, const source *s, int64_t i) {
    for (int32_t k = s->stops_at[i]; k < s->stops_at[i + 1]; k++)
        nock_append_int(to[1], s->stops[k], &err);
    nock_append_nested(*to, &err);
}

static inline __attribute__((always_inline)) void build(add_fn *add) {
    const source s = from;
    nock_builder *to[2] = {nock_builder_create(nock_schema_field(built, 0)->type, &err)};
    if (add == add_stops) to[1] = nock_builder_child(to[0], 0, &err);
    nock_builder_reserve(to[0], s.rows, 0, &err);
    for (int64_t i = 0; i < s.rows; i++) add(to, &s, i);
    const nock_array *column = nock_builder_finish(to[0], &err);
    nock_builder_release(to[0]);
    emit(nock_batch_create(built, &column, s.rows, &err));
    nock_array_release(column);
}

static void build_id(void) { build(add_id); }
static void build_fare(void) { build(add_fare); }
static void build_name(void) { build(add_name); }
static void build_city(void) { build(add_city); }
static void build_stops(void) { build(add_stops); }

static void add_columns(nock_rows *rows, const source *s) {
    nock_builder *to[6];
    for (int i = 0; i < 5; i++) {
        to[i] = nock_rows_column(rows, i, &err);
        nock_builder_reserve(to[i], s->rows, 0, &err);
    }
    to[5] = nock_builder_child(to[4], 0, &err);
    for (int64_t i = 0; i < s->rows; i++) {
        add_id(to, s, i);
        add_fare(to + 1, s, i);
        add_name(to + 2, s, i);
        add_city(to + 3, s, i);
        add_stops(to + 4, s, i);
        nock_rows_end(rows, &err);
    }
}

static void add_records(nock_rows *rows, const source *s) {
    for (int64_t i = 0; i < s->rows; i++) {
        nock_cell stops[MAX_STOPS];
        int32_t total = 0;
        for (int32_t k = s->stops_at[i]; k < s->stops_at[i + 1] && total < MAX_STOPS; k++)
            stops[total++] = nock_cell_int(s->stops[k]);
        nock_bytes name = text_at(s->name, s->name_at, i), city = text_at(s->city, s->city_at, i);
        nock_cell fare = source_has_fare(s, i) ? nock_cell_float(s->fare[i]) : nock_cell_null();
        nock_rows_add(
            rows,
            NOCK_CELLS(nock_cell_int(s->id[i]), fare, nock_cell_bytes(name.data, name.size),
                       nock_cell_bytes(city.data, city.size), nock_cell_group(stops, total)),
            &err);
    }
}

static void build_rows(void) {
    nock_rows *rows = nock_rows_create(built, &err);
    (number("records") ? add_records : add_columns)(rows, &from);
    emit(nock_rows_finish(rows, &err));
    nock_rows_release(rows);
}

int main(int argc, char **argv) {
    (void)argc;
    const operation operations[] = {{"read", prepare_read, run_read},
                                    {"load", prepare_read, run_read},
                                    {"drifted", prepare_read, run_drifted},
                                    {"parquet", load, run_write},
                                    {"keep", prepare_read, run_keep},
                                    {"write", load, run_write},
                                    {"append", load, run_append},
                                    {"csv", load, run_text},
                                    {"jsonl", load, run_text},
                                    {"concat", load, run_concat},
                                    {"equal", load, run_equal},
                                    {"take", load, run_take},
                                    {"filter", load, run_filter},
                                    {"cast", load, run_cast},
                                    {"where", load, run_where},
                                    {"summarize", load, run_summarize},
                                    {"exchange", load, run_exchange},
                                    {"build_id", load_source, build_id},
                                    {"build_fare", load_source, build_fare},
                                    {"build_name", load_source, build_name},
                                    {"build_city", load_source, build_city},
                                    {"build_stops", load_source, build_stops},
                                    {"build_rows", load_source, build_rows},
                                    {0}};
    return serve(argv, operations);
}
