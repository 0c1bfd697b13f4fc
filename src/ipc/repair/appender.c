#include "ipc/repair/appender.h"

#include "ipc/write/refit.h"
#include "os/descriptor.h"

#include <errno.h>

static bool make_room(nock_appender *self, int64_t need, nock_error *err) {
    nock_room *room = &self->room;
    while (room->end < need && !err->code) {
        if (room->now.is_file) {
            nock_interim_footer_move(&self->footer, room, need, err);
            continue;
        }
        nock_vector record = {0};
        nock_tail tail = {.start = nock_room_plan(room, need, 0, err)};
        if (!err->code) nock_room_move(room, tail, &record, err);
        nock_vector_free(&record);
    }
    return !err->code;
}

static bool take_bytes(void *context, const void *bytes, int64_t size, nock_error *err) {
    nock_appender *self = context;
    return nock_room_check(&self->room, err) && make_room(self, self->room.position + size, err) &&
           nock_room_add(&self->room, bytes, size, err);
}

/* Commits the messages that a recording's plain writer has written. Others may still be encoded. */
static bool commit(nock_appender *self, nock_error *err) {
    nock_room *room = &self->room;
    int64_t end = self->messages->position;
    if (err->code) return false;
    if (end == room->now.marker)
        return nock_room_check(room, err) || nock_output_blame(self->output, err);
    if (!nock_output_write(self->messages, NOCK_END_MARKER, 8, err) ||
        !nock_output_flush(self->messages, err))
        return false;
    if (nock_room_join(room, err)) {
        room->now.marker = room->position = self->messages->position = end;
        if (room->now.is_file) nock_interim_footer_commit(&self->footer, room, err);
    }
    return !err->code || nock_output_blame(self->output, err);
}

/* The target has its old rows whether or not this succeeds. */
static void tidy_up(nock_appender *self) {
    nock_room *room = &self->room;
    nock_error err = {0};
    nock_vector *ending = &self->old_ending;
    if (!nock_room_check(room, &err)) return;
    if (!room->end && room->original.tail.footer && room->original.has_marker) {
        /* The first move was not completed, so nothing has been overwritten. */
        nock_room_resize(room, room->original.size, &err);
        return;
    }
    if (!self->was_finished) {
        nock_vector_append(ending, NOCK_END_MARKER, 8, &err);
        if (room->now.is_file)
            nock_interim_footer_conclude(&self->footer, room->now.marker, ending, &err);
        if (room->now.is_file && room->now.marker + ending->size > room->end) return;
    }
    nock_room_remove(room, ending, &err);
}

/* Clears the error and leaves the target as it was, for a file that will replace it, if that may
 * help. */
static bool try_refit(nock_appender *self, nock_error *err) {
    if (!self->messages || !nock_refit_may_help(self->plain, err)) return false;
    nock_error_clear(err);
    nock_written written = {.fd = nock_target_fd(self->output->target)};
    if (!nock_sender_settle(&self->plain->sender, err) || !nock_output_flush(self->messages, err))
        return false;
    if (!nock_room_check(&self->room, err)) return nock_output_blame(self->output, err);
    /* An unfinished target stays so, since the writer forgets what its footer would list. */
    self->room.is_touched &= self->was_finished;
    nock_interim_footer_free(&self->footer);
    self->footer = (nock_interim_footer){0};
    if (!nock_refit_begin(self->plain, written, self->output, err)) return false;
    if (self->room.is_touched) tidy_up(self);
    self->room.is_touched = false;
    nock_output_release(self->messages);
    self->messages = NULL;
    return nock_target_start_over(self->output->target, err) ||
           nock_output_blame(self->output, err);
}

static bool write_batch(nock_file_writer *file, const nock_batch *batch, nock_error *err) {
    nock_appender *self = (nock_appender *)file;
    const nock_room *room = &self->room;
    if (!nock_ipc_writer_write(&self->plain->head, batch, err))
        return try_refit(self, err) && nock_ipc_writer_write(&self->plain->head, batch, err);
    return !room->is_recording || room->position == room->now.marker || commit(self, err);
}

static bool flush(nock_file_writer *file, bool sync, nock_error *err) {
    nock_appender *self = (nock_appender *)file;
    if (!nock_ipc_writer_flush(&self->plain->head, sync, err) || !self->messages) return !err->code;
    if (!self->room.is_recording) return nock_output_flush(self->messages, err);
    /* If the sync that follows fails, nothing more is written. */
    if (commit(self, err) && sync) self->room.synced = self->room.now.marker;
    return !err->code;
}

