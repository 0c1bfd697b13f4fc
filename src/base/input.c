#include "base/input.h"

#include "os/descriptor.h"
#include "os/input_file.h"
#include "os/readiness.h"

#include <errno.h>

typedef struct mapping {
    nock_owner owner;
    const uint8_t *start;
    int64_t size;
    nock_owner *source;
} mapping;

static void unmap(nock_owner *owner) {
    mapping *self = (mapping *)owner;
    nock_input_file_unmap(self->start, self->size);
    nock_owner_release(self->source);
    nock_free(self);
}

bool nock_input_map(nock_input *input, int64_t size, nock_error *err) {
    if (!input->wants_mapping || size <= 0) return !err->code;
    mapping *self = nock_alloc(sizeof *self, err);
    if (!self) return false;
    self->size = size;
    self->start = nock_input_file_map(input->fd, self->size);
    if (!self->start) {
        nock_free(self);
        return true;
    }
    nock_owner_init(&self->owner, unmap);
    self->source = input->keeper;
    input->keeper = &self->owner;
    input->memory = self->start;
    input->memory_size = self->size;
    input->lends = true;
    return true;
}

bool nock_input_refresh(nock_input *input, nock_error *err) {
    nock_input_file_status status;
    if (!nock_input_file_describe(input->fd, &status))
        return nock_fail_os(err, errno, "cannot read it");
    if (status.is_folder) return nock_fail_os(err, EISDIR, "cannot read it");
    input->may_change = status.is_regular;
    input->is_pipe = status.is_pipe;
    input->is_socket = status.is_socket;
    if (status.is_regular) input->size = nock_max(status.size - input->base, 0);
    return true;
}

static bool open_descriptor(nock_input *input, nock_source source, nock_error *err) {
    if (source.kind == NOCK_IO_FD) {
        input->fd = source.fd;
        input->base = nock_max(nock_input_file_position(source.fd), 0);
    } else {
        if (!source.name) return nock_fail(err, NOCK_MISUSE, "the path is missing");
        input->fd = nock_input_file_open(source.name);
        if (input->fd < 0) return nock_fail_os(err, errno, "cannot open it");
        input->owns_fd = input->is_path = true;
    }
    if (!nock_input_refresh(input, err)) return false;
    input->wants_mapping = source.kind == NOCK_IO_MAPPED && input->may_change;
    return true;
}

bool nock_input_open(nock_input *input, nock_source source, nock_error *err) {
    *input = (nock_input){.size = -1, .fd = -1, .spool = -1};
    if (source.release) input->keeper = nock_owner_foreign(source.release, source.context, err);
    if (source.name) input->name = nock_copy_text(nock_string(source.name), err);
    if (err->code) return false;
    if ((int)source.kind == NOCK_IO_FEED) {
        input->feed = source.context;
        return true;
    }
    switch (source.kind) {
    case NOCK_IO_PATH:
    case NOCK_IO_MAPPED:
    case NOCK_IO_FD: return open_descriptor(input, source, err);
    case NOCK_IO_MEMORY:
        if (source.size < 0 || (source.size && !source.data)) break;
        input->memory = source.size ? source.data : nock_zeros;
        input->size = input->memory_size = source.size;
        input->lends = input->keeper != NULL;
        return true;
    case NOCK_IO_CALLBACK:
        if (source.read_at ? source.size < 0 : !source.read) break;
        if (source.read_at) input->size = source.size;
        input->read_at = source.read_at;
        input->read = source.read;
        input->context = source.context;
        return true;
    }
    return nock_fail(err, NOCK_MISUSE, "the source has nothing to read from");
}

void nock_input_close(nock_input *input) {
    if (input->owns_fd) nock_input_file_close(input->fd);
    if (input->spool >= 0) nock_input_file_close(input->spool);
    nock_allocation_release(input->tail);
    nock_owner_release(input->keeper);
    nock_free(input->name);
}

bool nock_input_blame(const nock_input *input, nock_error *err) {
    return input->name && nock_error_prefix(err, "%s", input->name);
}

static int64_t read_range(const nock_input *input, uint8_t *buffer, int64_t size, int64_t offset,
                          nock_error *err) {
    size = nock_min(size, input->size - offset);
    int64_t done = 0;
    for (int64_t got; done < size && !err->code; done += got) {
        got = input->read_at(input->context, buffer + done, size - done, offset + done, err);
        if (got < 0 || got > size - done) nock_fail(err, NOCK_IO, "the read_at callback failed");
        if (!got)
            nock_fail(err, NOCK_IO, "the read_at callback gave no bytes at byte %lld of %lld",
                      (long long)offset + done, (long long)input->size);
    }
    return err->code ? 0 : done;
}

