/* Text that reads as a value prints as text that reads as the same value. */
#include "fuzz.h"

static const char *const types[] = {"bool",
                                    "int8",
                                    "int64",
                                    "uint64",
                                    "float16",
                                    "float32",
                                    "float64",
                                    "decimal32(9, 2)",
                                    "decimal128(38, -3)",
                                    "decimal256(76, 120)",
                                    "date32",
                                    "date64",
                                    "time32[s]",
                                    "time64[ns]",
                                    "timestamp[s]",
                                    "timestamp[ns, UTC]",
                                    "duration[s]",
                                    "duration[us]",
                                    "interval_day_time",
                                    "interval_month_day_nano",
                                    "extension<arrow.uuid, fixed_size_binary(16)>"};

static void read_as(const char *type_text, nock_bytes text) {
    nock_error err = {0};
    nock_type *type = nock_type_parse(type_text, &err);
    nock_builder *builder = nock_builder_create(type, &err);
    require(builder != NULL, type_text, &err);
    if (nock_append_text(builder, text, &err)) {
        nock_array *value = nock_builder_finish(builder, &err);
        nock_array *printed = nock_array_cast(value, nock_type_of(NOCK_UTF8), NULL, &err);
        nock_array *again = nock_array_cast(printed, type, NULL, &err);
        require(nock_array_expect(value, again, &err), type_text, &err);
        nock_array_release(value);
        nock_array_release(printed);
        nock_array_release(again);
    }
    nock_builder_release(builder);
    nock_type_release(type);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    for (size_t i = 0; i < sizeof types / sizeof *types; i++)
        read_as(types[i], (nock_bytes){(const char *)data, (int64_t)size});
    return 0;
}
