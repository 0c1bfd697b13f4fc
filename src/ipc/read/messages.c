#include "ipc/read/messages.h"

/* The bytes that the input has, or has had so far. */
static int64_t size_so_far(const nock_input *input) {
    return input->feed ? input->feed->received : input->size < 0 ? input->received : input->size;
}

/* The part of the message that ends at `end` is not all there. A feed waits for it. */
static bool fall_short(nock_window *window, const nock_message *message, const char *part,
                       int64_t end, nock_error *err) {
    const nock_input *input = window->input;
    if (nock_feed_is_open(input->feed)) {
        nock_window_close(window);
        return nock_feed_wait(input->feed, message->offset, end, err);
    }
    return nock_fail(
        err, NOCK_TRUNCATED,
        "the input is truncated: it ends at byte %lld, inside the %s of the message at "
        "byte %lld" NOCK_RECOVER_HINT,
        (long long)size_so_far(input), part, (long long)message->offset);
}

static bool lacks(const nock_window *window, int64_t end) {
    const nock_input *input = window->input;
    return input->size >= 0 ? end > input->size : input->feed && end > input->feed->received;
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
        if (wanted <= shown || (!shown && !nock_feed_is_open(window->input->feed)))
            return !err->code;
        if (shown < asked) return fall_short(window, message, "prefix", offset + wanted, err);
        asked = wanted;
    }
}

bool nock_message_read(nock_window *window, int64_t offset, const nock_limits *limits,
                       nock_message *message, nock_error *err) {
    message->offset = offset;
    if (!read_prefix(window, limits, message, err)) return false;
    if (message->kind != NOCK_KIND_NOTHING || !message->header_size) return true;
    int64_t header_size = message->header_size, size = header_size - message->prefix_size;
    bool is_short = lacks(window, offset + header_size);
    if ((!is_short || window->input->feed) && !nock_message_check_header_size(message, limits, err))
        return false;
    if (is_short || nock_window_show(window, offset, header_size, err) < header_size)
        return fall_short(window, message, "header", offset + header_size, err);
    message->flat = (nock_flat){nock_window_at(window, offset + message->prefix_size), size, false};
    if (!nock_message_parse(message, err)) return false;
    return !lacks(window, nock_message_end(message)) ||
           fall_short(window, message, "body", nock_message_end(message), err);
}

/* A body that was lent by itself is used where it is, so the header is not joined to it. */
static bool show_apart(nock_window *window, nock_message *message, nock_error *err) {
    if (!message->apart) message->apart = nock_feed_pin(window->input->feed, window->allocation);
    return nock_window_show(window, nock_message_body(message), message->body_size, err) ==
           message->body_size;
}

bool nock_message_show_body(nock_window *window, nock_message *message, nock_error *err) {
    int64_t size = message->header_size + message->body_size;
    if (window->input->feed && (message->apart || nock_message_end(message) > window->end))
        return show_apart(window, message, err);
    if (nock_window_show(window, message->offset, size, err) < size)
        return fall_short(window, message, "body", nock_message_end(message), err);
    message->flat.data = nock_window_at(window, message->offset + message->prefix_size);
    return true;
}

bool nock_message_pass_body(nock_window *window, const nock_message *message, nock_error *err) {
    return window->input->size >= 0 ||
           nock_window_show(window, nock_message_end(message) - 1, 1, err) ||
           fall_short(window, message, "body", nock_message_end(message), err);
}
