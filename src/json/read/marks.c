#include "json/read/marks.h"

#include "simd/kernels.h"
#include "text/read/spelling.h"

#include <stdarg.h>
#include <stdio.h>

/* Room for marks is made a piece at a time, as most bytes are no marks. */
enum { PIECE = 16 << 10 };

bool nock_json_walk_start(nock_json_walk *walk, nock_bytes text, int64_t depth, nock_error *err) {
    *walk = (nock_json_walk){.text = text.data, .size = text.size, .depth = depth, .err = err};
    const int64_t width = sizeof(uint32_t);
    walk->allocation = nock_allocation_create(text.size + NOCK_MARK_SLACK * width, err);
    if (!walk->allocation) return false;
    nock_json_state state = {0};
    int64_t count = 0;
    for (int64_t at = 0; at < text.size && !state.broken_end; at += PIECE) {
        int64_t size = nock_min(text.size - at, PIECE);
        int64_t room = (count + size + NOCK_MARK_SLACK) * width;
        if (room > walk->allocation->capacity &&
            !nock_allocation_grow(&walk->allocation, 2 * room, count * width, err))
            return false;
        count += nock_simd()->mark_json((const uint8_t *)text.data, at, at + size, &state,
                                        (uint32_t *)(void *)walk->allocation->data + count);
    }
    walk->marks = (uint32_t *)(void *)walk->allocation->data;
    walk->end = walk->marks + count;
    walk->has_backslash = state.has_backslash;
    return true;
}

void nock_json_walk_free(nock_json_walk *walk) {
    nock_allocation_release(walk->allocation);
    nock_vector_free(&walk->scratch);
}

void *nock_json_walk_fail(nock_json_walk *walk, const char *at, int cause, const char *format,
                          ...) {
    char message[sizeof walk->err->message];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (!walk->err->code) walk->error_at = at;
    nock_error_set(walk->err, cause, message);
    return NULL;
}

void *nock_json_walk_fail_depth(nock_json_walk *walk, const char *at) {
    return nock_json_walk_fail(walk, at, NOCK_LIMIT_DEPTH,
                               "arrays and objects are nested more than %lld levels deep, which "
                               "is the limit",
                               (long long)walk->depth);
}

nock_json_mark *nock_json_pass_nested(const nock_json_walk *walk, nock_json_mark *next) {
    for (int64_t depth = 0; next != walk->end;) {
        int mark = walk->text[*next++] | 0x20;
        depth += (mark == '{') - (mark == '}');
        if (!depth) return next;
    }
    return NULL;
}

nock_bytes nock_json_walk_string(nock_json_walk *walk, const char *at, int64_t size) {
    walk->scratch.size = 0;
    if (!nock_vector_reserve(&walk->scratch, size + NOCK_TEXT_SLACK, walk->err))
        return (nock_bytes){0};
    char *start = (char *)walk->scratch.data, *out = start;
    nock_json_scanner scanner = nock_json_scanner_for(walk);
    if (!nock_json_read_string(&scanner, at, &out)) return (nock_bytes){0};
    return (nock_bytes){start, out - start};
}
