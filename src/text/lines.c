/* A batch is cut into pieces of about PIECE_BYTES of text, judged by the rows before. Workers spell
 * pieces into buffers of a fixed size. What does not fit there, and batches too small to share out,
 * the caller spells with a pen that drains into the output, so no row is too long. */
#include "text/lines.h"

#include "base/pipeline.h"
#include "text/formatter.h"

enum {
    PIECE_BYTES = 256 * 1024,
    PIECE_CAPACITY = 4 * PIECE_BYTES,
    LEAST_PIECE_BYTES = PIECE_BYTES / 4,
    PIECES_A_THREAD = 4,
    TRIAL_ROWS = 16
};

typedef struct piece {
    nock_work work;
    const nock_formatter *formatter;
    nock_batch *batch;
    int64_t start, stop, reached;
    nock_text_buffer pen;
    char *out;
} piece;

typedef struct nock_lines {
    nock_file_writer head;
    nock_formatter formatter;
    bool has_shared_values;
    nock_output *output;
    int64_t *formulas;
    nock_text_buffer pen; /* the caller's; its text comes before that of every waiting piece */
    char *out;
    int64_t row_bytes; /* lately; 0 before the first row */
    nock_task_group task_group;
    nock_pipeline pieces;
} nock_lines;

static bool write_output(void *output, const void *bytes, int64_t size, nock_error *err) {
    return nock_output_write(output, bytes, size, err);
}

static bool open_pen(const nock_lines *lines, nock_text_buffer *pen, int64_t size,
                     nock_error *err) {
    char *buffer = nock_alloc(size, err);
    if (!buffer) return false;
    *pen = nock_text_buffer_over(buffer, size);
    if (lines->has_shared_values)
        pen->recent = nock_alloc_zeroed(NOCK_TEXT_BUFFER_MEMORY, sizeof *pen->recent, err);
    return !err->code;
}

static void free_pen(nock_text_buffer *pen) {
    nock_free(pen->start);
    nock_free(pen->recent);
}

static int64_t spell_batch(nock_text_buffer *pen, char **out, const nock_formatter *formatter,
                           const nock_batch *batch, int64_t start, int64_t stop) {
    pen->stamp += UINT64_C(1) << 32;
    if (pen->stamp == 0 && pen->recent)
        memset(pen->recent, 0, NOCK_TEXT_BUFFER_MEMORY * sizeof(nock_recent));
    return nock_spell_rows(pen, out, formatter, nock_batch_array(batch), start, stop);
}

static void spell_piece(void *context, int64_t index, nock_error *err) {
    (void)index, (void)err;
    piece *p = context;
    char *out = p->pen.start;
    p->pen.stopped = false;
    p->pen.formulas = 0;
    p->reached = spell_batch(&p->pen, &out, p->formatter, p->batch, p->start, p->stop);
    p->out = out;
}

static bool spell_here(nock_lines *lines, const nock_batch *batch, int64_t start, int64_t stop) {
    nock_text_buffer *pen = &lines->pen;
    int64_t before = pen->drained + (lines->out - pen->start);
    if (spell_batch(pen, &lines->out, &lines->formatter, batch, start, stop) < stop) return false;
    lines->row_bytes = (pen->drained + (lines->out - pen->start) - before) / (stop - start) + 1;
    return true;
}

static bool drain(nock_lines *lines) {
    if (lines->out > lines->pen.start) lines->out = nock_text_buffer_drain(&lines->pen, lines->out);
    return !lines->pen.stopped;
}

static bool write_oldest(nock_lines *lines, nock_error *err) {
    piece *p = nock_pipeline_take(&lines->pieces, err);
    int64_t size = p->out - p->pen.start;
    lines->pen.formulas += p->pen.formulas;
    lines->row_bytes = size / (p->stop - p->start) + 1;
    bool written = drain(lines) && nock_output_write(lines->output, p->pen.start, size, err) &&
                   (p->reached == p->stop || spell_here(lines, p->batch, p->reached, p->stop));
    nock_batch_release(p->batch);
    p->batch = NULL;
    return written;
}

static bool write_waiting(nock_lines *lines, nock_error *err) {
    while (lines->pieces.count)
        if (!write_oldest(lines, err)) return false;
    return true;
}

