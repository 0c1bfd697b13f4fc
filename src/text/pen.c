#include "text/pen.h"

static bool append(void *text, const void *bytes, int64_t size, nock_error *err) {
    return nock_vector_append(text, bytes, size, err);
}

nock_pen nock_pen_into(nock_vector *text, char *buffer, int64_t size, nock_error *err) {
    nock_pen pen = nock_pen_over(buffer, size);
    pen.write = append;
    pen.context = text;
    pen.err = err;
    return pen;
}

char *nock_pen_drain(nock_pen *pen, char *out) {
    if (pen->stopped || !pen->write ||
        !pen->write(pen->context, pen->start, out - pen->start, pen->err)) {
        pen->stopped = true;
        return out;
    }
    pen->drained += out - pen->start;
    return pen->start;
}

char *nock_pen_copy(nock_pen *pen, char *out, nock_bytes bytes) {
    for (int64_t done = 0; done < bytes.size && nock_pen_room(pen, &out);) {
        int64_t part = nock_min(bytes.size - done, pen->limit - out + 1);
        memcpy(out, bytes.data + done, (size_t)part);
        out += part;
        done += part;
    }
    return out;
}
