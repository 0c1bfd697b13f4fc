#include "ipc/read/body.h"

#include "ipc/read/fetch.h"
#include "ipc/read/ranges.h"

enum {
    WORTH_LENDING = 64 << 10, /* a smaller body is copied, so as not to keep its window alive */
    MOST_PREFETCHED = 8 << 10
};

static bool show_body(nock_decoding *decoding, nock_window *window, nock_error *err) {
    nock_message *message = &decoding->message;
    if (!nock_message_show_body(window, message, err)) return false;
    decoding->body = nock_window_at(window, nock_message_body(message));
    return true;
}

static bool read_prefixes(nock_decoding *decoding, const nock_input *input, nock_extent entries,
                          nock_error *err) {
    const nock_message *message = &decoding->message;
    if (!message->is_compressed || !entries.count) return true;
    int64_t missing = 8 * message->buffers.count - decoding->prefixes.size;
    if (missing > 0 && !nock_vector_extend(&decoding->prefixes, missing, err)) return false;
    for (int64_t i = entries.start; i < entries.start + entries.count; i++) {
        nock_stored stored;
        if (!nock_stored_as_listed(message, i, &stored, err)) return false;
        if (stored.size >= 8 &&
            !nock_body_read(decoding, input, &NOCK_ITEMS(int64_t, decoding->prefixes)[i], 8,
                            stored.offset, err))
            return false;
    }
    return true;
}

static bool is_read_at_once(const nock_decoding *decoding, const nock_window *window,
                            bool is_measured) {
    const nock_message *message = &decoding->message;
    if (nock_message_end(message) <= window->end || window->input->size < 0) return true;
    if (window->input->read_at) return decoding->plan->is_whole && !is_measured;
    return decoding->plan->is_whole ? nock_batch_is_small(decoding->plan, message->body_size)
                                    : message->body_size <= NOCK_SMALL_COLUMN;
}

/* A mapping costs nothing to keep alive. A window is worth it only if arrays use all of it, which
 * they do not if it holds other columns or compressed bytes. */
static const nock_owner *lender_of(const nock_decoding *decoding, const nock_window *window) {
    const nock_owner *allocation = (const nock_owner *)window->allocation;
    if (window->input->lends) return allocation ? allocation : window->input->keeper;
    return decoding->plan->is_whole && !decoding->message.is_compressed &&
                   decoding->message.body_size >= WORTH_LENDING
               ? allocation
               : NULL;
}

/* To be measured, a buffer needs only its length prefix, and that only if it is compressed. */
static bool fetch_ranges(nock_decoding *decoding, const nock_input *input, bool is_measured,
                         nock_error *err) {
    if (is_measured && !decoding->message.is_compressed) return true;
    decoding->ranges.size = 0;
    for (int64_t i = 0; i < decoding->plan->count && !err->code; i++)
        nock_ranges_add(decoding, nock_decoding_buffers(decoding, i), is_measured ? 8 : INT64_MAX,
                        err);
    return nock_ranges_fetch(decoding, input, err);
}

NOCK_INLINE bool locate(nock_decoding *decoding, nock_window *window, bool is_measured,
                        nock_error *err) {
    decoding->body = NULL;
    decoding->lender = NULL;
    if (!nock_decoding_check(decoding, err)) return false;
    const nock_input *input = window->input;
    /* The window may show only the header, which must then stay in view. */
    if (input->memory && input->lends &&
        nock_message_end(&decoding->message) <= input->memory_size) {
        decoding->body = input->memory + nock_message_body(&decoding->message);
        decoding->lender = input->keeper;
        return true;
    }
    if (is_read_at_once(decoding, window, is_measured)) {
        if (!show_body(decoding, window, err)) return false;
        decoding->lender = lender_of(decoding, window);
        return true;
    }
    if (input->read_at && !fetch_ranges(decoding, input, is_measured, err)) return false;
    for (int64_t i = 0; decoding->message.is_compressed && i < decoding->plan->count; i++)
        if (!read_prefixes(decoding, input, nock_decoding_buffers(decoding, i), err)) return false;
    return true;
}

bool nock_body_locate(nock_decoding *decoding, nock_window *window, nock_error *err) {
    return locate(decoding, window, true, err);
}

bool nock_body_locate_all(nock_decoding *decoding, nock_window *window, nock_error *err) {
    decoding->body = NULL;
    if (window->input->size < 0 || window->input->memory) return show_body(decoding, window, err);
    nock_extent all = {0, decoding->message.buffers.count};
    decoding->ranges.size = 0;
    if (window->input->read_at && decoding->message.is_compressed &&
        !(nock_ranges_add(decoding, all, 8, err) &&
          nock_ranges_fetch(decoding, window->input, err)))
        return false;
    return read_prefixes(decoding, window->input, all, err);
}

/* The next message in a mapping is probably as small as this one, and not in the cache. */
static void prefetch_next(const nock_decoding *decoding) {
    const nock_message *message = &decoding->message;
    int64_t size = message->header_size + message->body_size;
    if (size > MOST_PREFETCHED) return;
    const uint8_t *next = decoding->body + message->body_size;
    for (const uint8_t *line = next; line < next + size; line += 64) nock_prefetch(line);
}

bool nock_body_prepare(nock_decoding *decoding, nock_window *window, nock_error *err) {
    if (!locate(decoding, window, false, err)) return false;
    if (window->input->lends && decoding->body && decoding->plan->is_whole) prefetch_next(decoding);
    decoding->holder = nock_owner_retain((nock_owner *)window->allocation);
    return nock_decoding_start(decoding, err);
}

void nock_body_task(nock_decoding *decoding, const nock_input *input, int64_t task,
                    nock_error *err) {
    if (decoding->body && !nock_fetch_skips_rows(decoding))
        nock_decoding_task(decoding, task, err);
    else
        nock_fetch_task(decoding, input, task, err);
}

typedef struct job {
    nock_decoding *decoding;
    const nock_input *input;
} job;

static void run_task(void *context, int64_t task, nock_error *err) {
    const job *self = context;
    nock_body_task(self->decoding, self->input, task, err);
}

nock_batch *nock_decode(nock_decoding *decoding, nock_window *window, nock_error *err) {
    if (nock_body_prepare(decoding, window, err))
        nock_parallel_for(&decoding->decoder->task_group, decoding->tasks, run_task,
                          &(job){decoding, window->input}, err);
    return nock_decoding_finish(decoding, err);
}
