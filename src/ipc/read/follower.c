/* A file that is emptied and written anew between two looks may be larger than before, so its size
 * tells nothing. Reading all of it again at each look would cost too much, so samples are compared:
 * both ends of each of the first messages, and of the latest one. */
#include "ipc/read/follower.h"

#include "ipc/wire/checksum.h"
#include "os/input_file.h"

enum { MOST_SAMPLES = 16, SAMPLE_BYTES = 4096, LONGEST_PATH = 4096 };

typedef struct sample {
    int64_t start, end;
    uint64_t hash;
} sample;

struct nock_follower {
    nock_input *input;
    bool (*wait)(void *context);
    void *context;
    bool has_stopped;
    bool has_left_path;
    sample samples[MOST_SAMPLES];
    int sample_count;
    char path[LONGEST_PATH]; /* absolute, or empty if there is none to watch */
};

nock_follower *nock_follower_create(nock_input *input, const nock_read_options *options,
                                    nock_error *err) {
    nock_follower *follower = nock_alloc_zeroed(1, sizeof *follower, err);
    if (!follower) return NULL;
    follower->input = input;
    follower->wait = options->follow;
    follower->context = options->follow_context;
    if (input->is_path && !nock_input_file_absolute_path(input->name, follower->path, LONGEST_PATH))
        *follower->path = 0;
    return follower;
}

/* Bytes that are in view are taken from there, since those are the ones that were read. */
static void hash_range(nock_checksum_state *state, const nock_window *window, int64_t start,
                       int64_t end, nock_error *err) {
    uint8_t bytes[SAMPLE_BYTES];
    if (start == end) return;
    if (start >= window->start && end <= window->end)
        nock_checksum_add(state, nock_window_at(window, start), end - start);
    else
        nock_checksum_add(state, bytes,
                          nock_input_read_some(window->input, bytes, end - start, start, err));
}

static uint64_t hash_ends(const nock_window *window, int64_t start, int64_t end, nock_error *err) {
    nock_checksum_state state;
    nock_checksum_start(&state);
    int64_t middle = nock_min(start + SAMPLE_BYTES, end);
    hash_range(&state, window, start, middle, err);
    hash_range(&state, window, nock_max(middle, end - SAMPLE_BYTES), end, err);
    return nock_checksum_finish(&state);
}

void nock_follower_note(nock_follower *follower, const nock_window *window,
                        const nock_message *message, nock_error *err) {
    int64_t end = nock_message_end(message);
    follower->sample_count += follower->sample_count < MOST_SAMPLES;
    follower->samples[follower->sample_count - 1] =
        (sample){message->offset, end, hash_ends(window, message->offset, end, err)};
}

static bool fail_changed(const char *how, nock_error *err) {
    nock_error_clear(err);
    return nock_fail(err, NOCK_INPUT_CHANGED, "the file was %s while it was being followed", how);
}

static bool check_from(const nock_follower *follower, int first, nock_error *err) {
    nock_window unread = nock_window_on(follower->input);
    nock_error problem = {0};
    for (int i = first; i < follower->sample_count; i++) {
        const sample *taken = &follower->samples[i];
        if (hash_ends(&unread, taken->start, taken->end, &problem) == taken->hash) continue;
        if (!problem.code) return fail_changed("rewritten", err);
        *err = problem;
        return false;
    }
    return true;
}

bool nock_follower_check(nock_follower *follower, nock_error *err) {
    return !follower->sample_count || check_from(follower, follower->sample_count - 1, err);
}

bool nock_follower_wait(nock_follower *follower, int64_t position, nock_error *err) {
    nock_input *input = follower->input;
    /* This fails one look late, so that the rows which were written before it left are delivered.
     */
    if (follower->has_left_path) return fail_changed("replaced or removed", err);
    follower->has_stopped = follower->has_stopped || !follower->wait(follower->context);
    if (follower->has_stopped) return false;
    follower->has_left_path =
        *follower->path &&
        !nock_input_is(input, (nock_sink){.kind = NOCK_IO_PATH, .name = follower->path});
    if (!nock_input_refresh(input, err)) return false;
    return input->size >= position ? check_from(follower, 0, err) : fail_changed("truncated", err);
}

bool nock_follower_has_stopped(const nock_follower *follower) { return follower->has_stopped; }
