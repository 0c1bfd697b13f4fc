#include "base/input.h"

#include "os/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct mapping {
    nock_owner owner;
    void *start;
    size_t size;
    nock_owner *source;
} mapping;

static void unmap(nock_owner *owner) {
    mapping *self = (mapping *)owner;
    munmap(self->start, self->size);
    nock_owner_release(self->source);
    nock_free(self);
}

static bool map(nock_input *input, nock_error *err) {
    mapping *self = nock_alloc(sizeof *self, err);
    if (!self) return false;
    self->size = (size_t)input->size;
    self->start = mmap(NULL, self->size, PROT_READ, MAP_SHARED, input->fd, 0);
    if (self->start == MAP_FAILED) {
        nock_free(self);
        return true;
    }
    nock_owner_init(&self->owner, unmap);
    self->source = input->keeper;
    input->keeper = &self->owner;
    input->memory = self->start;
    input->lends = true;
    return true;
}

bool nock_input_refresh(nock_input *input, nock_error *err) {
    struct stat status;
    if (fstat(input->fd, &status) != 0) return nock_fail_os(err, errno, "cannot read it");
    if (S_ISDIR(status.st_mode)) return nock_fail_os(err, EISDIR, "cannot read it");
    if (S_ISREG(status.st_mode)) input->size = nock_max(status.st_size - input->base, 0);
    return true;
}

static bool open_descriptor(nock_input *input, nock_source source, nock_error *err) {
    if (source.kind == NOCK_IO_FD) {
        input->fd = source.fd;
        input->base = nock_max(lseek(source.fd, 0, SEEK_CUR), 0);
    } else {
        if (!source.name) return nock_fail(err, NOCK_MISUSE, "the path is missing");
        input->fd = nock_fd_open(source.name, O_RDONLY, 0);
        if (input->fd < 0) return nock_fail_os(err, errno, "cannot open it");
        input->owns_fd = true;
    }
    if (!nock_input_refresh(input, err)) return false;
    return source.kind != NOCK_IO_MAPPED || input->size <= 0 || map(input, err);
}

bool nock_input_open(nock_input *input, nock_source source, nock_error *err) {
    *input = (nock_input){.size = -1, .fd = -1};
    if (source.release) input->keeper = nock_owner_foreign(source.release, source.context, err);
    if (source.name) input->name = nock_copy_text(nock_string(source.name), err);
    if (err->code) return false;
    switch (source.kind) {
    case NOCK_IO_PATH:
    case NOCK_IO_MAPPED:
    case NOCK_IO_FD: return open_descriptor(input, source, err);
    case NOCK_IO_MEMORY:
        if (source.size < 0 || (source.size && !source.data)) break;
        input->memory = source.size ? source.data : nock_zeros;
        input->size = source.size;
        input->lends = input->keeper != NULL;
        return true;
    case NOCK_IO_CALLBACK:
        if (!source.read) break;
        input->read = source.read;
        input->ready = source.ready;
        input->context = source.context;
        return true;
    }
    return nock_fail(err, NOCK_MISUSE, "the source has nothing to read from");
}

void nock_input_close(nock_input *input) {
    if (input->owns_fd) close(input->fd);
    nock_owner_release(input->keeper);
    nock_free(input->name);
}

bool nock_input_blame(const nock_input *input, nock_error *err) {
    return input->name && nock_error_prefix(err, "%s", input->name);
}

bool nock_input_read(const nock_input *input, void *buffer, int64_t size, int64_t offset,
                     nock_error *err) {
    int64_t got = nock_fd_read_at(input->fd, buffer, size, input->base + offset);
    if (got < 0) return nock_fail_os(err, errno, "cannot read at byte %lld", (long long)offset);
    return got == size || nock_fail(err, NOCK_TRUNCATED,
                                    "the file was truncated to %lld bytes while it was being read",
                                    (long long)offset + got);
}

void nock_input_leave_at(const nock_input *input, int64_t offset) {
    if (input->fd >= 0 && input->size >= 0 && !input->owns_fd)
        lseek(input->fd, input->base + offset, SEEK_SET);
}

bool nock_input_is(const nock_input *input, nock_sink sink) {
    struct stat ours, theirs;
    bool found = sink.kind == NOCK_IO_FD
                     ? fstat(sink.fd, &theirs) == 0
                     : sink.kind == NOCK_IO_PATH && sink.name && stat(sink.name, &theirs) == 0;
    return found && input->fd >= 0 && fstat(input->fd, &ours) == 0 && S_ISREG(ours.st_mode) &&
           ours.st_dev == theirs.st_dev && ours.st_ino == theirs.st_ino;
}
