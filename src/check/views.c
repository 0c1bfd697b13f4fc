/* Checking views, in time linear in the node's bytes however they overlap.
 *
 * Views go in groups, which pass at once if their values lie end to end or their buffers are UTF-8
 * throughout. In any other group each value is read by itself, at a bounded cost if it is short.
 * Long ones are too, until that has cost as much as reading every buffer once. From then on a
 * buffer is cut into chunks that are checked once, and a long value needs only its two ragged ends
 * read. */
#include "array/slots.h"
#include "check/validate.h"

#define REFUSE(row, ...) nock_fail_at(err, NOCK_INVALID, path, row, __VA_ARGS__)

enum { CHUNK = 256, LONG_VALUE = 4 * CHUNK, GROUP = 64 };

typedef struct checker {
    const nock_array *node;
    const nock_kernels *kernels;
    bool text;
    int64_t gapped; /* groups of views whose values did not lie end to end */
    bool classified;
    nock_text_kind buffers; /* what all the buffers are known to hold, once they are classified */
    int64_t allowance; /* bytes of long values still to be read directly; -1 before the first */
    /* For each buffer, once it is needed: how many of the chunks before each one are not UTF-8. */
    int32_t **broken_before;
    nock_error *err;
} checker;

static int64_t buffer_bytes(const nock_array *node) {
    int64_t bytes = 0;
    for (int32_t i = 0; i < node->variadic_count; i++)
        bytes = nock_sum(bytes, node->variadic[i].size);
    return bytes;
}

/* Chunks start at a character where there is one, so UTF-8 falls into chunks that are UTF-8. */
static int64_t chunk_start(nock_buffer buffer, int64_t chunk) {
    int64_t at = chunk * CHUNK, last = nock_min(at + 3, buffer.size);
    while (at < last && nock_utf8_continues(buffer.data[at])) at++;
    return at;
}

static bool is_utf8_between(nock_buffer buffer, int64_t from, int64_t to) {
    return nock_utf8_valid(buffer.data + from, to - from);
}

static const int32_t *index_chunks(checker *c, int32_t i) {
    if (!c->broken_before)
        c->broken_before = nock_alloc_zeroed(c->node->variadic_count, sizeof(int32_t *), c->err);
    if (!c->broken_before) return NULL;
    if (c->broken_before[i]) return c->broken_before[i];
    nock_buffer buffer = c->node->variadic[i];
    int64_t chunks = nock_min(buffer.size, UINT32_MAX) / CHUNK;
    int32_t *counts = nock_alloc_zeroed(chunks + 1, sizeof *counts, c->err);
    for (int64_t k = 0; counts && k < chunks; k++)
        counts[k + 1] = counts[k] + !is_utf8_between(buffer, chunk_start(buffer, k),
                                                     chunk_start(buffer, k + 1));
    return c->broken_before[i] = counts;
}

/* Also false, with the error set, if memory runs out. */
static bool long_value_is_utf8(checker *c, const nock_view *view) {
    if (c->allowance < 0) c->allowance = buffer_bytes(c->node);
    nock_buffer buffer = c->node->variadic[view->buffer];
    int64_t from = view->offset, to = from + view->size;
    if (view->size <= c->allowance) {
        c->allowance -= view->size;
        return is_utf8_between(buffer, from, to);
    }
    const int32_t *broken_before = index_chunks(c, view->buffer);
    int64_t first = from / CHUNK + 1, last = to / CHUNK - 1;
    return broken_before && broken_before[first] == broken_before[last] &&
           is_utf8_between(buffer, from, chunk_start(buffer, first)) &&
           is_utf8_between(buffer, chunk_start(buffer, last), to);
}

/* The bytes of a view that is not inline, or NULL if they lie outside the buffers. */
NOCK_INLINE const uint8_t *locate(const nock_array *node, const nock_view *view) {
    if ((uint32_t)view->buffer >= (uint32_t)node->variadic_count) return NULL;
    const nock_buffer *buffer = &node->variadic[view->buffer];
    if ((view->size | view->offset) < 0 || (int64_t)view->offset + view->size > buffer->size)
        return NULL;
    return buffer->data + view->offset;
}

/* Checks the buffers whole, unless the views are too few to cover much of them. */
static nock_text_kind classify_buffers(checker *c) {
    nock_text_kind kind = NOCK_ALL_ASCII;
    if (buffer_bytes(c->node) / CHUNK > c->node->length) return NOCK_NOT_UTF8;
    for (int32_t i = 0; kind != NOCK_NOT_UTF8 && i < c->node->variadic_count; i++) {
        nock_buffer buffer = c->node->variadic[i];
        nock_text_kind found =
            buffer.size ? c->kernels->classify_text(buffer.data, buffer.size) : kind;
        if (found != NOCK_ALL_ASCII) kind = found;
    }
    return kind;
}

