#include "ipc/read/messages.h"

static bool fail_truncated(const nock_window *window, const nock_message *message, const char *part,
                           nock_error *err) {
    const nock_input *input = window->input;
    return nock_fail(
        err, NOCK_TRUNCATED,
        "the input is truncated: it ends at byte %lld, inside the %s of the message at "
        "byte %lld" NOCK_RECOVER_HINT,
        (long long)(input->size < 0 ? input->received : input->size), part,
        (long long)message->offset);
}

static bool lacks(const nock_window *window, int64_t end) {
    return window->input->size >= 0 && end > window->input->size;
}

/* Waits for no byte beyond the prefix, since none may ever arrive. At the end of the input it
 * leaves a message of nothing. */
static bool read_prefix(nock_window *window, const nock_limits *limits, nock_message *message,
                        nock_error *err) {
    int64_t offset = message->offset;
    for (int64_t asked = 4;;) {
        int64_t shown = nock_window_show(window, offset, asked, err);
        if (shown == asked) shown = window->end - offset;
        const uint8_t *bytes = shown ? nock_window_at(window, offset) : nock_zeros;
        int64_t wanted = nock_message_parse_prefix(message, bytes, shown, limits, err);
        if (wanted <= shown || !shown) return !err->code;
        if (shown < asked) return fail_truncated(window, message, "prefix", err);
        asked = wanted;
    }
}

bool nock_message_read(nock_window *window, int64_t offset, const nock_limits *limits,
                       nock_message *message, nock_error *err) {
    message->offset = offset;
    if (!read_prefix(window, limits, message, err)) return false;
    if (message->kind != NOCK_KIND_NOTHING || !message->header_size) return true;
    int64_t header_size = message->header_size, size = header_size - message->prefix_size;
    if (lacks(window, offset + header_size)) return fail_truncated(window, message, "header", err);
    if (!nock_message_check_header_size(message, limits, err)) return false;
    if (nock_window_show(window, offset, header_size, err) < header_size)
        return fail_truncated(window, message, "header", err);
    message->flat = (nock_flat){nock_window_at(window, offset + message->prefix_size), size, false};
    if (!nock_message_parse(message, err)) return false;
    return !lacks(window, nock_message_end(message)) ||
           fail_truncated(window, message, "body", err);
}

bool nock_message_show_body(nock_window *window, nock_message *message, nock_error *err) {
    int64_t size = message->header_size + message->body_size;
    if (nock_window_show(window, message->offset, size, err) < size)
        return fail_truncated(window, message, "body", err);
    message->flat.data = nock_window_at(window, message->offset + message->prefix_size);
    return true;
}

bool nock_message_pass_body(nock_window *window, const nock_message *message, nock_error *err) {
    return window->input->size >= 0 ||
           nock_window_show(window, nock_message_end(message) - 1, 1, err) ||
           fail_truncated(window, message, "body", err);
}
