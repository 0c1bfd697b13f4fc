#include "base/output.h"

#include "base/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

enum { GATHERED = 256 << 10, DIRECT = 64 << 10, WORTH_PLACING = 1 << 20 };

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
        output->target = (in_place ? nock_target_in_place : nock_target_replace)(sink->name, err);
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

static bool send(nock_output *output, const void *bytes, int64_t size, nock_error *err) {
    if (!size) return true;
    if (output->sink.kind == NOCK_IO_CALLBACK) {
        if (!output->sink.write(output->sink.context, bytes, size, err))
            nock_fail(err, NOCK_IO, "the write callback failed");
    } else if (output->target && nock_targets_abandoned()) {
        nock_fail_os(err, ECANCELED, "cannot write to it");
    } else if (!(output->is_regular ? nock_fd_write : nock_fd_write_quietly)(descriptor(output),
                                                                             bytes, size)) {
        nock_fail_os(err, errno, "cannot write to it");
    }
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
    if (err->code) return false;
    output->position += size;
    if (output->sink.kind != NOCK_IO_MEMORY) {
        if (size >= DIRECT) return nock_output_flush(output, err) && send(output, bytes, size, err);
        if (output->pending.capacity >= GATHERED && !nock_output_flush(output, err)) return false;
    }
    return nock_vector_append(&output->pending, bytes, size, err);
}

void nock_output_expect(nock_output *output, int64_t size) {
#ifdef FALLOC_FL_KEEP_SIZE
    if (output->target && output->is_regular && size >= WORTH_PLACING)
        (void)fallocate(descriptor(output), FALLOC_FL_KEEP_SIZE, output->position, size);
#endif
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
    nock_free(output);
}
