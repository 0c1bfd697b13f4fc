#include "base/output.h"

#include "os/descriptor.h"
#include "os/output_file.h"

#include <errno.h>

enum {
    MOST_PENDING = 256 << 10,
    MOST_TINY = 16 << 10,
    LEAST_UNBUFFERED = 64 << 10,
    LEAST_AVERAGE_PART = 512, /* smaller buffers are quicker to copy than to list */
    LEAST_PREALLOCATED = 192 << 10
};

int nock_output_fd(const nock_output *output) {
    if (output->target) return nock_target_fd(output->target);
    return output->sink.kind == NOCK_IO_FD ? output->sink.fd : -1;
}

bool nock_output_blame(const nock_output *output, nock_error *err) {
    return output->sink.name && nock_error_prefix(err, "%s", output->sink.name);
}

static bool attach(nock_output *output, bool in_place, nock_error *err) {
    const nock_sink *sink = &output->sink;
    nock_file_stamp stamp;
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
    if (!nock_stamp_fd(nock_output_fd(output), &stamp))
        return nock_fail_os(err, errno, "cannot get its status");
    output->is_regular = stamp.is_regular;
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

static bool send_parts(nock_output *output, nock_fd_part *parts, int64_t count, int64_t size,
                       nock_error *err) {
    int fd = nock_output_fd(output);
    const nock_target *target = output->target;
    /* The file system then finds the blocks at once, and not for each page. */
    if (target && size >= LEAST_PREALLOCATED && !nock_target_is_direct(target))
        nock_file_preallocate(fd, output->position - size, size);
    if (target && nock_targets_abandoned()) {
        nock_fail_os(err, ECANCELED, "the output was abandoned");
    } else if (!(output->is_regular ? nock_fd_write_parts : nock_fd_write_quietly)(fd, parts,
                                                                                   count)) {
        nock_fail_os(err, errno, "cannot write to it");
        if (err->os_error == ECONNRESET) err->detail = NOCK_OUTPUT_CLOSED;
    }
    output->has_failed |= err->code != NOCK_OK;
    return !err->code || nock_output_blame(output, err);
}

/* The caller has advanced the position, so the bytes end at it. */
static bool send(nock_output *output, const void *bytes, int64_t size, nock_error *err) {
    if (!size) return true;
    if (output->sink.kind != NOCK_IO_CALLBACK)
        return send_parts(output, &(nock_fd_part){bytes, (size_t)size}, 1, size, err);
    if (!output->sink.write(output->sink.context, bytes, size, err))
        nock_fail(err, NOCK_IO, "the write callback failed");
    output->has_failed |= err->code != NOCK_OK;
    return !err->code || nock_output_blame(output, err);
}

void nock_output_break_off(nock_output *output, nock_bytes bytes) {
    bool is_direct = output->target ? nock_target_is_direct(output->target)
                                    : output->sink.kind != NOCK_IO_MEMORY;
    if (!is_direct || output->has_failed || !nock_output_sent(output)) return;
    output->position = nock_output_sent(output) + bytes.size;
    output->pending.size = 0;
    send(output, bytes.data, bytes.size, &(nock_error){0});
}

bool nock_output_flush(nock_output *output, nock_error *err) {
    if (err->code) return false;
    if (output->sink.kind == NOCK_IO_MEMORY) return true;
    int64_t size = output->pending.size;
    output->pending.size = 0;
    return send(output, output->pending.data, size, err);
}

/* A file that is not tiny will probably fill a block, so the room for that is made in one step. */
static bool keep(nock_output *output, const void *bytes, int64_t size, nock_error *err) {
    nock_vector *pending = &output->pending;
    if (output->is_regular && pending->size + size > MOST_TINY)
        nock_vector_reserve(pending, NOCK_OUTPUT_BLOCK - pending->size, err);
    return !err->code && nock_vector_append(pending, bytes, size, err);
}

/* Sends parts that start with the pending bytes and end at the position. A file's parts must reach
 * the end of a block, and what lies behind the last such end becomes pending. */
static bool send_with_pending(nock_output *output, nock_fd_part *parts, int64_t count, int64_t size,
                              nock_error *err) {
    int64_t rest = output->is_regular ? output->position % NOCK_OUTPUT_BLOCK : 0, last = count - 1;
    size_t over = (size_t)rest;
    for (; over > parts[last].size; last--) over -= parts[last].size;
    parts[last].size -= over;
    const char *cut = (const char *)parts[last].bytes + parts[last].size;
    output->pending.size = 0;
    output->position -= rest;
    if (!send_parts(output, parts, last + 1, size - rest, err)) return false;
    output->position += rest;
    if (rest) keep(output, cut, (int64_t)over, err);
    while (++last < count) keep(output, parts[last].bytes, (int64_t)parts[last].size, err);
    return !err->code;
}

bool nock_output_write_more(nock_output *output, const void *bytes, int64_t size, nock_error *err) {
    const nock_vector *pending = &output->pending;
    bool is_direct = output->is_regular
                         ? nock_output_ends_block(output, size)
                         : output->sink.kind != NOCK_IO_MEMORY && size >= LEAST_UNBUFFERED;
    bool is_full = pending->capacity >= MOST_PENDING && size >= pending->capacity - pending->size;
    if (!output->is_regular && (is_direct || is_full)) nock_output_flush(output, err);
    if (err->code) return false;
    output->position += size;
    if (!is_direct) return keep(output, bytes, size, err);
    if (!output->is_regular) return send(output, bytes, size, err);
    nock_fd_part parts[] = {{pending->data, (size_t)pending->size}, {bytes, (size_t)size}};
    return send_with_pending(output, parts, 2, pending->size + size, err);
}

static void add_part(nock_output *output, const void *bytes, int64_t size, nock_error *err) {
    nock_fd_part part = {bytes, (size_t)size};
    if (size) nock_vector_append(&output->parts, &part, sizeof part, err);
}

/* One large write lets the page cache use large pages, which are quicker to fill and to map. */
void nock_output_begin_body(nock_output *output, int64_t size, int64_t count, nock_error *err) {
    output->parts_size = 0;
    if (size < LEAST_UNBUFFERED || size / LEAST_AVERAGE_PART < count || nock_output_fd(output) < 0)
        return;
    if (output->is_regular && !nock_output_ends_block(output, size)) return;
    add_part(output, output->pending.data, output->pending.size, err);
    output->parts_size = output->pending.size + size;
    output->position += size;
}

void nock_output_add_buffers(nock_output *output, const nock_buffer *buffers, int64_t count,
                             nock_error *err) {
    nock_vector *pending = &output->pending;
    for (const nock_buffer *buffer = buffers; count > 0; count--, buffer++) {
        int64_t size = buffer->size, padding = -size & 7;
        if (!size) continue;
        if (output->parts_size) {
            add_part(output, buffer->data, size, err);
            add_part(output, nock_zeros, padding, err);
        } else if (NOCK_LIKELY(size + 8 < pending->capacity - pending->size &&
                               !nock_output_ends_block(output, size + padding))) {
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
    if (err->code || !output->parts_size) return !err->code;
    int64_t count = NOCK_ITEM_COUNT(nock_fd_part, output->parts);
    output->parts.size = 0;
    return send_with_pending(output, NOCK_ITEMS(nock_fd_part, output->parts), count,
                             output->parts_size, err);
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
    nock_vector_free(&output->parts);
    nock_free(output);
}
