/* Reading JSON. The first byte chooses the options. */
#include "text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const types[] = {"timestamp[ms]",
                                        "decimal",
                                        "utf8",
                                        "binary",
                                        "map<utf8, list<int8>>",
                                        "fixed_size_list<struct<a: float32>, 2>",
                                        "dictionary<int16, utf8>"};
    if (size < 1) return 0;
    unsigned choice = data[0];
    nock_type_choice choices[] = {{choice % 16 < 7 ? "a" : NULL, types[choice % 16 % 7]}, {0}};
    nock_read_options options = {.file_type = "jsonl",
                                 .columns = choice % 16 == 7 ? (const char *[]){"a", NULL} : NULL,
                                 .types = choices};
    check_text((nock_bytes){(const char *)data + 1, (int64_t)size - 1}, options, NOCK_JSON_LINES,
               choice >> 4);
    return 0;
}
