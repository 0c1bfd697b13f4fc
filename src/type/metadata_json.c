#include "type/metadata_json.h"

#include <stdlib.h>
#include <string.h>

json_t *nock_metadata_json_parse(nock_bytes text, nock_error *err) {
    if (err->code || !text.size) return NULL;
    json_error_t fault;
    json_t *root =
        json_loadb(text.data, (size_t)text.size, JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL, &fault);
    if (!root && json_error_code(&fault) == json_error_out_of_memory)
        nock_out_of_memory(text.size, err);
    return root;
}

char *nock_metadata_json_print(const json_t *root, size_t flags, nock_error *err) {
    char *text = json_dumps(root, JSON_COMPACT | flags);
    if (!text) nock_fail(err, NOCK_NO_MEMORY, "out of memory");
    char *copy = nock_copy_text(nock_string(text), err);
    free(text);
    return copy;
}

void nock_json_check(int failure, nock_error *err) {
    if (failure) nock_fail(err, NOCK_NO_MEMORY, "out of memory");
}

bool nock_json_member_is(const json_t *object, const char *name, const char *text) {
    const char *value = json_string_value(json_object_get(object, name));
    return value && strcmp(value, text) == 0;
}
