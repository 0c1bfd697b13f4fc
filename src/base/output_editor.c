#include "base/output_editor.h"

#include "os/descriptor.h"
#include "os/input_file.h"
#include "os/output_file.h"
#include "os/rewrite.h"

#include <errno.h>

enum { BUFFER_BYTES = 256 << 10 };

static bool fail_system(const nock_output_editor *editor, const char *what, nock_error *err) {
    nock_fail_os(err, errno, "%s", what);
    return nock_output_blame(editor->output, err);
}

static bool read_back(nock_output_editor *editor, int64_t from, int64_t size, nock_error *err) {
    int64_t count = nock_fd_read_at(editor->fd, editor->buffer, size, editor->origin + from);
    if (count >= 0) errno = EIO; /* if it is too few, the file has become shorter */
    return count == size || fail_system(editor, "cannot read it back", err);
}

static void release(nock_output_editor *editor, nock_error *err) {
    nock_free(editor->buffer);
    if (editor->fd >= 0 && editor->fd != nock_output_fd(editor->output) &&
        !nock_file_close(editor->fd) && !err->code)
        fail_system(editor, "cannot close it", err);
}

bool nock_output_editor_open(nock_output_editor *editor, nock_output *output, nock_bytes signature,
                             nock_error *err) {
    *editor = (nock_output_editor){.output = output, .fd = -1};
    if (output->sink.kind == NOCK_IO_MEMORY) return !err->code;
    if (!output->is_regular || !nock_output_flush(output, err)) return false;
    int fd = nock_output_fd(output);
    int64_t end = nock_input_file_position(fd);
    nock_file_stamp stamp;
    if (end < output->position || !nock_stamp_fd(fd, &stamp)) return false;
    editor->origin = end - output->position;
    editor->ends_file = stamp.size == end;
    editor->fd = nock_fd_for_rewriting(fd);
    if (editor->fd >= 0 && (editor->buffer = nock_alloc(BUFFER_BYTES, err)) &&
        read_back(editor, 0, signature.size, err) &&
        memcmp(editor->buffer, signature.data, (size_t)signature.size) == 0)
        return true;
    release(editor, err);
    return false;
}

/* The memory of the output, grown if it ends before `end`. */
static uint8_t *memory_up_to(nock_output_editor *editor, int64_t end, nock_error *err) {
    nock_vector *bytes = &editor->output->pending;
    if (end > bytes->size) nock_vector_extend(bytes, end - bytes->size, err);
    return err->code ? NULL : bytes->data;
}

bool nock_output_editor_write(nock_output_editor *editor, int64_t to, const void *bytes,
                              int64_t size, nock_error *err) {
    if (err->code) return false;
    if (editor->fd >= 0)
        return nock_fd_write_at(editor->fd, bytes, size, editor->origin + to) ||
               fail_system(editor, "cannot write to it", err);
    uint8_t *memory = memory_up_to(editor, to + size, err);
    if (memory) memcpy(memory + to, bytes, (size_t)size);
    return memory != NULL;
}

bool nock_output_editor_move(nock_output_editor *editor, int64_t to, int64_t from, int64_t size,
                             nock_error *err) {
    if (editor->fd < 0) {
        uint8_t *memory = memory_up_to(editor, to + size, err);
        if (memory) memmove(memory + to, memory + from, (size_t)size);
        return memory != NULL;
    }
    for (int64_t done = 0, part; to != from && done < size && !err->code; done += part) {
        part = nock_min(size - done, BUFFER_BYTES);
        int64_t at = to < from ? done : size - done - part;
        read_back(editor, from + at, part, err);
        nock_output_editor_write(editor, to + at, editor->buffer, part, err);
    }
    return !err->code;
}

bool nock_output_editor_close(nock_output_editor *editor, int64_t size, nock_error *err) {
    nock_output *output = editor->output;
    int64_t end = editor->origin + size;
    if (editor->fd < 0) {
        if (memory_up_to(editor, size, err)) output->pending.size = size;
    } else if (!err->code && ((editor->ends_file && !nock_fd_resize(editor->fd, end)) ||
                              !nock_fd_seek(nock_output_fd(output), end))) {
        fail_system(editor, "cannot set its size or position", err);
    }
    output->position = size;
    release(editor, err);
    return !err->code;
}
