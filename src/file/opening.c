#include "file/opening.h"

#include "file/decoding.h"
#include "file/types.h"
#include "ipc/read/identify.h"

#include <nock/format.h>

static void decode_text(nock_window *start, const nock_read_options *options, nock_error *err) {
    nock_compression compression = nock_compression_at_start(start, err);
    nock_check_may_be_text(start, err);
    if (compression != NOCK_UNCOMPRESSED)
        nock_decompress_input(start, compression, &options->limits, err);
    if (options->text && options->text->encoding)
        nock_convert_input(start, options->text->encoding, err);
}

/* Text is parsed as the types that a format reads it as, so that they see the original text. */
static nock_file_reader *open_text(const nock_file_type *type, nock_window *start,
                                   const nock_read_options *options, const nock_text_pool *pool,
                                   nock_error *err) {
    nock_schema *types = options->format ? nock_format_schema(options->format, err) : NULL;
    const nock_text_format *format = (const nock_text_format *)type->reader;
    nock_text_hints hints = {.types = pool && !types ? pool->types : types,
                             .are_borrowed = pool && !types,
                             .pool = nock_text_pool_findings(pool, format),
                             .is_provisional = pool && pool->is_filling,
                             .is_explained = pool && pool->is_explained};
    nock_file_reader *file = format->open(format, start, options, hints, err);
    nock_schema_release(types);
    return file;
}

nock_file_reader *nock_open_as_type(nock_source source, const nock_read_options *options,
                                    const nock_text_pool *pool, const nock_file_type **type,
                                    nock_error *err) {
    nock_input input;
    if (options->follow && source.kind == NOCK_IO_MAPPED) source.kind = NOCK_IO_PATH;
    nock_input_open(&input, source, err);
    nock_window start = nock_window_on(&input);
    const nock_file_type *found = *type = nock_file_type_of(&start, options->file_type, err);
    if (found && found->is_text) decode_text(&start, options, err);
    nock_file_reader *file = NULL;
    if (found && !err->code) {
        file = found->is_text ? open_text(found, &start, options, pool, err)
                              : found->reader->open(&start, options, err);
    } else {
        nock_window_close(&start);
        nock_input_close(&input);
    }
    if (err->code && source.name) nock_error_prefix(err, "%s", source.name);
    return file;
}
