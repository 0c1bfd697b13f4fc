/* A batch is cut into row ranges of about RANGE_BYTES of text, judged by the rows before. Tasks
 * format the ranges into buffers of a fixed size. Rows that do not fit there, and batches too small
 * to share out, are formatted on the calling thread, whose buffer drains into the output. So no row
 * is too long. */
#include "text/line_writer.h"

enum {
    RANGE_BYTES = 256 * 1024,
    RANGE_CAPACITY = 4 * RANGE_BYTES,
    LEAST_RANGE_BYTES = RANGE_BYTES / 4,
    OWN_CAPACITY = 2 * NOCK_OUTPUT_BLOCK, /* of the calling thread's buffer */
    RANGES_A_THREAD = 4,
    TRIAL_ROWS = 16
};

typedef struct range {
    nock_work work;
    const nock_formatter *formatter;
    nock_batch *batch;
    int64_t start, stop;
    int64_t reached; /* the first row that did not fit the buffer, or `stop` */
    nock_text_buffer buffer;
    char *out;
} range;

/* The buffer is next full where a block of the output ends, so that little is left over. */
static bool write_output(void *context, const void *bytes, int64_t size, nock_error *err) {
    nock_line_writer *lines = context;
    if (!nock_output_write(lines->output, bytes, size, err)) return false;
    lines->buffer.limit =
        lines->buffer.start + OWN_CAPACITY - lines->output->position % NOCK_OUTPUT_BLOCK;
    return true;
}

static bool open_buffer(const nock_line_writer *lines, nock_text_buffer *buffer, int64_t size,
                        nock_error *err) {
    char *memory = nock_alloc(size, err);
    if (!memory) return false;
    *buffer = nock_text_buffer_over(memory, size);
    if (lines->has_shared_values)
        buffer->cache = nock_alloc_zeroed(NOCK_TEXT_CACHE_SIZE, sizeof *buffer->cache, err);
    return !err->code;
}

static void free_buffer(nock_text_buffer *buffer) {
    nock_free(buffer->start);
    nock_free(buffer->cache);
}

static int64_t format_batch(nock_text_buffer *buffer, char **out, const nock_formatter *formatter,
                            const nock_batch *batch, int64_t start, int64_t stop) {
    buffer->generation += UINT64_C(1) << 32;
    if (buffer->generation == 0 && buffer->cache)
        memset(buffer->cache, 0, NOCK_TEXT_CACHE_SIZE * sizeof(nock_cached_text));
    return nock_put_rows_text(buffer, out, formatter, nock_batch_array(batch), start, stop);
}

static void format_range(void *context, int64_t index, nock_error *err) {
    (void)index, (void)err;
    range *r = context;
    char *out = r->buffer.start;
    r->buffer.stopped = false;
    r->buffer.altered = 0;
    r->reached = format_batch(&r->buffer, &out, r->formatter, r->batch, r->start, r->stop);
    r->out = out;
}

static bool format_here(nock_line_writer *lines, const nock_batch *batch, int64_t start,
                        int64_t stop) {
    nock_text_buffer *buffer = &lines->buffer;
    int64_t before = buffer->drained + (lines->out - buffer->start);
    if (format_batch(buffer, &lines->out, &lines->formatter, batch, start, stop) < stop)
        return false;
    lines->row_bytes =
        (buffer->drained + (lines->out - buffer->start) - before) / (stop - start) + 1;
    return true;
}

static bool drain(nock_line_writer *lines) {
    if (lines->out > lines->buffer.start)
        lines->out = nock_text_buffer_drain(&lines->buffer, lines->out);
    return !lines->buffer.stopped;
}

static bool write_oldest(nock_line_writer *lines, nock_error *err) {
    range *r = nock_pipeline_take(&lines->ranges, err);
    int64_t size = r->out - r->buffer.start;
    lines->buffer.altered += r->buffer.altered;
    lines->waiting_rows -= r->stop - r->start;
    lines->row_bytes = size / (r->stop - r->start) + 1;
    bool written = drain(lines) && nock_output_write(lines->output, r->buffer.start, size, err) &&
                   (r->reached == r->stop || format_here(lines, r->batch, r->reached, r->stop));
    nock_batch_release(r->batch);
    r->batch = NULL;
    return written;
}

static bool write_waiting(nock_line_writer *lines, nock_error *err) {
    while (lines->ranges.count)
        if (!write_oldest(lines, err)) return false;
    return true;
}

static bool start_range(nock_line_writer *lines, const nock_batch *batch, int64_t start,
                        int64_t stop, nock_error *err) {
    if (nock_pipeline_is_full(&lines->ranges) && !write_oldest(lines, err)) return false;
    range *r = nock_pipeline_reserve(&lines->ranges, err);
    if (!r || (!r->buffer.start && !open_buffer(lines, &r->buffer, RANGE_CAPACITY, err)))
        return false;
    r->formatter = &lines->formatter;
    r->batch = nock_batch_retain(batch);
    r->start = start;
    r->stop = stop;
    lines->waiting_rows += stop - start;
    nock_pipeline_submit(&lines->ranges, format_range, 1, RANGE_CAPACITY, true);
    return true;
}

