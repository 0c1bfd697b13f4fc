#include "ipc/repair/room.h"

#include "ipc/wire/footer.h"
#include "ipc/wire/unfinished.h"
#include "os/descriptor.h"
#include "os/output_file.h"
#include "os/size_limit.h"

#include <errno.h>

enum {
    PAGE = 4096,
    /* The record and a file's trailer lie in the last so many bytes of a page, so in one sector. */
    RECORD_SPACE = 64,
    LEAST_SPARE = 64 << 10,
    /* Other libraries read all that a footer's length covers, so one move does not go too far. */
    MOST_SPARE = 64 << 20,
    LONGEST_STEP = 256 << 20
};

nock_room nock_room_on(nock_target *target, nock_target_state state, bool is_recording) {
    return (nock_room){.target = target,
                       .now = state,
                       .original = state,
                       .is_recording = is_recording,
                       .left_size = state.size,
                       .position = state.marker,
                       .synced = state.marker};
}

bool nock_room_check(const nock_room *room, nock_error *err) {
    return nock_target_check(room->target, room->left_size, room->is_touched, err);
}

static bool may_change(const nock_room *room, nock_error *err) {
    return !err->code &&
           (nock_target_is_ours(room->target) ||
            nock_fail_os(err, ECANCELED,
                         "the output was abandoned, or belongs to the parent process"));
}

bool nock_room_write_at(nock_room *room, const void *bytes, int64_t size, int64_t offset,
                        nock_error *err) {
    if (!may_change(room, err)) return false;
    room->is_touched = true;
    int fd = nock_target_fd(room->target);
    int64_t reached = offset + size;
    if (!nock_fd_write_at(fd, bytes, size, offset)) {
        nock_file_stamp stamp;
        nock_fail_os(err, errno, "cannot write to it");
        if (nock_stamp_fd(fd, &stamp)) reached = nock_min(reached, stamp.size);
    }
    if (size) room->left_size = nock_max(room->left_size, reached);
    return !err->code;
}

bool nock_room_sync(nock_room *room, nock_error *err) {
    if (err->code) return false;
    if (!nock_fd_sync(nock_target_fd(room->target)))
        return nock_fail_os(err, errno, "cannot sync it");
    room->synced = room->now.marker;
    /* A sync takes long enough for another program to get in between. */
    return nock_room_check(room, err);
}

bool nock_room_resize(nock_room *room, int64_t size, nock_error *err) {
    if (!may_change(room, err)) return false;
    if (!nock_fd_resize(nock_target_fd(room->target), size))
        return nock_fail_os(err, errno, "cannot resize it");
    room->left_size = size;
    return true;
}

int64_t nock_room_plan(const nock_room *room, int64_t need, int64_t size, nock_error *err) {
    int64_t reach = nock_min(need, room->now.size + LONGEST_STEP);
    /* The room grows with what has been written, and outweighs the tail that has to be moved. */
    int64_t spare = nock_min(nock_max(reach - room->original.marker, LEAST_SPARE), MOST_SPARE);
    spare = nock_max(spare, nock_min(2 * size, LONGEST_STEP));
    /* The system would cut a write short at its limit, perhaps within the record. */
    int64_t most = (nock_file_size_limit() & -PAGE) - RECORD_SPACE - size;
    int64_t start = nock_max(reach + nock_min(spare, (most - reach) / 2), room->now.size);
    start = nock_round_up(start + size + RECORD_SPACE, PAGE) - RECORD_SPACE - size;
    if (reach > most || start > most)
        nock_fail_os(err, EFBIG, "cannot make room in it");
    else if (room->now.tail.footer && start + size - room->now.tail.footer > INT32_MAX - PAGE)
        nock_fail(err, NOCK_LIMIT,
                  "its dictionaries and footer are too large to move; write a new file instead");
    return err->code ? 0 : start;
}