/* Whether values that start at characters are known to be UTF-8 because their buffers are. */
static bool scattered_text_is_utf8(checker *c, const nock_view *views, uint64_t chosen) {
    if (!c->classified) c->buffers = classify_buffers(c);
    c->classified = true;
    if (c->buffers != NOCK_VALID_UTF8) return c->buffers == NOCK_ALL_ASCII;
    bool cut = false;
    for (; chosen; chosen &= chosen - 1) {
        const nock_view *view = &views[nock_trailing_zeros(chosen)];
        nock_buffer buffer = c->node->variadic[view->buffer];
        int64_t end = (int64_t)view->offset + view->size;
        if (end < buffer.size) cut |= nock_utf8_continues(buffer.data[end]);
    }
    return !cut;
}

/* Whether the views of the bits in `chosen`, none of them inline, pass the quick check. */
static bool outside_views_are_sound(checker *c, const nock_view *views, uint64_t chosen) {
    const nock_array *node = c->node;
    const nock_view *first = &views[nock_trailing_zeros(chosen)];
    uint32_t wrong = 0, continues = 0, sizes = 0;
    int64_t gaps = 0, end = first->offset;
    for (uint64_t left = chosen; left; left &= left - 1) {
        const nock_view *view = &views[nock_trailing_zeros(left)];
        const uint8_t *data = locate(node, view);
        if (NOCK_UNLIKELY(!data)) return false;
        if (node->length > 4 * GROUP) nock_prefetch_ahead(data, 128);
        uint32_t prefix = nock_load_uint32(view->prefix, 0);
        wrong |= nock_load_uint32(data, 0) ^ prefix;
        continues |= prefix & ~(prefix << 1);
        sizes |= (uint32_t)view->size;
        gaps |= (view->offset ^ end) | (view->buffer ^ first->buffer);
        end = (int64_t)view->offset + view->size;
    }
    if (wrong || !c->text) return !wrong;
    if (continues & 0x80 || sizes >= LONG_VALUE) return false;
    /* Values that lie end to end are checked as one text. */
    if (!gaps) return is_utf8_between(node->variadic[first->buffer], first->offset, end);
    /* Even values in order have one gap for each buffer, so only more gaps mean that they are
     * scattered. */
    return ++c->gapped > node->variadic_count && scattered_text_is_utf8(c, views, chosen);
}

static bool check_view(checker *c, int64_t row, const nock_path *path) {
    const nock_array *node = c->node;
    const nock_view *view = nock_view_at(node, row);
    nock_error *err = c->err;
    if (view->size < 0) return REFUSE(row, "the view's size is negative: %d", view->size);
    if (view->size <= NOCK_VIEW_INLINE) {
        if (memcmp(view->bytes + view->size, nock_zeros, (size_t)(NOCK_VIEW_INLINE - view->size)))
            return REFUSE(row, "the inline view of %d bytes is not padded with zeros", view->size);
    } else if (view->buffer < 0 || view->buffer >= node->variadic_count) {
        return REFUSE(row, "the view names data buffer %d, but there are %d", view->buffer,
                      node->variadic_count);
    } else if (!locate(node, view)) {
        return REFUSE(row, "the view covers bytes %d to %lld, outside data buffer %d of %lld bytes",
                      view->offset, (long long)view->offset + view->size, view->buffer,
                      (long long)node->variadic[view->buffer].size);
    } else if (memcmp(view->prefix, nock_view_data(node, view), sizeof view->prefix)) {
        return REFUSE(row, "the view's prefix differs from the start of its %d bytes", view->size);
    }
    if (!c->text) return true;
    nock_bytes text = nock_bytes_at(node, row);
    if (text.size < LONG_VALUE ? nock_utf8_valid(text.data, text.size)
                               : long_value_is_utf8(c, view))
        return true;
    return nock_fail_utf8(err, path, row, text);
}

static bool check_group(checker *c, int64_t start, int64_t count, const nock_path *path) {
    uint64_t valid = nock_valid_word(c->node, start, count), outside;
    if (!valid) return true;
    const nock_view *views = nock_view_at(c->node, start);
    bool inline_sound =
        c->kernels->classify_views((const uint8_t *)views, count, c->text, &outside);
    uint64_t doubtful = inline_sound ? 0 : valid & ~outside;
    if ((valid & outside) && !outside_views_are_sound(c, views, valid & outside)) doubtful = valid;
    for (; doubtful; doubtful &= doubtful - 1)
        if (!check_view(c, start + nock_trailing_zeros(doubtful), path)) return false;
    return !c->err->code;
}

bool nock_check_views(const nock_array *node, const nock_path *path, nock_error *err) {
    checker c = {.node = node,
                 .kernels = nock_simd(),
                 .text = nock_id_is_text(node->type->id),
                 .allowance = -1,
                 .err = err};
    bool sound = true;
    for (int64_t start = 0; sound && start < node->length; start += GROUP)
        sound = check_group(&c, start, nock_min(GROUP, node->length - start), path);
    if (c.broken_before) {
        for (int32_t i = 0; i < node->variadic_count; i++) nock_free(c.broken_before[i]);
        nock_free(c.broken_before);
    }
    return sound;
}
