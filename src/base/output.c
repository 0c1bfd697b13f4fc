#include "base/output.h"

#include "os/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

enum { GATHERED = 256 << 10, DIRECT = 64 << 10, WORTH_LENDING = 512, WORTH_PLACING = 192 << 10 };

static int descriptor(const nock_output *output) {
    return output->target ? nock_target_fd(output->target) : output->sink.fd;
}

bool nock_output_blame(const nock_output *output, nock_error *err) {
    return output->sink.name && nock_error_prefix(err, "%s", output->sink.name);
}

static bool attach(nock_output *output, bool in_place, nock_error *err) {
    const nock_sink *sink = &output->sink;
    struct stat status;
    if (in_place && sink->kind != NOCK_IO_PATH)
        return nock_fail(err, NOCK_MISUSE, "appending and recording need a path");
    if (sink->kind == NOCK_IO_MEMORY && sink->result) {
        *sink->result = (nock_bytes){NULL, 0};
        return true;
    }
    if (sink->kind == NOCK_IO_CALLBACK && sink->write) return true;
    if (sink->kind == NOCK_IO_PATH) {
        output->target = (in_place ? nock_target_in_place : nock_target_replace)(sink, err);
        if (!output->target) return false;
    } else if (sink->kind != NOCK_IO_FD) {
        return nock_fail(err, NOCK_MISUSE, "the sink has nothing to write to");
    }
    if (fstat(descriptor(output), &status) != 0)
        return nock_fail_os(err, errno, "cannot write to it");
    output->is_regular = S_ISREG(status.st_mode);
    return true;
}

static nock_output *open_output(nock_sink sink, bool in_place, nock_error *err) {
    nock_bytes name = nock_string(sink.name);
    nock_output *output = nock_alloc_zeroed(1, name.size + (int64_t)sizeof *output + 1, err);
    if (!output) return NULL;
    output->sink = sink;
    if (name.data) output->sink.name = memcpy(output + 1, name.data, (size_t)name.size);
    if (attach(output, in_place, err)) return output;
    nock_output_blame(output, err);
    nock_output_release(output);
    return NULL;
}

nock_output *nock_output_open(nock_sink sink, nock_error *err) {
    return open_output(sink, false, err);
}

nock_output *nock_output_open_in_place(nock_sink sink, nock_error *err) {
    return open_output(sink, true, err);
}

static bool send_parts(nock_output *output, struct iovec *parts, int64_t count, int64_t size,
                       nock_error *err) {
    int fd = descriptor(output);
#ifdef FALLOC_FL_KEEP_SIZE
    /* The file system then finds the blocks at once, and not for each page. */
    if (output->target && output->is_regular && size >= WORTH_PLACING)
        (void)fallocate(fd, FALLOC_FL_KEEP_SIZE, output->position - size, size);
#endif
    if (output->target && nock_targets_abandoned())
        nock_fail_os(err, ECANCELED, "cannot write to it");
    else if (!(output->is_regular ? nock_fd_write_parts : nock_fd_write_quietly)(fd, parts, count))
        nock_fail_os(err, errno, "cannot write to it");
    return !err->code || nock_output_blame(output, err);
}

/* The bytes end at the output's position. */
static bool send(nock_output *output, const void *bytes, int64_t size, nock_error *err) {
    if (!size) return true;
    if (output->sink.kind != NOCK_IO_CALLBACK)
        return send_parts(output, &(struct iovec){(void *)bytes, (size_t)size}, 1, size, err);
    if (!output->sink.write(output->sink.context, bytes, size, err))
        nock_fail(err, NOCK_IO, "the write callback failed");
    return !err->code || nock_output_blame(output, err);
}

bool nock_output_flush(nock_output *output, nock_error *err) {
    if (err->code) return false;
    if (output->sink.kind == NOCK_IO_MEMORY) return true;
    int64_t size = output->pending.size;
    output->pending.size = 0;
    return send(output, output->pending.data, size, err);
}

bool nock_output_write_more(nock_output *output, const void *bytes, int64_t size, nock_error *err) {
    bool has_memory = output->sink.kind == NOCK_IO_MEMORY;
    bool direct = !has_memory && size >= DIRECT;
    if (direct || output->pending.capacity >= GATHERED) nock_output_flush(output, err);
    if (err->code) return false;
    output->position += size;
    return direct ? send(output, bytes, size, err)
                  : nock_vector_append(&output->pending, bytes, size, err);
}

static void lend(nock_output *output, const void *bytes, int64_t size, nock_error *err) {
    struct iovec part = {(void *)bytes, (size_t)size};
    if (size) nock_vector_append(&output->lent, &part, sizeof part, err);
}

/* One large write lets the page cache use large pages, which are quicker to fill and to map. */
void nock_output_begin_body(nock_output *output, int64_t size, int64_t count, nock_error *err) {
    output->lends = size >= DIRECT && size / WORTH_LENDING >= count &&
                    (output->target || output->sink.kind == NOCK_IO_FD);
    if (!output->lends) return;
    lend(output, output->pending.data, output->pending.size, err);
    output->position += size;
}

void nock_output_add_buffers(nock_output *output, const nock_buffer *buffers, int64_t count,
                             nock_error *err) {
    nock_vector *pending = &output->pending;
    for (const nock_buffer *buffer = buffers; count > 0; count--, buffer++) {
        int64_t size = buffer->size, padding = -size & 7;
        if (!size) continue;
        if (output->lends) {
            lend(output, buffer->data, size, err);
            lend(output, nock_zeros, padding, err);
        } else if (NOCK_LIKELY(size + 8 < pending->capacity - pending->size)) {
            uint8_t *to = pending->data + pending->size;
            pending->size += size + padding;
            output->position += size + padding;
            memset(to + size, 0, 8);
            memcpy(to, buffer->data, (size_t)size);
        } else {
            nock_output_write_more(output, buffer->data, size, err);
            nock_output_write(output, nock_zeros, padding, err);
        }
    }
}

bool nock_output_end_body(nock_output *output, nock_error *err) {
    if (err->code || !output->lends) return !err->code;
    struct iovec *parts = NOCK_ITEMS(struct iovec, output->lent);
    int64_t count = NOCK_ITEM_COUNT(struct iovec, output->lent), size = 0;
    for (int64_t i = 0; i < count; i++) size += (int64_t)parts[i].iov_len;
    output->pending.size = output->lent.size = 0;
    return send_parts(output, parts, count, size, err);
}

bool nock_output_sync(nock_output *output, nock_error *err) {
    if (!nock_output_flush(output, err)) return false;
    if (output->target && output->is_regular)
        nock_target_sync(output->target, err);
    else if (output->is_regular && !nock_fd_sync(output->sink.fd))
        nock_fail_os(err, errno, "cannot sync it");
    return !err->code || nock_output_blame(output, err);
}

bool nock_output_finish(nock_output *output, nock_error *err) {
    if (!output) return nock_fail(err, NOCK_MISUSE, "the output is missing");
    if (nock_output_flush(output, err)) {
        if (output->target && !nock_target_finish(output->target, err))
            nock_output_blame(output, err);
        if (output->sink.kind == NOCK_IO_MEMORY) {
            int64_t size = output->pending.size;
            char *bytes = nock_vector_take_text(&output->pending, err);
            *output->sink.result = (nock_bytes){bytes, bytes ? size : 0};
        }
    }
    nock_output_release(output);
    return !err->code;
}

void nock_output_release(nock_output *output) {
    if (!output) return;
    nock_target_release(output->target);
    nock_vector_free(&output->pending);
    nock_vector_free(&output->lent);
    nock_free(output);
}
