/* Writing a short text through an output, for the tests of paths. */
#ifndef NOCK_TESTS_BASE_OUTPUTS_H
#define NOCK_TESTS_BASE_OUTPUTS_H

#include "base/output.h"
#include "support/trips.h"

static inline nock_output *begin_text(nock_sink sink, const char *text, nock_error *err) {
    nock_output *output = nock_output_open(sink, err);
    if (output) nock_output_write(output, text, (int64_t)strlen(text), err);
    if (output) nock_output_flush(output, err);
    return output;
}

static inline bool write_text(nock_sink sink, const char *text, nock_error *err) {
    return nock_output_finish(begin_text(sink, text, err), err);
}

#endif
