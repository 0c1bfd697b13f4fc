#include "compute/condition/like.h"

#include "simd/kernels.h"

static void note_plain_parts(nock_like *like) {
    const nock_like_segment *first = like->segments, *last = first + like->count - 1;
    for (const nock_like_piece *piece = first->pieces; piece < last->pieces + last->count; piece++)
        if (piece->bytes.size > like->longest.size) like->longest = piece->bytes;
    if (!first->pieces->skipped) like->prefix = first->pieces->bytes;
    like->suffix = last->pieces[last->count - 1].bytes;
    like->is_prefix = like->count == 2 && first->count == 1 && !last->characters;
    like->is_search = like->count == 3 && !first->characters && !last->characters &&
                      first[1].count == 1 && !first[1].pieces->skipped;
}

bool nock_like_compile(nock_like *like, nock_bytes pattern, nock_arena *arena, nock_error *err) {
    int64_t most = 1;
    for (int64_t i = 0; i < pattern.size; i++)
        most += pattern.data[i] == '%' || pattern.data[i] == '_';
    nock_like_segment *segment = nock_arena_alloc(arena, most * (int64_t)sizeof *segment, err);
    nock_like_piece *piece = nock_arena_alloc(arena, most * (int64_t)sizeof *piece, err);
    char *plain = nock_arena_alloc(arena, pattern.size + 1, err);
    if (!segment || !piece || !plain) return false;
    *like = (nock_like){.segments = segment, .count = 1};
    *segment = (nock_like_segment){piece, 1, 0};
    *piece = (nock_like_piece){0, {plain, 0}};
    for (const char *at = pattern.data, *end = at + pattern.size; at < end; at++) {
        if (*at == '%') {
            if (like->count > 1 && !segment->characters) continue;
            *++piece = (nock_like_piece){0, {plain, 0}};
            *++segment = (nock_like_segment){piece, 1, 0};
            like->count++;
        } else if (*at == '_') {
            if (piece->bytes.size) {
                *++piece = (nock_like_piece){0, {plain, 0}};
                segment->count++;
            }
            piece->skipped++;
            segment->characters++;
        } else {
            if (*at == '\\' && ++at == end)
                return nock_fail(err, NOCK_MISUSE,
                                 "the pattern ends in a backslash; write a plain one as two");
            *plain++ = *at;
            piece->bytes.size++;
            segment->characters += !nock_utf8_continues((uint8_t)*at);
        }
    }
    note_plain_parts(like);
    return true;
}

/* These take the text from `at` to `end`, and return where their match ends, or NULL. */

static const uint8_t *skip(int64_t characters, const uint8_t *at, const uint8_t *end) {
    for (; characters; characters--) {
        if (at == end) return NULL;
        for (at++; at < end && nock_utf8_continues(*at);) at++;
    }
    return at;
}

static const uint8_t *match_pieces(const nock_like_piece *pieces, int64_t count, const uint8_t *at,
                                   const uint8_t *end) {
    for (const nock_like_piece *piece = pieces; piece < pieces + count; piece++) {
        at = skip(piece->skipped, at, end);
        if (!at || end - at < piece->bytes.size) return NULL;
        for (int64_t i = 0; i < piece->bytes.size; i++)
            if (*at++ != (uint8_t)piece->bytes.data[i]) return NULL;
    }
    return at;
}

static const uint8_t *find_segment(const nock_like_segment *segment, const uint8_t *at,
                                   const uint8_t *end) {
    nock_bytes sought = segment->pieces->bytes;
    at = skip(segment->pieces->skipped, at, end);
    if (!at || !sought.size) return at;
    for (;; at++) {
        at += nock_simd()->find_bytes(at, end - at, sought);
        if (at == end) return NULL;
        const uint8_t *behind =
            match_pieces(segment->pieces + 1, segment->count - 1, at + sought.size, end);
        if (behind) return behind;
    }
}

bool nock_like_matches(const nock_like *like, nock_bytes text) {
    const nock_like_segment *segment = like->segments, *last = segment + like->count - 1;
    const uint8_t *at = (const uint8_t *)text.data, *end = at + text.size;
    at = match_pieces(segment->pieces, segment->count, at, end);
    if (segment == last) return at == end;
    while (at && ++segment < last) at = find_segment(segment, at, end);
    if (!at) return false;
    const uint8_t *start = end;
    for (int64_t i = 0; i < last->characters; i++) {
        if (start == at) return false;
        for (start--; start > at && nock_utf8_continues(*start);) start--;
    }
    return match_pieces(last->pieces, last->count, start, end) == end;
}
