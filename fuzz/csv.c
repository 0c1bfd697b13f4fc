/* Reading CSV. The first three bytes choose the options. */
#include "text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const types[] = {"date32",
                                        "decimal64(9, 2)",
                                        "binary",
                                        "list<struct<a: int8>>",
                                        "dictionary<int16, utf8>",
                                        "time64[us]",
                                        "decimal"};
    static const char *const formats[] = {"%Y%m%d", "%d/%b/%y %I:%M:%S.%f%p%z", "%a %m-%Y"};
    static const char *const escapes[] = {NULL, NULL, "quoted", "all"};
    if (size < 3) return 0;
    unsigned flags = data[0], choice = data[1], more = data[2];
    nock_bytes csv = {(const char *)data + 3, (int64_t)size - 3};
    const char *const nulls[] = {"-", "0", NULL};
    nock_text_input_options text = {.no_header = flags & 1,
                                    .escapes = escapes[more & 3],
                                    .skip_footer = more >> 6,
                                    .fill_rows = flags & 2,
                                    .keep_empty_rows = flags & 4,
                                    .comment = flags & 8 ? "#" : NULL,
                                    .nulls = flags & 16 ? nulls : NULL,
                                    .decimal = flags & 32 ? (flags & 1 ? "." : ",") : NULL,
                                    .date_format = flags >> 6 ? formats[(flags >> 6) - 1] : NULL};
    nock_type_choice choices[] = {{choice % 16 < 7 ? "#0" : NULL, types[choice % 16 % 7]}, {0}};
    check_text(csv, (nock_read_options){.file_type = "csv", .text = &text, .types = choices},
               NOCK_CSV, choice >> 4);
    return 0;
}
