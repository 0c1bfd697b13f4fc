#include "ipc/read/checksums.h"

enum { HASHED_AT_ONCE = 256 << 10, HEADER_GUESS = 1 << 10 };

static void hash_range(nock_checksum_state *state, nock_window *window, int64_t from, int64_t to,
                       nock_error *err) {
    for (int64_t shown = 1; shown && from < to; from += shown) {
        shown = nock_window_show(window, from, nock_min(to - from, HASHED_AT_ONCE), err);
        if (shown) nock_checksum_add(state, nock_window_at(window, from), shown);
    }
}

bool nock_checksum_holds(nock_window *window, const nock_message *message,
                         const nock_checksum *checksum, nock_error *err) {
    nock_checksum_state state;
    nock_checksum_start(&state);
    int64_t body = nock_message_body(message);
    int64_t hashed = message->header_size - (int64_t)sizeof *checksum;
    if (message->apart)
        nock_checksum_add(&state, message->flat.data - message->prefix_size, hashed);
    else
        hash_range(&state, window, message->offset, message->offset + hashed, err);
    hash_range(&state, window, body, nock_message_end(message), err);
    return nock_checksum_finish(&state) == checksum->checksum;
}

bool nock_message_is_intact(nock_window *window, const nock_message *message, nock_error *err) {
    nock_checksum checksum;
    return !nock_message_checksum(message, &checksum) ||
           nock_checksum_holds(window, message, &checksum, err);
}

nock_walk nock_walk_messages(nock_input *input, int64_t offset, const nock_limits *limits,
                             nock_error *err) {
    nock_window window = nock_window_on(input);
    window.ahead = HEADER_GUESS;
    nock_error problem = {0};
    nock_message message;
    nock_checksum checksum;
    nock_walk walk = {.end = offset};
    for (; nock_message_read(&window, walk.end, limits, &message, &problem) &&
           nock_message_has_data(&message);
         walk.end = nock_message_end(&message))
        if (nock_message_checksum(&message, &checksum))
            walk.synced = nock_max(nock_min(checksum.synced, walk.end), 0);
        else
            walk.lacks_checksum = true;
    walk.has_end_marker = message.kind == NOCK_KIND_END_MARKER && message.prefix_size == 8;
    nock_window_close(&window);
    if (nock_error_is_environment(&problem) && !err->code) *err = problem;
    return walk;
}