static int64_t bytes_so_far(const nock_file_writer *file) {
    return nock_ipc_writer_bytes(&((const nock_appender *)file)->plain->head);
}

static nock_array *dictionary(nock_file_writer *file, const nock_type *type, nock_error *err) {
    return nock_ipc_writer_dictionary(&((nock_appender *)file)->plain->head, type, err);
}

/* Cutting off the interim footer commits a file, and joining the messages commits a stream. */
static void commit_finally(nock_appender *self, nock_error *err) {
    nock_room *room = &self->room;
    if (room->now.is_file) {
        self->has_committed = nock_room_join(room, err) && nock_room_sync(room, err) &&
                              nock_room_resize(room, room->position, err);
        nock_room_sync(room, err);
    } else {
        self->has_committed = nock_room_sync(room, err) && nock_room_join(room, err);
        /* Room that cannot be cut off does no harm. */
        if (nock_room_sync(room, err)) nock_room_resize(room, room->position, &(nock_error){0});
    }
}

static bool finish(nock_file_writer *file, nock_error *err) {
    nock_appender *self = (nock_appender *)file;
    nock_target *target = self->output->target;
    if (!nock_ipc_writer_finish(&self->plain->head, err)) return false;
    if (self->messages) {
        if (!nock_output_flush(self->messages, err)) return false;
        commit_finally(self, err);
    } else {
        if (!nock_output_sync(self->output, err)) return false;
        self->has_committed = nock_target_publish(target, err);
        if (self->has_committed) nock_target_sync(target, err);
    }
    if (err->code && self->has_committed && err->detail != NOCK_OUTPUT_LOCKED)
        nock_error_prefix(err, "the new rows are in it, but may not survive a power cut");
    return !err->code || nock_output_blame(self->output, err);
}

static void release(nock_file_writer *file) {
    nock_appender *self = (nock_appender *)file;
    if (self->room.is_touched && !self->room.is_recording && !self->has_committed) tidy_up(self);
    nock_interim_footer_free(&self->footer);
    if (self->plain) nock_ipc_writer_release(&self->plain->head);
    nock_output_release(self->messages);
    nock_vector_free(&self->old_ending);
    nock_free(self);
}

nock_appender *nock_appender_new(nock_output *output, bool in_place,
                                 const nock_write_options *options, nock_error *err) {
    static const nock_writer_methods methods = {.write = write_batch,
                                                .flush = flush,
                                                .finish = finish,
                                                .dictionary = dictionary,
                                                .release = release,
                                                .bytes = bytes_so_far};
    nock_appender *self = nock_alloc_zeroed(1, sizeof *self, err);
    if (!self) return NULL;
    self->head.methods = &methods;
    self->output = output;
    if (in_place) {
        nock_sink sink = nock_sink_callback(take_bytes, self);
        sink.name = output->sink.name;
        self->messages = nock_output_open(sink, err);
    }
    self->plain = nock_ipc_writer_new(in_place ? self->messages : output, options, err);
    if (self->plain) return self;
    release(&self->head);
    return NULL;
}

bool nock_appender_shape(nock_appender *self, const nock_schema *schema, bool is_file,
                         nock_error *err) {
    if (err->code || !nock_ipc_writer_set_schema(self->plain, schema, is_file, err)) return false;
    const nock_writer_methods *methods = self->head.methods;
    self->head = self->plain->head;
    self->head.methods = methods;
    return true;
}

static bool keep_old_ending(nock_appender *self, nock_error *err) {
    const nock_target_state *state = &self->room.original;
    int64_t size = state->size - state->marker;
    void *bytes = size ? nock_vector_extend(&self->old_ending, size, err) : NULL;
    errno = EIO;
    if (bytes &&
        nock_fd_read_at(nock_target_fd(self->room.target), bytes, size, state->marker) != size)
        nock_fail_os(err, errno, "cannot read its end");
    return !err->code;
}

bool nock_appender_start(nock_appender *self, nock_room room, bool is_finished, nock_error *err) {
    nock_target_state state = room.now;
    bool is_recording = room.is_recording;
    self->room = room;
    self->messages->position = self->plain->sender.synced = state.marker;
    self->was_finished = is_finished;
    if (state.is_file && !nock_interim_footer_init(&self->footer, self->plain, is_recording, err))
        return false;
    /* A killed recording may have left committed rows that are not on the storage yet. */
    if (!is_finished && !nock_room_sync(&self->room, err)) return false;
    if (is_recording)
        return nock_room_check(&self->room, err) && make_room(self, state.marker + 8, err);
    return !is_finished || keep_old_ending(self, err);
}
