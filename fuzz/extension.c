/* Any bytes as a tensor's metadata give a shape that adds up, or an error. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    nock_error err = {0};
    nock_bytes metadata = {(const char *)data, (int64_t)size};
    nock_tensor_shape shape = {0};
    bool is_sound = nock_tensor_shape_parse(metadata, &shape, &err);
    uint64_t elements = 1;
    for (int i = 0; is_sound && i < shape.rank; i++) {
        require(shape.dimensions[i] >= 0 && shape.permutation[i] < shape.rank, "a bad dimension",
                &err);
        elements *= (uint64_t)shape.dimensions[i];
    }
    require(!is_sound || elements == (uint64_t)shape.size, "the size is not the product", &err);
    nock_error_clear(&err);
    int32_t list_size = is_sound && shape.size <= INT32_MAX ? (int32_t)shape.size : 6;
    nock_type *storage = nock_type_fixed_size_list(
        &(nock_field){.type = nock_type_of(NOCK_FLOAT32)}, list_size, &err);
    nock_field column = {.type =
                             nock_type_extension(storage, NOCK_TENSOR_EXTENSION, metadata, &err)};
    require(nock_type_is_tensor(column.type) == (is_sound && shape.size == list_size),
            "the type disagrees", &err);
    nock_schema *schema = nock_schema_create(&column, 1, NULL, &err);
    nock_bytes file = {0};
    nock_writer_finish(nock_writer_open(nock_sink_memory(&file), schema, NULL, &err), &err);
    nock_stream *stream = nock_read(nock_source_memory(file.data, file.size),
                                    &(nock_read_options){.simple = true}, &err);
    nock_free(nock_schema_json(nock_stream_schema(stream), &err));
    nock_print(nock_sink_callback(discard, NULL), stream, &(nock_text_options){.form = NOCK_TABLE},
               &err);
    require(!err.code, "reading it as a simple type", &err);
    nock_stream_release(stream);
    nock_free((void *)file.data);
    nock_schema_release(schema);
    nock_type_release(column.type);
    nock_type_release(storage);
    return 0;
}