int64_t nock_input_read_some(const nock_input *input, void *buffer, int64_t size, int64_t offset,
                             nock_error *err) {
    if (input->read_at) return read_range(input, buffer, size, offset, err);
    int64_t from_file =
        input->tail ? nock_max(nock_min(size, input->tail_start - offset), 0) : size;
    int64_t got = nock_fd_read_at(input->fd, buffer, from_file, input->base + offset);
    if (got < 0) return nock_fail_os(err, errno, "cannot read at byte %lld", (long long)offset);
    int64_t from_tail = nock_min(size - from_file, input->size - offset - got);
    if (got < from_file || from_tail <= 0) return got;
    memcpy((uint8_t *)buffer + got, nock_input_tail_at(input, offset + got), (size_t)from_tail);
    return got + from_tail;
}

bool nock_input_read(const nock_input *input, void *buffer, int64_t size, int64_t offset,
                     nock_error *err) {
    int64_t got = nock_input_read_some(input, buffer, size, offset, err);
    return got == size || nock_fail(err, NOCK_TRUNCATED,
                                    "the file was truncated to %lld bytes while it was being read",
                                    (long long)offset + got);
}

static int64_t read_descriptor(const nock_input *input, void *buffer, int64_t size,
                               nock_error *err) {
    int64_t got = nock_fd_read(input->fd, buffer, size);
    /* A named pipe that was opened without blocking reads as closed until its first writer comes.
     */
    if (!got && !input->received && input->is_pipe) {
        nock_input_file_await_writer(input->fd);
        got = nock_fd_read(input->fd, buffer, size);
    }
    if (got < 0) nock_fail_os(err, errno, "cannot read it");
    return got;
}

static bool add_to_spool(const nock_input *input, const void *bytes, int64_t size,
                         nock_error *err) {
    return nock_fd_write(input->spool, bytes, size) ||
           nock_fail_os(err, errno, "cannot spool it to a temporary file");
}

int64_t nock_input_receive(nock_input *input, void *buffer, int64_t size, nock_error *err) {
    if (input->drained || err->code) return 0;
    int64_t got = input->read ? input->read(input->context, buffer, size, err)
                              : read_descriptor(input, buffer, size, err);
    if (got < 0 || got > size) nock_fail(err, NOCK_IO, "the read callback failed");
    if (err->code || (input->spool >= 0 && !add_to_spool(input, buffer, got, err))) return 0;
    input->drained = got == 0;
    input->received += got;
    return got;
}

bool nock_input_is_ready(const nock_input *input, int milliseconds) {
    if (input->drained || input->size >= 0) return true;
    if (input->read) return input->is_ready && input->is_ready(input->context, milliseconds);
    return input->fd >= 0 && nock_fd_is_ready(input->fd, milliseconds);
}

bool nock_input_rewind(nock_input *input, nock_error *err) {
    if (input->size >= 0 || err->code) return !err->code;
    if (!input->rewind) return nock_fail(err, NOCK_NOT_SEEKABLE, "it can be read only once");
    input->received = 0;
    input->drained = false;
    return input->rewind(input->context, err);
}

bool nock_input_start_spool(nock_input *input, const void *bytes, int64_t size, nock_error *err) {
    input->spool = nock_fd_scratch();
    if (input->spool < 0)
        return nock_fail_os(err, errno, "cannot make a temporary file in %s",
                            nock_scratch_folder());
    input->spool_start = input->received - size;
    return add_to_spool(input, bytes, size, err);
}

void nock_input_finish_spool(nock_input *input) {
    if (input->owns_fd) nock_input_file_close(input->fd);
    input->fd = input->spool;
    input->spool = -1;
    input->owns_fd = true;
    input->base = -input->spool_start;
    input->size = input->received;
    input->read = NULL;
}

void nock_input_keep_tail(nock_input *input, nock_allocation *tail, int64_t start, int64_t end) {
    input->tail = tail;
    input->tail_start = start;
    input->size = end;
}

void nock_input_leave_at(const nock_input *input, int64_t offset) {
    if (input->fd >= 0 && input->size >= 0 && !input->owns_fd)
        nock_input_file_seek(input->fd, input->base + offset);
}

bool nock_input_is(const nock_input *input, nock_sink sink) {
    nock_input_file_status ours, theirs;
    bool found = sink.kind == NOCK_IO_FD ? nock_input_file_describe(sink.fd, &theirs)
                                         : sink.kind == NOCK_IO_PATH && sink.name &&
                                               nock_input_file_describe_path(sink.name, &theirs);
    return found && input->fd >= 0 && nock_input_file_describe(input->fd, &ours) &&
           ours.is_regular && nock_input_file_is_same(&ours, &theirs);
}
