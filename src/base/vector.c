#include "base/vector.h"

#include <stdarg.h>
#include <stdio.h>

bool nock_vector_grow(nock_vector *vector, int64_t more, nock_error *err) {
    int64_t capacity = nock_max(nock_sum(nock_sum(vector->size, more), 64), vector->capacity * 2);
    uint8_t *data = nock_alloc(capacity, err);
    if (!data) return false;
    if (vector->size) memcpy(data, vector->data, (size_t)vector->size);
    nock_free(vector->data);
    vector->data = data;
    vector->capacity = capacity;
    return true;
}

bool nock_vector_print(nock_vector *vector, nock_error *err, const char *format, ...) {
    for (int64_t size = 0; !err->code && nock_vector_reserve(vector, size, err);) {
        int64_t room = vector->capacity - vector->size;
        va_list arguments;
        va_start(arguments, format);
        size = vsnprintf((char *)vector->data + vector->size, (size_t)room, format, arguments);
        va_end(arguments);
        if (size < 0) return nock_fail(err, NOCK_LIMIT, "the text is too long to print");
        if (size >= room) continue;
        vector->size += size;
        return true;
    }
    return false;
}

char *nock_vector_take_text(nock_vector *vector, nock_error *err) {
    if (err->code || !nock_vector_append(vector, "", 1, err)) {
        nock_vector_free(vector);
        return NULL;
    }
    char *text = (char *)vector->data;
    *vector = (nock_vector){0};
    return text;
}

void nock_vector_free(nock_vector *vector) {
    nock_free(vector->data);
    *vector = (nock_vector){0};
}
