#include "ipc/read/identify.h"

#include "ipc/wire/message.h"

enum { LOOKED_AT = 256 };

typedef struct signature {
    const char *start, *what;
    bool may_be_text;
} signature;

static const signature signatures[] = {
    {"PAR1\x15", "a Parquet file", false},
    {"PAR1", "a Parquet file", true},
    {"PARE", "an encrypted Parquet file", true},
    {"FEA1", "a Feather V1 file, the format before Arrow IPC; save it again as Feather V2", true},
    {"version https://git-lfs", "a Git LFS pointer; `git lfs pull` fetches the real file", false},
    {"\x1F\x8B", "gzip data; decompress it first, or if it holds text give its type (--from)",
     true},
    {"\x28\xB5\x2F\xFD",
     "zstd data; decompress it first, or if it holds text give its type (--from)", true},
    {"\x04\x22\x4D\x18", "lz4 data; decompress it first", false},
    {"\xFD\x37zXZ", "xz data; decompress it first", false},
    {"BZh91AY&SY", "bzip2 data; decompress it first", false},
    {"BZh", "bzip2 data; decompress it first", true},
    {"PK\x03\x04", "a zip archive", false},
    {"\xD0\xCF\x11\xE0", "an Excel 97 workbook or another Office file", false},
    {"Obj\x01", "an Avro file", false},
    {"SQLite format 3", "an SQLite database", false},
    {"\x89HDF", "an HDF5 file", false},
    {"\xFF\xFE", "UTF-16 text, such as CSV", true},
    {"\xFE\xFF", "UTF-16 text, such as CSV", true},
};

static const signature *signature_of(const uint8_t *bytes, int64_t size) {
    for (int64_t i = 0; i < NOCK_COUNT(signatures); i++) {
        nock_bytes start = nock_string(signatures[i].start);
        if (size >= start.size && !memcmp(bytes, start.data, (size_t)start.size))
            return &signatures[i];
    }
    return NULL;
}

static const char *describe(const uint8_t *bytes, int64_t size) {
    const signature *known = signature_of(bytes, size);
    if (known) return known->what;
    for (int64_t i = 0; i < size; i++)
        if (bytes[i] < ' ' && bytes[i] != '\t' && bytes[i] != '\n' && bytes[i] != '\r') return NULL;
    if (*bytes == '<') return "HTML or XML text";
    return *bytes == '{' || *bytes == '['
               ? "JSON text, which needs the suffix .json or .jsonl, or its type given (--from)"
               : "CSV or other text, which needs the suffix .csv or .tsv, or its type given "
                 "(--from)";
}

/* Before Arrow 0.15 a stream began with the size of its schema, and then the link to its root,
 * which lies near. Text in UTF-16 would give a far one. */
static bool may_be_early_stream(const uint8_t *bytes, int64_t size) {
    if (size < 8) return false;
    uint32_t header = nock_load_uint32(bytes, 0), root = nock_load_uint32(bytes, 1);
    return header % 4 == 0 && header < 1 << 24 && root % 4 == 0 && root && root < header &&
           root < 1 << 16;
}

bool nock_ipc_recognises(nock_bytes start) {
    return !memcmp(start.data, NOCK_MAGIC, (size_t)nock_min(start.size, NOCK_MAGIC_SIZE)) ||
           !memcmp(start.data, NOCK_CONTINUATION, (size_t)nock_min(start.size, 4)) ||
           may_be_early_stream((const uint8_t *)start.data, start.size);
}

bool nock_fail_unrecognised(nock_window *window, const char *expected, nock_error *err) {
    int64_t size = nock_window_show(window, 0, LOOKED_AT, err);
    const char *what = size ? describe(nock_window_at(window, 0), size) : NULL;
    if (expected)
        return nock_fail(err, NOCK_UNRECOGNISED_INPUT, "this is not a %s file%s%s", expected,
                         what ? "; it looks like " : "", what ? what : "");
    return what ? nock_fail(err, NOCK_UNRECOGNISED_INPUT, "this is not Arrow IPC; it looks like %s",
                            what)
                : nock_fail(err, NOCK_UNRECOGNISED_INPUT,
                            "this does not start as an Arrow file or stream does");
}

bool nock_check_may_be_text(const nock_window *window, nock_error *err) {
    const signature *known = signature_of(window->data, window->end);
    return !known || known->may_be_text ||
           nock_fail(err, NOCK_UNRECOGNISED_INPUT, "this is no table in text; it looks like %s",
                     known->what);
}

bool nock_identify(nock_window *window, nock_error *err) {
    int64_t size = nock_window_show(window, 0, 8, err);
    if (!size)
        return nock_fail(err, NOCK_TRUNCATED,
                         "the input is empty, which no Arrow file or stream is");
    return nock_ipc_recognises((nock_bytes){(const char *)nock_window_at(window, 0), size}) ||
           nock_fail_unrecognised(window, NULL, err);
}
