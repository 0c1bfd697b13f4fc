/* Records for people as a file type: each row under a rule, with a line for each column. Nothing is
 * cut. A value is wrapped as it is formatted, so only a few lines of it are ever held. */
#include "display/display.h"

#include "display/cell.h"

#include <inttypes.h>

enum {
    LEAST_WIDTH = 10,
    LONGEST_RULE = 80,
    MARGIN = 3,         /* between a name and its value */
    BYTES_A_COLUMN = 8, /* a letter and its accents */
    LONGEST_CHARACTER = 4
};

typedef struct record_writer {
    nock_file_writer head;
    nock_output *output;
    int width, name_width;
    const char *bold, *faint, *plain;
    int64_t rows;
    nock_formatter columns;
    nock_bytes name;   /* what is still to be shown of the name of the value in hand */
    bool is_null;      /* whether that value is */
    nock_vector value; /* its text that is not yet in a line */
    nock_vector line;
    nock_text_buffer buffer;
    char memory[16 * NOCK_TEXT_BUFFER_SLACK];
} record_writer;

static void put(record_writer *w, const char *text, int64_t times, nock_error *err) {
    for (int64_t size = (int64_t)strlen(text); times > 0; times--)
        nock_vector_append(&w->line, text, size, err);
}

static bool end_line(record_writer *w, nock_error *err) {
    put(w, "\n", 1, err);
    int64_t size = w->line.size;
    w->line.size = 0;
    return !err->code && nock_output_write(w->output, w->line.data, size, err);
}

/* Moves a line's worth from `text` to the line, and returns the columns that it takes. The line
 * ends behind a space or underscore if its second half has one. */
static int64_t put_part(record_writer *w, nock_bytes *text, int width, const char *color,
                        nock_error *err) {
    if (!text->size) return 0;
    int64_t size = nock_fitting_size(*text, width);
    for (int64_t end = size; size < text->size && end > size / 2; end--) {
        if (text->data[end - 1] != ' ' && text->data[end - 1] != '_') continue;
        size = end;
        break;
    }
    put(w, color, 1, err);
    int64_t taken = nock_append_fitted(&w->line, (nock_bytes){text->data, size}, INT64_MAX, err);
    put(w, w->plain, *color != '\0', err);
    nock_skip_bytes(text, size);
    return taken;
}

static int value_width(const record_writer *w) { return w->width - w->name_width - MARGIN; }

static bool put_line(record_writer *w, nock_bytes *value, nock_error *err) {
    put(w, " ", 1 + w->name_width - put_part(w, &w->name, w->name_width, w->bold, err), err);
    nock_vector_print(&w->line, err, "%s│%s%s", w->faint, w->plain, value->size ? " " : "");
    put_part(w, value, value_width(w), w->is_null ? w->faint : "", err);
    return end_line(w, err);
}

/* Writes the lines that no text to come can change. Each is taken from a bounded number of bytes,
 * since characters of no width could fill any. */
static bool wrap(void *context, const void *bytes, int64_t size, nock_error *err) {
    record_writer *w = context;
    if (!nock_vector_append(&w->value, bytes, size, err)) return false;
    int64_t most = BYTES_A_COLUMN * (value_width(w) + 1), done = 0;
    while (w->value.size - done > most) {
        nock_bytes part = {(const char *)w->value.data + done, most};
        for (int k = 1; k < LONGEST_CHARACTER && (part.data[part.size] & 0xC0) == 0x80; k++)
            part.size--;
        if (!put_line(w, &part, err)) return false;
        done = part.data - (const char *)w->value.data;
    }
    memmove(w->value.data, w->value.data + done, (size_t)(w->value.size -= done));
    return true;
}

static bool put_value(record_writer *w, const nock_batch *batch, int64_t column, int64_t row,
                      nock_error *err) {
    const nock_array *array = nock_batch_column(batch, column);
    w->name = nock_field_name(&w->head.schema->type->fields[column]);
    w->is_null = nock_array_is_null(array, row);
    w->value.size = 0;
    char *end = nock_put_slot(&w->buffer, w->memory, &w->columns.children[column], array, row);
    nock_text_buffer_drain(&w->buffer, end);
    if (err->code) return false;
    nock_bytes rest = {(const char *)w->value.data, w->value.size};
    while (put_line(w, &rest, err))
        if (!rest.size && !w->name.size) return true;
    return false;
}