static bool write_first_row(nock_line_writer *lines, const nock_batch *batch) {
    nock_token open = lines->formatter.open;
    lines->formatter.open = lines->first_open;
    lines->first_open.size = 0;
    bool is_written = format_here(lines, batch, 0, 1);
    lines->formatter.open = open;
    lines->row_bytes = 0; /* one row says too little about the next */
    return is_written;
}

static bool write_batch(nock_file_writer *writer, const nock_batch *batch, nock_error *err) {
    nock_line_writer *lines = (nock_line_writer *)writer;
    bool has_threads = lines->task_group.threads > 1;
    int64_t length = nock_batch_length(batch);
    lines->buffer.err = err;
    int64_t first = length && lines->first_open.size;
    if (first && !write_first_row(lines, batch)) return false;
    for (int64_t start = first, count; start < length; start += count) {
        int64_t left = length - start, row_bytes = lines->row_bytes;
        int64_t rows = row_bytes ? RANGE_BYTES / row_bytes + 1 : TRIAL_ROWS;
        count = !has_threads || left < rows + rows / 2 ? left : rows;
        bool shared =
            has_threads && row_bytes < RANGE_CAPACITY / 2 && count * row_bytes >= LEAST_RANGE_BYTES;
        if (shared ? !start_range(lines, batch, start, start + count, err)
                   : !write_waiting(lines, err) || !format_here(lines, batch, start, start + count))
            return false;
    }
    return true;
}

static bool flush(nock_file_writer *writer, bool sync, nock_error *err) {
    (void)sync;
    nock_line_writer *lines = (nock_line_writer *)writer;
    lines->buffer.err = err;
    if (!write_waiting(lines, err) || !drain(lines)) return false;
    if (lines->altered) *lines->altered += lines->buffer.altered;
    lines->buffer.altered = 0;
    return true;
}

static bool finish(nock_file_writer *writer, nock_error *err) {
    nock_line_writer *lines = (nock_line_writer *)writer;
    return flush(writer, false, err) &&
           (!lines->trailer.size ||
            nock_output_write(lines->output, lines->trailer.text, lines->trailer.size, err));
}

static int64_t bytes_so_far(const nock_file_writer *writer) {
    const nock_line_writer *lines = (const nock_line_writer *)writer;
    return lines->output->position + (lines->out - lines->buffer.start) +
           lines->waiting_rows * lines->row_bytes;
}

static void free_range(void *item) {
    range *r = item;
    nock_batch_release(r->batch);
    free_buffer(&r->buffer);
}

static void release(nock_file_writer *writer) {
    nock_line_writer *lines = (nock_line_writer *)writer;
    nock_pipeline_free(&lines->ranges, free_range);
    free_buffer(&lines->buffer);
    nock_formatter_free(&lines->formatter);
    nock_schema_release(writer->schema);
    nock_free(lines);
}

nock_line_writer *nock_line_writer_new(nock_output *output, const nock_schema *schema, int threads,
                                       nock_error *err) {
    static const nock_writer_methods methods = {.write = write_batch,
                                                .flush = flush,
                                                .finish = finish,
                                                .release = release,
                                                .bytes = bytes_so_far};
    nock_line_writer *lines = nock_alloc_zeroed(1, sizeof *lines, err);
    if (!lines) return NULL;
    const nock_type *type = schema->type;
    lines->has_shared_values =
        nock_type_has(type, NOCK_LAYOUT_DICTIONARY) || nock_type_has(type, NOCK_LAYOUT_RUN_END);
    lines->output = output;
    lines->task_group = nock_task_group_of(threads);
    lines->head = (nock_file_writer){.methods = &methods,
                                     .schema = nock_schema_retain(schema),
                                     .task_group = &lines->task_group};
    lines->ranges = (nock_pipeline){&lines->task_group, sizeof(range), RANGES_A_THREAD,
                                    .lone_bytes = INT64_MAX};
    if (open_buffer(lines, &lines->buffer, OWN_CAPACITY + NOCK_TEXT_BUFFER_SLACK, err)) {
        lines->buffer.write = write_output;
        lines->buffer.context = lines;
        lines->buffer.err = err;
        lines->out = lines->buffer.start;
        return lines;
    }
    release(&lines->head);
    return NULL;
}

bool nock_lines_end_in_crlf(const nock_text_options *options, nock_line_end usual,
                            nock_error *err) {
    nock_line_end end = options && options->line_end ? options->line_end : usual;
    if ((unsigned)end > NOCK_LINE_END_CRLF)
        nock_fail(err, NOCK_MISUSE, "there is no line end %d", (int)end);
    return end == NOCK_LINE_END_CRLF;
}

nock_file_writer *nock_line_writer_start(nock_line_writer *lines, const nock_error *err) {
    if (!err->code) return &lines->head;
    release(&lines->head);
    return NULL;
}
