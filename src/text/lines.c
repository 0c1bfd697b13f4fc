/* A batch is cut into pieces of about PIECE_BYTES of text, judged by the rows before. Workers spell
 * pieces into buffers of a fixed size. What does not fit there, and batches too small to share out,
 * the caller spells with a pen that drains into the output, so no row is too long. */
#include "text/lines.h"

#include "base/threads.h"
#include "text/speller.h"

enum {
    PIECE_BYTES = 256 * 1024,
    PIECE_CAPACITY = 4 * PIECE_BYTES,
    LEAST_PIECE_BYTES = PIECE_BYTES / 4,
    PIECES_A_THREAD = 4,
    TRIAL_ROWS = 16
};

typedef struct piece {
    nock_job job;
    const nock_speller *speller;
    nock_batch *batch;
    int64_t start, stop, reached;
    nock_pen pen;
    char *out;
} piece;

struct nock_lines {
    nock_speller speller;
    bool has_shared_values;
    nock_output *output;
    int64_t *formulas;
    nock_pen pen; /* the caller's; its text comes before that of every waiting piece */
    char *out;
    int64_t row_bytes; /* lately; 0 before the first row */
    nock_crew crew;
    int64_t oldest, waiting, piece_count;
    piece pieces[];
};

static bool write_output(void *output, const void *bytes, int64_t size, nock_error *err) {
    return nock_output_write(output, bytes, size, err);
}

static bool open_pen(const nock_lines *lines, nock_pen *pen, int64_t size, nock_error *err) {
    char *buffer = nock_alloc(size, err);
    if (!buffer) return false;
    *pen = nock_pen_over(buffer, size);
    if (lines->has_shared_values)
        pen->recent = nock_alloc_zeroed(NOCK_PEN_MEMORY, sizeof *pen->recent, err);
    return !err->code;
}

static void free_pen(nock_pen *pen) {
    nock_free(pen->start);
    nock_free(pen->recent);
}

static int64_t spell_batch(nock_pen *pen, char **out, const nock_speller *speller,
                           const nock_batch *batch, int64_t start, int64_t stop) {
    pen->stamp += UINT64_C(1) << 32;
    if (pen->stamp == 0 && pen->recent)
        memset(pen->recent, 0, NOCK_PEN_MEMORY * sizeof(nock_recent));
    return nock_spell_rows(pen, out, speller, nock_batch_array(batch), start, stop);
}

static void spell_piece(void *context, int64_t index) {
    (void)index;
    piece *p = context;
    char *out = p->pen.start;
    p->pen.stopped = false;
    p->pen.formulas = 0;
    p->reached = spell_batch(&p->pen, &out, p->speller, p->batch, p->start, p->stop);
    p->out = out;
}

static bool spell_here(nock_lines *lines, const nock_batch *batch, int64_t start, int64_t stop) {
    nock_pen *pen = &lines->pen;
    int64_t before = pen->drained + (lines->out - pen->start);
    if (spell_batch(pen, &lines->out, &lines->speller, batch, start, stop) < stop) return false;
    lines->row_bytes = (pen->drained + (lines->out - pen->start) - before) / (stop - start) + 1;
    return true;
}

static bool drain(nock_lines *lines) {
    if (lines->out > lines->pen.start) lines->out = nock_pen_drain(&lines->pen, lines->out);
    return !lines->pen.stopped;
}

static piece *take_oldest(nock_lines *lines) {
    piece *p = &lines->pieces[lines->oldest];
    lines->oldest = (lines->oldest + 1) % lines->piece_count;
    lines->waiting--;
    return p;
}

static bool write_oldest(nock_lines *lines, nock_error *err) {
    piece *p = take_oldest(lines);
    nock_job_wait(&p->job);
    int64_t size = p->out - p->pen.start;
    lines->pen.formulas += p->pen.formulas;
    lines->row_bytes = size / (p->stop - p->start) + 1;
    bool written = drain(lines) && nock_output_write(lines->output, p->pen.start, size, err) &&
                   (p->reached == p->stop || spell_here(lines, p->batch, p->reached, p->stop));
    nock_batch_release(p->batch);
    return written;
}

static bool write_waiting(nock_lines *lines, nock_error *err) {
    while (lines->waiting)
        if (!write_oldest(lines, err)) return false;
    return true;
}

