/* Slots as text in a caller's buffer. A value is formatted into the formatter's own memory, which
 * has the slack that formatting needs, and drained from there. */
#include "type/text.h"
#include "json/dialect.h"

#include <nock/text.h>

struct nock_value_formatter {
    nock_type *type;
    nock_formatter tree;
    nock_text_buffer buffer;
    char *target; /* the caller's buffer, during a call */
    int64_t room; /* its bytes before the last */
    char memory[8 * NOCK_TEXT_BUFFER_SLACK];
};

static char *put_as_it_is(nock_text_buffer *buffer, char *out, nock_bytes text, const char *end) {
    (void)end;
    return nock_text_buffer_copy(buffer, out, text);
}

NOCK_INLINE char *put_short_text(char *out, nock_bytes text) {
    memcpy(out, text.data, NOCK_SHORT_TEXT);
    return out + text.size;
}

NOCK_TEXT_FORMATTERS(plain_text_formatters, put_short_text);

/* What does not fit is only counted. */
static bool copy_to_target(void *context, const void *bytes, int64_t size, nock_error *err) {
    (void)err;
    const nock_value_formatter *formatter = context;
    int64_t done = formatter->buffer.drained, part = nock_min(size, formatter->room - done);
    if (formatter->target && part > 0) memcpy(formatter->target + done, bytes, (size_t)part);
    return true;
}

nock_value_formatter *nock_value_formatter_create(const nock_type *type, nock_value_style style,
                                                  nock_error *err) {
    if (!type) nock_fail(err, NOCK_MISUSE, "there is no type");
    if ((unsigned)style > NOCK_VALUE_JSON)
        nock_fail(err, NOCK_MISUSE, "there is no value style %d", (int)style);
    nock_value_formatter *formatter = nock_alloc_zeroed(1, sizeof *formatter, err);
    if (!formatter) return NULL;
    formatter->type = nock_type_retain(type);
    formatter->buffer = nock_text_buffer_over(formatter->memory, sizeof formatter->memory);
    formatter->buffer.write = copy_to_target;
    formatter->buffer.context = formatter;
    nock_dialect json = nock_json_dialect(false);
    nock_dialect plain = {
        .put_text = put_as_it_is, .text_formatters = plain_text_formatters, .inner = &json};
    if (nock_formatter_init(&formatter->tree, type, style == NOCK_VALUE_JSON ? &json : &plain, err))
        return formatter;
    nock_value_formatter_release(formatter);
    return NULL;
}

static bool check_call(const nock_value_formatter *formatter, const nock_array *array, int64_t i,
                       bool has_buffer, nock_error *err) {
    if (!formatter) return nock_fail(err, NOCK_MISUSE, "there is no formatter");
    if (!has_buffer) return nock_fail(err, NOCK_MISUSE, "there is no buffer of that capacity");
    if (!nock_formatter_check_slot(array, i, err)) return false;
    return array->type == formatter->type || nock_type_equal(array->type, formatter->type) ||
           nock_fail(err, NOCK_MISUSE, "the formatter is for %s, but the array is %s",
                     nock_type_brief(formatter->type).text, nock_type_brief(array->type).text);
}

int64_t nock_value_format(nock_value_formatter *formatter, const nock_array *array, int64_t i,
                          char *buffer, int64_t capacity, nock_error *err) {
    if (!check_call(formatter, array, i, buffer ? capacity >= 0 : !capacity, err)) return -1;
    formatter->target = buffer;
    formatter->room = capacity - 1;
    formatter->buffer.drained = 0;
    char *end = nock_put_slot(&formatter->buffer, formatter->memory, &formatter->tree, array, i);
    copy_to_target(formatter, formatter->memory, end - formatter->memory, err);
    int64_t size = formatter->buffer.drained + (end - formatter->memory);
    if (buffer && capacity) buffer[nock_min(size, capacity - 1)] = '\0';
    return size;
}

void nock_value_formatter_release(nock_value_formatter *formatter) {
    if (!formatter) return;
    nock_formatter_free(&formatter->tree);
    nock_type_release(formatter->type);
    nock_free(formatter);
}