/* Adds the record that stands at `offset`, and for a file the trailer, which lead to `tail`. */
static void add_record(const nock_room *room, nock_tail tail, int64_t offset, nock_vector *out,
                       nock_error *err) {
    nock_unfinished record = {.offset = offset,
                              .synced = room->synced,
                              .copies = room->now.is_file ? tail.start : 0,
                              .footer_size = (int32_t)tail.footer_size,
                              .is_recording = room->is_recording || tail.is_of_recording};
    memcpy(record.mark, NOCK_UNFINISHED_MARK, sizeof record.mark);
    nock_vector_append(out, &record, sizeof record, err);
    if (!room->now.is_file) return;
    int32_t length = (int32_t)(offset + (int64_t)sizeof record - tail.footer);
    nock_vector_append(out, &length, sizeof length, err);
    nock_vector_append(out, NOCK_MAGIC, NOCK_MAGIC_SIZE, err);
}

static bool write_synced(nock_room *room, const nock_vector *bytes, int64_t offset,
                         nock_error *err) {
    return nock_room_write_at(room, bytes->data, bytes->size, offset, err) &&
           nock_room_sync(room, err);
}

static bool write_marker(nock_room *room, nock_error *err) {
    room->now.has_marker = nock_room_write_at(room, NOCK_END_MARKER, 8, room->now.marker, err);
    room->now.size = nock_max(room->now.size, room->now.marker + 8);
    return room->now.has_marker;
}

bool nock_room_move(nock_room *room, nock_tail tail, nock_vector *bytes, nock_error *err) {
    nock_target_state *now = &room->now;
    int64_t record_at = tail.start + bytes->size;
    /* The end marker comes first, unless the footer stands where it belongs. A recording without a
     * footer does not wait in between, as it would look finished to a reader that follows it. */
    if (!now->has_marker && (!now->tail.start || now->tail.start >= now->marker + 8) &&
        write_marker(room, err) && (now->tail.footer || !room->is_recording))
        nock_room_sync(room, err);
    int64_t write_from = tail.start;
    if (now->tail.footer && bytes->size > PAGE - RECORD_SPACE) {
        /* A longer write could be torn and leave the file without a trailer. So the trailer comes
         * first, with a length that reaches back to the present footer. */
        nock_vector record = {0};
        add_record(room, now->tail, record_at, &record, err);
        write_synced(room, &record, record_at, err);
        nock_vector_free(&record);
        write_synced(room, bytes, tail.start, err);
        bytes->size = 0;
        write_from = record_at;
    }
    add_record(room, tail, record_at, bytes, err);
    if (!write_synced(room, bytes, write_from, err)) return false;
    /* A search for a footer in a truncated or concatenated input must not find one that is out of
     * date. */
    static const uint8_t zeros[NOCK_LAST_BYTES];
    if (now->is_file && now->has_record)
        nock_room_write_at(room, zeros, sizeof zeros, now->size - NOCK_LAST_BYTES, err);
    now->has_record = true;
    now->size = write_from + bytes->size;
    room->end = tail.start;
    if (now->is_file) now->tail = tail;
    return now->has_marker ? !err->code : write_marker(room, err);
}

bool nock_room_add(nock_room *room, const void *bytes, int64_t size, nock_error *err) {
    int64_t waiting = room->position - room->now.marker;
    int64_t held = nock_min(nock_max(8 - waiting, 0), size);
    if (held) memcpy(room->prefix + waiting, bytes, (size_t)held);
    room->position += size;
    return nock_room_write_at(room, (const uint8_t *)bytes + held, size - held,
                              room->position - size + held, err);
}

/* Only the size differs between a prefix and an end marker, and it lies within a sector. */
bool nock_room_join(nock_room *room, nock_error *err) {
    return nock_room_write_at(room, room->prefix + 4, 4, room->now.marker + 4, err);
}

bool nock_room_remove(nock_room *room, const nock_vector *ending, nock_error *err) {
    int64_t marker = room->now.marker;
    if (room->now.is_file)
        return write_synced(room, ending, marker, err) &&
               nock_room_resize(room, marker + ending->size, err);
    /* The stream may have had no end marker, or zeros behind it. Each step leaves a whole one. */
    return nock_room_resize(room, marker + 8, err) &&
           nock_room_write_at(room, ending->data, ending->size, marker, err) &&
           nock_room_resize(room, marker + ending->size, err);
}
