#include "text/buffer.h"

static bool append(void *text, const void *bytes, int64_t size, nock_error *err) {
    return nock_vector_append(text, bytes, size, err);
}

nock_text_buffer nock_text_buffer_into(nock_vector *text, char *buffer, int64_t size,
                                       nock_error *err) {
    nock_text_buffer pen = nock_text_buffer_over(buffer, size);
    pen.write = append;
    pen.context = text;
    pen.err = err;
    return pen;
}

char *nock_text_buffer_drain(nock_text_buffer *pen, char *out) {
    if (pen->stopped || !pen->write ||
        !pen->write(pen->context, pen->start, out - pen->start, pen->err)) {
        pen->stopped = true;
        return out;
    }
    pen->drained += out - pen->start;
    return pen->start;
}

char *nock_text_buffer_copy(nock_text_buffer *pen, char *out, nock_bytes bytes) {
    for (int64_t done = 0; done < bytes.size && nock_text_buffer_room(pen, &out);) {
        int64_t part = nock_min(bytes.size - done, pen->limit - out + 1);
        memcpy(out, bytes.data + done, (size_t)part);
        out += part;
        done += part;
    }
    return out;
}
