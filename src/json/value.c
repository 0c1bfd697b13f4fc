/* One value as JSON. */
#include "json/dialect.h"

#include <nock/text.h>

char *nock_value_json(const nock_array *array, int64_t i, nock_error *err) {
    nock_vector text = {0};
    nock_formatter formatter = {0};
    nock_dialect dialect = nock_json_dialect(false);
    if (nock_formatter_check_slot(array, i, err) &&
        nock_formatter_init(&formatter, array->type, &dialect, err)) {
        char memory[8 * NOCK_TEXT_BUFFER_SLACK];
        nock_text_buffer buffer = nock_text_buffer_into(&text, memory, sizeof memory, err);
        nock_text_buffer_drain(&buffer, nock_put_slot(&buffer, memory, &formatter, array, i));
    }
    nock_formatter_free(&formatter);
    return nock_vector_take_text(&text, err);
}
