#include "ipc/read/spool.h"

#include "ipc/wire/footer.h"

/* Where the messages end, or 0 if there are none. No footer starts with a continuation marker. */
static int64_t pass_messages(nock_window *window, int64_t start, const nock_limits *limits,
                             nock_error *err) {
    int64_t first = nock_window_skip_zeros(window, start + 8, err), at = first;
    nock_message message;
    while (nock_window_has(window, at, NOCK_CONTINUATION, 4, err) &&
           nock_message_read(window, at, limits, &message, err))
        at = nock_message_end(&message);
    return at > first && !err->code ? at : 0;
}

/* Reads up to the end of the first trailer whose footer lies behind `from`. Each step asks only for
 * bytes that the file must still have. */
static bool pass_footer(nock_window *window, int64_t from, const nock_limits *limits,
                        nock_error *err) {
    for (int64_t at = from;
         at - from <= limits->metadata_bytes &&
         nock_window_show(window, at, NOCK_TRAILER_SIZE, err) == NOCK_TRAILER_SIZE;) {
        const uint8_t *trailer = nock_window_at(window, at);
        int64_t size = nock_load_int32(trailer, 0);
        if (size > 0 && size <= at - from && !memcmp(trailer + 4, NOCK_MAGIC, NOCK_MAGIC_SIZE))
            return true;
        int step = 1;
        while (step < NOCK_MAGIC_SIZE &&
               (uint8_t)NOCK_MAGIC[NOCK_MAGIC_SIZE - 1 - step] != trailer[NOCK_TRAILER_SIZE - 1])
            step++;
        at += step;
    }
    return false;
}

bool nock_spool_one_file(nock_window *window, int64_t start, const nock_limits *limits,
                         nock_error *err) {
    nock_input *input = window->input;
    if (input->size >= 0) return true;
    if (!nock_input_start_spool(input, window->data, window->end - window->start, err))
        return false;
    /* Damage is reported later, by what reads the copy. */
    nock_error problem = {0};
    int64_t end = pass_messages(window, start, limits, &problem);
    bool is_whole = end && pass_footer(window, end, limits, &problem);
    if (nock_error_is_environment(&problem)) *err = problem;
    if (!is_whole) nock_window_drain(window, err);
    nock_input_finish_spool(input);
    return !err->code;
}
