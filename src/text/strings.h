/* Copying text and bytes of any length into a text buffer. What is escaped, and how, is up to the
 * caller. */
#ifndef NOCK_TEXT_STRINGS_H
#define NOCK_TEXT_STRINGS_H

#include "simd/kernels.h"
#include "simd/stops.h"
#include "text/buffer.h"

/* Writes the first character of `text`, in at most 8 bytes, and sets `*used` to the bytes read. */
typedef char *nock_character_fn(char *out, nock_bytes text, int *used);

/* Writes 0, 1 or 2 double quotes. */
NOCK_INLINE char *nock_put_quotes(char *out, int count) {
    out[0] = out[1] = '"';
    return out + count;
}

/* The same behind text that may have filled the buffer. */
static inline char *nock_put_closing_quotes(nock_text_buffer *buffer, char *out, int count) {
    return nock_text_buffer_room(buffer, &out) ? nock_put_quotes(out, count) : out;
}

static inline void nock_skip_bytes(nock_bytes *text, int64_t count) {
    text->data += count;
    text->size -= count;
}

/* Copies the start of `text`, up to the first stop or as far as the buffer has room, and returns
 * how many bytes that is. Bytes up to `end` may be read. The kernel reads past the text, so text
 * that lies too near `end` is padded first. */
NOCK_INLINE int64_t nock_copy_to_stop(const nock_text_buffer *buffer, char *out, nock_bytes text,
                                      const char *end, nock_stops stops, bool *found_stop) {
    int64_t safe = end - text.data - NOCK_COPY_SLACK;
    int64_t part = nock_min(text.size, buffer->limit + NOCK_TEXT_BUFFER_SLACK / 2 - out);
    uint8_t padded[2 * NOCK_COPY_SLACK];
    const void *from = text.data;
    if (NOCK_LIKELY(safe > 0))
        part = nock_min(part, safe);
    else
        from = memcpy(memset(padded, 0, sizeof padded), text.data, (size_t)part);
    int64_t plain = nock_simd()->copy_plain((uint8_t *)out, from, part, stops);
    *found_stop = plain < part;
    return plain;
}

/* Copies text, but has `escape` write the character at each stop. */
NOCK_INLINE char *nock_put_escaped(nock_text_buffer *buffer, char *out, nock_bytes text,
                                   const char *end, nock_stops stops, nock_character_fn *escape) {
    while (text.size > 0 && nock_text_buffer_room(buffer, &out)) {
        bool found_stop;
        int64_t plain = nock_copy_to_stop(buffer, out, text, end, stops, &found_stop);
        int used = 0;
        out += plain;
        nock_skip_bytes(&text, plain);
        if (found_stop) out = escape(out, text, &used);
        nock_skip_bytes(&text, used);
    }
    return out;
}

/* Has `escape` write every character, between `quotes` quotes on either side. This is the slow way,
 * for text that may not be UTF-8 or that goes to a terminal. */
NOCK_INLINE char *nock_put_characters(nock_text_buffer *buffer, char *out, nock_bytes text,
                                      int quotes, nock_character_fn *escape) {
    out = nock_put_quotes(out, quotes);
    for (int used; text.size > 0 && nock_text_buffer_room(buffer, &out);
         nock_skip_bytes(&text, used))
        out = escape(out, text, &used);
    return nock_put_closing_quotes(buffer, out, quotes);
}

/* Writes bytes as base64, between `quotes` quotes on either side. */
char *nock_put_base64(nock_text_buffer *buffer, char *out, nock_bytes bytes, int quotes);

#endif
