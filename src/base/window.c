#include "base/input.h"
#include "os/descriptor.h"

#include <errno.h>
#include <unistd.h>

enum { STEP = 256 << 10, FIRST_TRUST = 1 << 20, LEAST_ALLOCATION = 2048 };

/* Makes the window start at `offset` with room for `size` bytes, keeping those that it has. */
static uint8_t *make_room(nock_window *window, int64_t offset, int64_t size, nock_error *err) {
    bool overlaps = offset >= window->start && offset < window->end;
    int64_t kept = overlaps ? window->end - offset : 0, need = nock_max(size, kept) + 8;
    nock_allocation *allocation = window->allocation;
    if (!allocation || allocation->capacity < need || !nock_owner_is_unique(&allocation->owner))
        allocation = nock_allocation_create(nock_max(need, LEAST_ALLOCATION), err);
    if (!allocation) return NULL;
    uint8_t *data = allocation->data + (offset & 7);
    if (kept) memmove(data, nock_window_at(window, offset), (size_t)kept);
    if (allocation != window->allocation) nock_allocation_release(window->allocation);
    *window = (nock_window){window->input, allocation, data, offset, offset + kept, window->ahead};
    return data;
}

static int64_t receive(nock_input *input, void *buffer, int64_t size, nock_error *err) {
    if (input->drained || err->code) return 0;
    int64_t got = input->read ? input->read(input->context, buffer, size, err)
                              : nock_fd_read(input->fd, buffer, size);
    if (got < 0 && !input->read) nock_fail_os(err, errno, "cannot read it");
    if (got < 0 || got > size) nock_fail(err, NOCK_IO, "the read callback failed");
    if (err->code) return 0;
    input->drained = got == 0;
    input->received += got;
    return got;
}

static bool fill_in_order(nock_window *window, int64_t offset, int64_t size, nock_error *err) {
    nock_input *input = window->input;
    while (input->received < offset) {
        uint8_t *data = make_room(window, input->received, STEP, err);
        int64_t got =
            data ? receive(input, data, nock_min(STEP, offset - input->received), err) : 0;
        if (!got) return false;
    }
    while (window->end - offset < size && !input->drained) {
        /* A size is only a claim, so room is made for no more than has been seen to arrive. */
        int64_t trusted = nock_max(FIRST_TRUST, 2 * input->received);
        int64_t room = nock_min(size, trusted) + window->ahead;
        uint8_t *data = make_room(window, offset, room, err);
        if (!data) return false;
        for (int64_t got = 1; got && window->end - offset < nock_min(size, room);
             window->end += got)
            got = receive(input, data + (window->end - offset), offset + room - window->end, err);
        if (err->code) return false;
    }
    return true;
}

static bool fill_by_offset(nock_window *window, int64_t offset, int64_t size, nock_error *err) {
    nock_input *input = window->input;
    int64_t room = nock_min(nock_sum(size, window->ahead), input->size - offset);
    uint8_t *data = room > 0 ? make_room(window, offset, room, err) : NULL;
    if (!data) return false;
    int64_t kept = window->end - offset;
    if (kept >= room) return true;
    int64_t got = nock_fd_read_at(input->fd, data + kept, room - kept, input->base + window->end);
    if (got < 0) return nock_fail_os(err, errno, "cannot read at byte %lld", (long long)offset);
    window->end += got;
    return true;
}

int64_t nock_window_move(nock_window *window, int64_t offset, int64_t size, nock_error *err) {
    const nock_input *input = window->input;
    if (err->code || offset < 0) return 0;
    if (!input->memory && !(input->size < 0 ? fill_in_order(window, offset, size, err)
                                            : fill_by_offset(window, offset, size, err)))
        return 0;
    return nock_max(nock_min(size, window->end - offset), 0);
}

nock_window nock_window_copy_rest(nock_input *input, int64_t offset, nock_error *err) {
    nock_window window = {.input = input, .data = nock_zeros};
    int64_t size = input->size - offset;
    uint8_t *data = make_room(&window, offset, size, err);
    if (data && input->memory) memcpy(data, input->memory + offset, (size_t)size);
    if (data && (input->memory || nock_input_read(input, data, size, offset, err)))
        window.end = input->size;
    return window;
}

int64_t nock_window_find(nock_window *window, int64_t from, int64_t to, nock_bytes needle,
                         nock_error *err) {
    while (from < to && nock_window_show(window, from, needle.size, err) == needle.size) {
        int64_t shown = nock_min(window->end, nock_sum(to, needle.size - 1)) - from;
        const uint8_t *bytes = nock_window_at(window, from);
        const uint8_t *found = memmem(bytes, (size_t)shown, needle.data, (size_t)needle.size);
        if (found) return from + (found - bytes);
        from += shown - needle.size + 1;
        if (from < to) nock_window_show(window, from, nock_min(STEP, to - from), err);
    }
    return to;
}

int64_t nock_window_skip_zeros(nock_window *window, int64_t from, nock_error *err) {
    for (int64_t zeros = 0; nock_window_show(window, from, 1, err); zeros++, from++) {
        if (*nock_window_at(window, from)) break;
        if (zeros > 64 && from + 1 == window->end) nock_window_show(window, from, STEP, err);
    }
    return from;
}

bool nock_window_ready(const nock_window *window, int64_t offset, int milliseconds) {
    const nock_input *input = window->input;
    if (input->size >= 0 || offset < window->end) return true;
    if (input->read) return !input->ready || input->ready(input->context, milliseconds);
    return nock_fd_ready(input->fd, milliseconds);
}

bool nock_window_spool(nock_window *window, nock_error *err) {
    nock_input *input = window->input;
    if (input->size >= 0) return true;
    int64_t start = window->start;
    int fd = nock_fd_scratch();
    if (fd < 0)
        return nock_fail_os(err, errno, "cannot make a temporary file in %s",
                            nock_scratch_folder());
    do {
        if (!nock_fd_write(fd, window->data, window->end - window->start))
            nock_fail_os(err, errno, "cannot spool it to a temporary file");
    } while (nock_window_move(window, window->end, STEP, err));
    if (input->owns_fd) close(input->fd);
    input->fd = fd;
    input->owns_fd = true;
    input->base = -start;
    input->size = input->received;
    input->read = NULL;
    return !err->code;
}