static bool start_piece(nock_lines *lines, const nock_batch *batch, int64_t start, int64_t stop,
                        nock_error *err) {
    if (lines->waiting == lines->piece_count && !write_oldest(lines, err)) return false;
    piece *p = &lines->pieces[(lines->oldest + lines->waiting) % lines->piece_count];
    if (!p->pen.start && !open_pen(lines, &p->pen, PIECE_CAPACITY, err)) return false;
    p->job = (nock_job){.crew = &lines->crew, .run = spell_piece, .context = p, .count = 1};
    p->speller = &lines->speller;
    p->batch = nock_batch_retain(batch);
    p->start = start;
    p->stop = stop;
    lines->waiting++;
    nock_job_start(&p->job);
    return true;
}

bool nock_lines_write(nock_lines *lines, const nock_batch *batch, nock_error *err) {
    int64_t length = nock_batch_length(batch);
    lines->pen.err = err;
    for (int64_t start = 0, count; start < length; start += count) {
        int64_t left = length - start, row_bytes = lines->row_bytes;
        int64_t rows = row_bytes ? PIECE_BYTES / row_bytes + 1 : TRIAL_ROWS;
        count = !lines->piece_count || left < rows + rows / 2 ? left : rows;
        bool shared = lines->piece_count && row_bytes < PIECE_CAPACITY / 2 &&
                      count * row_bytes >= LEAST_PIECE_BYTES;
        if (shared ? !start_piece(lines, batch, start, start + count, err)
                   : !write_waiting(lines, err) || !spell_here(lines, batch, start, start + count))
            return false;
    }
    return true;
}

bool nock_lines_flush(nock_lines *lines, nock_error *err) {
    lines->pen.err = err;
    if (!write_waiting(lines, err) || !drain(lines)) return false;
    if (lines->formulas) *lines->formulas += lines->pen.formulas;
    lines->pen.formulas = 0;
    return true;
}

static void put_header(nock_lines *lines, const nock_type *type, nock_style style) {
    nock_pen *pen = &lines->pen;
    for (int64_t i = 0; i < type->field_count && nock_pen_room(pen, &lines->out); i++) {
        nock_bytes name = nock_field_name(&type->fields[i]);
        if (i) *lines->out++ = ',';
        lines->out = nock_put_text(pen, lines->out, name, name.data + name.size, style);
    }
    lines->out = nock_pen_copy(pen, lines->out, nock_string("\r\n"));
}

nock_lines *nock_lines_open(nock_output *output, const nock_schema *schema,
                            const nock_text_options *options, nock_error *err) {
    int threads = nock_thread_count(options->threads);
    int64_t piece_count = threads > 1 ? PIECES_A_THREAD * (int64_t)threads : 0;
    nock_lines *lines =
        nock_alloc_zeroed(1, (int64_t)sizeof *lines + piece_count * (int64_t)sizeof(piece), err);
    if (!lines) return NULL;
    const nock_type *type = schema->type;
    lines->has_shared_values =
        nock_type_has(type, NOCK_LAYOUT_DICTIONARY) || nock_type_has(type, NOCK_LAYOUT_RUN_END);
    lines->output = output;
    lines->formulas = options->formulas;
    lines->crew.threads = threads;
    lines->piece_count = piece_count;

    nock_style style = {options->form == NOCK_CSV ? NOCK_IN_CSV : NOCK_IN_JSON, options->terminal,
                        options->verbatim};
    if (nock_speller_init_rows(&lines->speller, type, style, err) &&
        open_pen(lines, &lines->pen, PIECE_BYTES + NOCK_PEN_SLACK, err)) {
        lines->pen.write = write_output;
        lines->pen.context = output;
        lines->pen.err = err;
        lines->out = lines->pen.start;
        if (options->form == NOCK_CSV) put_header(lines, type, style);
    }
    if (!err->code) return lines;
    nock_lines_free(lines);
    return NULL;
}

void nock_lines_free(nock_lines *lines) {
    if (!lines) return;
    while (lines->waiting) {
        piece *p = take_oldest(lines);
        nock_job_cancel(&p->job);
        nock_batch_release(p->batch);
    }
    for (int64_t i = 0; i < lines->piece_count; i++) free_pen(&lines->pieces[i].pen);
    free_pen(&lines->pen);
    nock_speller_free(&lines->speller);
    nock_free(lines);
}