static bool start_piece(nock_lines *lines, const nock_batch *batch, int64_t start, int64_t stop,
                        nock_error *err) {
    if (nock_pipeline_is_full(&lines->pieces) && !write_oldest(lines, err)) return false;
    piece *p = nock_pipeline_reserve(&lines->pieces, err);
    if (!p || (!p->pen.start && !open_pen(lines, &p->pen, PIECE_CAPACITY, err))) return false;
    p->formatter = &lines->formatter;
    p->batch = nock_batch_retain(batch);
    p->start = start;
    p->stop = stop;
    nock_pipeline_submit(&lines->pieces, spell_piece, 1, PIECE_CAPACITY, true);
    return true;
}

static bool write_batch(nock_file_writer *writer, const nock_batch *batch, nock_error *err) {
    nock_lines *lines = (nock_lines *)writer;
    bool has_threads = lines->task_group.threads > 1;
    int64_t length = nock_batch_length(batch);
    lines->pen.err = err;
    for (int64_t start = 0, count; start < length; start += count) {
        int64_t left = length - start, row_bytes = lines->row_bytes;
        int64_t rows = row_bytes ? PIECE_BYTES / row_bytes + 1 : TRIAL_ROWS;
        count = !has_threads || left < rows + rows / 2 ? left : rows;
        bool shared =
            has_threads && row_bytes < PIECE_CAPACITY / 2 && count * row_bytes >= LEAST_PIECE_BYTES;
        if (shared ? !start_piece(lines, batch, start, start + count, err)
                   : !write_waiting(lines, err) || !spell_here(lines, batch, start, start + count))
            return false;
    }
    return true;
}

static bool flush(nock_file_writer *writer, bool sync, nock_error *err) {
    (void)sync;
    nock_lines *lines = (nock_lines *)writer;
    lines->pen.err = err;
    if (!write_waiting(lines, err) || !drain(lines)) return false;
    if (lines->formulas) *lines->formulas += lines->pen.formulas;
    lines->pen.formulas = 0;
    return true;
}

static bool finish(nock_file_writer *writer, nock_error *err) { return flush(writer, false, err); }

static void put_header(nock_lines *lines, const nock_type *type, nock_style style) {
    nock_text_buffer *pen = &lines->pen;
    for (int64_t i = 0; i < type->field_count && nock_text_buffer_room(pen, &lines->out); i++) {
        nock_bytes name = nock_field_name(&type->fields[i]);
        if (i) *lines->out++ = ',';
        lines->out = nock_put_text(pen, lines->out, name, name.data + name.size, style);
    }
    lines->out = nock_text_buffer_copy(pen, lines->out, nock_string("\r\n"));
}

static void free_piece(void *item) {
    piece *p = item;
    nock_batch_release(p->batch);
    free_pen(&p->pen);
}

static void release(nock_file_writer *writer) {
    nock_lines *lines = (nock_lines *)writer;
    nock_pipeline_free(&lines->pieces, free_piece);
    free_pen(&lines->pen);
    nock_formatter_free(&lines->formatter);
    nock_schema_release(writer->schema);
    nock_free(lines);
}

static const nock_writer_methods methods = {write_batch, flush, finish, release};

nock_file_writer *nock_lines_open(nock_output *output, const nock_schema *schema,
                                  const nock_text_options *options, nock_error *err) {
    int threads = nock_thread_count(options->threads);
    nock_lines *lines = nock_alloc_zeroed(1, sizeof *lines, err);
    if (!lines) return NULL;
    const nock_type *type = schema->type;
    lines->has_shared_values =
        nock_type_has(type, NOCK_LAYOUT_DICTIONARY) || nock_type_has(type, NOCK_LAYOUT_RUN_END);
    lines->output = output;
    lines->formulas = options->formulas;
    lines->task_group.threads = threads;
    lines->head = (nock_file_writer){.methods = &methods,
                                     .schema = nock_schema_retain(schema),
                                     .task_group = &lines->task_group};
    lines->pieces = (nock_pipeline){&lines->task_group, sizeof(piece), PIECES_A_THREAD,
                                    .lone_bytes = INT64_MAX};

    nock_style style = {options->form == NOCK_CSV ? NOCK_IN_CSV : NOCK_IN_JSON, options->terminal,
                        options->verbatim};
    if (nock_formatter_init_rows(&lines->formatter, type, style, err) &&
        open_pen(lines, &lines->pen, PIECE_BYTES + NOCK_TEXT_BUFFER_SLACK, err)) {
        lines->pen.write = write_output;
        lines->pen.context = output;
        lines->pen.err = err;
        lines->out = lines->pen.start;
        if (options->form == NOCK_CSV) put_header(lines, type, style);
    }
    if (!err->code) return &lines->head;
    release(&lines->head);
    return NULL;
}
