/* Text that parses prints as text that parses to the same schema. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    nock_error err = {0};
    char *text = strndup((const char *)data, size);
    nock_type_release(nock_type_parse(text, &err));
    nock_error_clear(&err);
    nock_schema *schema = nock_schema_parse(text, &err);
    free(text);
    if (!schema) return 0;
    char *printed = nock_schema_text(schema, &err);
    nock_schema *again = nock_schema_parse(printed, &err);
    char *reprinted = nock_schema_text(again, &err);
    require(nock_schema_equal(schema, again) && !strcmp(printed, reprinted), printed, &err);
    nock_free(printed);
    nock_free(reprinted);
    nock_schema_release(schema);
    nock_schema_release(again);
    return 0;
}
