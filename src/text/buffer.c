#include "text/buffer.h"

static bool append(void *text, const void *bytes, int64_t size, nock_error *err) {
    return nock_vector_append(text, bytes, size, err);
}

nock_text_buffer nock_text_buffer_into(nock_vector *text, char *memory, int64_t size,
                                       nock_error *err) {
    nock_text_buffer buffer = nock_text_buffer_over(memory, size);
    buffer.write = append;
    buffer.context = text;
    buffer.err = err;
    return buffer;
}

char *nock_text_buffer_drain(nock_text_buffer *buffer, char *out) {
    if (buffer->stopped || !buffer->write ||
        !buffer->write(buffer->context, buffer->start, out - buffer->start, buffer->err)) {
        buffer->stopped = true;
        return out;
    }
    buffer->drained += out - buffer->start;
    return buffer->start;
}

char *nock_text_buffer_copy(nock_text_buffer *buffer, char *out, nock_bytes bytes) {
    for (int64_t done = 0; done < bytes.size && nock_text_buffer_room(buffer, &out);) {
        int64_t part = nock_min(bytes.size - done, buffer->limit - out + 1);
        memcpy(out, bytes.data + done, (size_t)part);
        out += part;
        done += part;
    }
    return out;
}