static bool put_rule(record_writer *w, nock_error *err) {
    put(w, w->faint, 1, err);
    put(w, "─", w->name_width + 1, err);
    put(w, w->rows++ ? "┼─" : "┬─", 1, err);
    int64_t room = nock_min(value_width(w), LONGEST_RULE), start = w->line.size;
    nock_vector_print(&w->line, err, " record %" PRId64 " ", w->rows);
    if (w->line.size - start > room) w->line.size = start;
    put(w, "─", room - (w->line.size - start), err);
    put(w, w->plain, 1, err);
    return end_line(w, err);
}

static bool write_batch(nock_file_writer *writer, const nock_batch *batch, nock_error *err) {
    record_writer *w = (record_writer *)writer;
    int64_t columns = w->columns.child_count, length = nock_batch_length(batch);
    w->buffer.err = err;
    if (!columns) w->rows = nock_sum(w->rows, length);
    for (int64_t row = 0; columns && row < length && put_rule(w, err); row++)
        for (int64_t i = 0; i < columns; i++)
            if (!put_value(w, batch, i, row, err)) return false;
    return !err->code;
}

/* Every line has gone to the output already. */
static bool flush(nock_file_writer *writer, bool sync, nock_error *err) {
    (void)writer, (void)sync;
    return !err->code;
}

static bool finish(nock_file_writer *writer, nock_error *err) {
    record_writer *w = (record_writer *)writer;
    int64_t columns = w->columns.child_count;
    nock_vector_print(&w->line, err, "%s%" PRId64 " row%s, %" PRId64 " column%s%s", w->faint,
                      w->rows, w->rows == 1 ? "" : "s", columns, columns == 1 ? "" : "s", w->plain);
    return end_line(w, err);
}

static void release(nock_file_writer *writer) {
    record_writer *w = (record_writer *)writer;
    nock_formatter_free(&w->columns);
    nock_vector_free(&w->value);
    nock_vector_free(&w->line);
    nock_schema_release(writer->schema);
    nock_free(w);
}

/* Names get up to two fifths of a line, and longer ones are wrapped. */
static int name_width(const nock_type *row, int width) {
    int64_t widest = 1;
    for (int64_t i = 0; i < row->field_count; i++)
        widest = nock_max(widest, nock_text_width(nock_field_name(&row->fields[i])));
    return (int)nock_min(widest, width * 2 / 5);
}

static nock_file_writer *create(nock_output *output, const nock_schema *schema,
                                const nock_write_options *options, nock_error *err) {
    static const nock_writer_methods methods = {
        .write = write_batch, .flush = flush, .finish = finish, .release = release};
    nock_text_options text = options->text ? *options->text : (nock_text_options){0};
    record_writer *w = nock_alloc_zeroed(1, sizeof *w, err);
    if (!w) return NULL;
    w->head = (nock_file_writer){.methods = &methods, .schema = nock_schema_retain(schema)};
    w->output = output;
    w->width = (int)nock_max(nock_display_width(&text, err), LEAST_WIDTH);
    w->name_width = name_width(schema->type, w->width);
    w->bold = text.color ? NOCK_BOLD : "";
    w->faint = text.color ? NOCK_FAINT : "";
    w->plain = text.color ? NOCK_PLAIN : "";
    w->buffer = nock_text_buffer_over(w->memory, sizeof w->memory);
    w->buffer.write = wrap;
    w->buffer.context = w;
    if (nock_formatter_init_columns(&w->columns, schema->type, &nock_cell_dialect, err))
        return &w->head;
    release(&w->head);
    return NULL;
}

const nock_file_type nock_record_file_type = {
    .name = "record",
    .suffixes = (const char *const[]){NULL},
    .is_text = true,
    .create_writer = create,
};
