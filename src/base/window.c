#include "base/window.h"

#include "os/search.h"

enum {
    STEP = 256 << 10,
    FIRST_TRUST = 1 << 20,
    LEAST_ALLOCATION = 2048,
    FIRST_READ = 4096,
    LEAST_RANGE = 8 << 10
};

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

static bool fill_in_order(nock_window *window, int64_t offset, int64_t size, nock_error *err) {
    nock_input *input = window->input;
    while (input->received < offset) {
        uint8_t *data = make_room(window, input->received, STEP, err);
        int64_t got =
            data ? nock_input_receive(input, data, nock_min(STEP, offset - input->received), err)
                 : 0;
        if (!got) return false;
    }
    while (window->end - offset < size && !input->drained) {
        /* The size may come from a damaged header, so memory grows only with the bytes that arrive.
         */
        int64_t trusted = nock_max(FIRST_TRUST, 2 * input->received);
        int64_t room = nock_min(size, trusted) + window->ahead;
        uint8_t *data = make_room(window, offset, room, err);
        if (!data) return false;
        for (int64_t got = 1; got && window->end - offset < nock_min(size, room);
             window->end += got)
            got = nock_input_receive(input, data + (window->end - offset),
                                     offset + room - window->end, err);
        if (err->code) return false;
    }
    return true;
}

static bool fill_by_offset(nock_window *window, int64_t offset, int64_t size, nock_error *err) {
    nock_input *input = window->input;
    /* The first bytes tell the file's type, and what follows them is always wanted next. */
    int64_t ahead = offset ? window->ahead : nock_max(window->ahead, FIRST_READ);
    if (input->read_at) ahead = nock_max(ahead, LEAST_RANGE);
    int64_t room = nock_min(nock_sum(size, ahead), input->size - offset);
    uint8_t *data = room > 0 ? make_room(window, offset, room, err) : NULL;
    if (!data) return false;
    int64_t kept = window->end - offset;
    if (kept >= room) return true;
    window->end += nock_input_read_some(input, data + kept, room - kept, window->end, err);
    return !err->code;
}

/* Shows bytes without copying them, if they all lie in the input's memory or in its tail. */
static bool show_in_place(nock_window *window, int64_t offset, int64_t size) {
    nock_input *input = window->input;
    nock_window view = nock_window_on(input);
    if (input->tail && offset >= input->tail_start) {
        nock_owner_retain(&input->tail->owner);
        view = (nock_window){input, input->tail, nock_input_tail_at(input, input->tail_start),
                             input->tail_start, .end = input->size};
    } else if (!input->memory || nock_min(nock_sum(offset, size), input->size) > view.end) {
        return false;
    }
    view.ahead = window->ahead;
    nock_window_close(window);
    *window = view;
    return true;
}

static bool show_fed(nock_window *window, int64_t offset, int64_t size, nock_error *err) {
    nock_input *input = window->input;
    nock_window_close(window);
    const nock_feed_piece *piece = nock_feed_show(input->feed, offset, size, err);
    if (!piece) return false;
    nock_owner_retain(&piece->allocation->owner);
    *window = (nock_window){input, piece->allocation, piece->data, offset, offset + piece->size, 0};
    input->lends = piece->is_lent;
    return true;
}

int64_t nock_window_move(nock_window *window, int64_t offset, int64_t size, nock_error *err) {
    if (err->code || offset < 0) return 0;
    bool moved = window->input->feed       ? show_fed(window, offset, size, err)
                 : window->input->size < 0 ? fill_in_order(window, offset, size, err)
                                           : show_in_place(window, offset, size) ||
                                                 fill_by_offset(window, offset, size, err);
    return moved ? nock_max(nock_min(size, window->end - offset), 0) : 0;
}

void nock_window_read_apart(nock_window *window, int64_t offset, int64_t size, nock_error *err) {
    nock_window_close(window);
    if (!err->code) fill_by_offset(window, offset, size, err);
}

int64_t nock_window_find(nock_window *window, int64_t from, int64_t to, nock_bytes needle,
                         nock_error *err) {
    while (from < to && nock_window_show(window, from, needle.size, err) == needle.size) {
        int64_t shown = nock_min(window->end, nock_sum(to, needle.size - 1)) - from;
        int64_t found = nock_search_bytes(nock_window_at(window, from), shown, needle);
        if (found >= 0) return from + found;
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

void nock_window_drain(nock_window *window, nock_error *err) {
    while (nock_window_move(window, window->input->received, STEP, err)) {
    }
}

bool nock_window_spool(nock_window *window, nock_error *err) {
    nock_input *input = window->input;
    if (input->size >= 0) return true;
    if (!nock_input_start_spool(input, window->data, window->end - window->start, err))
        return false;
    nock_window_drain(window, err);
    nock_input_finish_spool(input);
    return !err->code;
}
