/* A builder's errors, and the column that they name. */
#include "build/core/state.h"

#include <stdarg.h>
#include <stdio.h>

bool nock_builder_fail(nock_builder *builder, nock_error *err, int cause, const char *format, ...) {
    char text[sizeof err->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    builder->tree->failed = builder;
    return nock_fail(err, cause, "%s", text);
}

bool nock_builder_locate_error(nock_builder *builder, int64_t row, nock_error *err) {
    const nock_builder *failed = builder->tree->failed;
    if (!failed || err->code == NOCK_NO_MEMORY) failed = builder;
    builder->tree->failed = NULL;
    return nock_error_locate(err, failed->path.field ? &failed->path : NULL, row);
}

bool nock_builder_fail_limit(nock_builder *builder, nock_error *err) {
    return nock_builder_fail(builder, err, NOCK_LIMIT_BATCH_BYTES,
                             "the values would take more than the limit of %lld bytes",
                             (long long)builder->tree->limit);
}

bool nock_builder_fail_offsets(nock_builder *builder, nock_error *err) {
    return nock_builder_fail(builder, err, NOCK_LIMIT,
                             "the values overflow the offsets of %s; use smaller batches or a "
                             "large type",
                             nock_type_brief(builder->type).text);
}
