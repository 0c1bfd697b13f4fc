#include "ipc/read/strict.h"

enum { HEADER_GUESS = 1 << 10 };

bool nock_strict_check_alignment(const nock_message *message, int64_t start, nock_error *err) {
    if ((message->offset - start) % 8)
        return nock_fail(err, NOCK_INVALID, "the message at byte %lld is not aligned to 8 bytes",
                         (long long)message->offset);
    return (message->header_size | message->body_size) % 8 == 0 ||
           nock_fail(err, NOCK_INVALID,
                     "the message at byte %lld is not aligned to 8 bytes: its header has %lld and "
                     "its body %lld",
                     (long long)message->offset, (long long)message->header_size,
                     (long long)message->body_size);
}

bool nock_strict_fail_unfinished(const nock_unfinished *record, nock_error *err) {
    return nock_fail(
        err, NOCK_TRUNCATED,
        "%s is under way or was interrupted; appending to it or `nock recover` finishes it",
        record->is_recording ? "a recording" : "an append");
}

/* Encodings are equal only if the metadata of all fields and the dictionary ids are equal too. */
static bool encode_alike(const nock_schema *a, const nock_schema *b, nock_error *err) {
    nock_vector first = {0}, second = {0};
    nock_schema_encode(&first, nock_flat_put_root(&first, err), a, err);
    nock_schema_encode(&second, nock_flat_put_root(&second, err), b, err);
    bool alike = !err->code && first.size == second.size &&
                 !memcmp(first.data, second.data, (size_t)first.size);
    nock_vector_free(&first);
    nock_vector_free(&second);
    return alike;
}

static bool compare_schemas(const nock_footer *footer, const nock_message *first,
                            const nock_limits *limits, nock_error *err) {
    bool big_endian[2] = {false, false};
    nock_schema *listed =
        nock_schema_decode(footer->flat, footer->schema, limits, &big_endian[0], err);
    nock_schema *embedded =
        nock_schema_decode(first->flat, first->schema, limits, &big_endian[1], err);
    if (!err->code && nock_schema_expect(embedded, listed, err)) {
        if (big_endian[0] != big_endian[1])
            nock_fail(err, NOCK_INVALID, "it states another byte order");
        else if (!encode_alike(listed, embedded, err))
            nock_fail(err, NOCK_INVALID, "its schema has other metadata or dictionary ids");
    }
    nock_schema_release(listed);
    nock_schema_release(embedded);
    return !err->code;
}

static bool compare_metadata(const nock_footer *footer, const nock_message *first,
                             const nock_limits *limits, nock_error *err) {
    nock_vector pairs[2] = {{0}};
    nock_metadata listed =
        nock_pairs_decode(footer->flat, footer->metadata, limits, &pairs[0], err);
    nock_metadata embedded =
        nock_pairs_decode(first->flat, first->metadata, limits, &pairs[1], err);
    if (!err->code && !nock_metadata_equal(listed, embedded))
        nock_fail(err, NOCK_INVALID, "its own metadata is not that of the first message");
    nock_vector_free(&pairs[0]);
    nock_vector_free(&pairs[1]);
    return !err->code;
}

static bool compare_first_message(const nock_footer *footer, const nock_message *first,
                                  const nock_limits *limits, nock_error *err) {
    if (footer->version != first->version)
        return nock_fail(err, NOCK_INVALID, "it has metadata V%d, and the first message V%d",
                         footer->version + 1, first->version + 1);
    return compare_schemas(footer, first, limits, err) &&
           compare_metadata(footer, first, limits, err);
}

/* One of the footer's two lists, and how many of its messages the stream has had. */
typedef struct list {
    const char *name;
    int64_t first, count, seen;
} list;

static bool compare_block(const nock_footer *footer, list *blocks, const nock_message *message,
                          nock_error *err) {
    long long i = blocks->seen++, offset = message->offset - footer->file_start;
    if (i >= blocks->count)
        return nock_fail(err, NOCK_INVALID, "it leaves out the %s at byte %lld", blocks->name,
                         (long long)message->offset);
    nock_block block = nock_footer_block(footer, blocks->first + i);
    if (block.offset != offset)
        return nock_fail(err, NOCK_INVALID,
                         "it puts %s %lld at offset %lld, and the stream at %lld", blocks->name, i,
                         (long long)block.offset, offset);
    return (block.header_size == message->header_size && block.body_size == message->body_size) ||
           nock_fail(err, NOCK_INVALID,
                     "it gives %s %lld a header of %lld bytes and a body of %lld, which have %lld "
                     "and %lld",
                     blocks->name, i, (long long)block.header_size, (long long)block.body_size,
                     (long long)message->header_size, (long long)message->body_size);
}

static bool expect_all_seen(const list *blocks, nock_error *err) {
    return blocks->seen == blocks->count ||
           nock_fail(err, NOCK_INVALID, "it lists %s %lld, which the stream does not have",
                     blocks->name, (long long)blocks->seen);
}

static bool compare_lists(nock_window *window, const nock_footer *footer, int64_t at,
                          const nock_limits *limits, nock_error *err) {
    list dictionaries = {"dictionary batch", 0, .count = footer->dictionaries.count};
    list batches = {"batch", dictionaries.count, .count = footer->batches.count};
    bool has_copies = nock_footer_tail(footer, window, err) < footer->start;
    nock_message message;
    for (; at < footer->start && nock_message_read(window, at, limits, &message, err) &&
           nock_message_has_data(&message);
         at = nock_message_end(&message)) {
        bool is_batch = message.kind == NOCK_KIND_BATCH;
        if ((is_batch || !has_copies) &&
            !compare_block(footer, is_batch ? &batches : &dictionaries, &message, err))
            return false;
    }
    return !err->code && expect_all_seen(&batches, err) &&
           (has_copies || expect_all_seen(&dictionaries, err));
}

static bool read_first_message(nock_window *window, const nock_footer *footer,
                               const nock_limits *limits, nock_message *first, nock_error *err) {
    int64_t at = nock_window_skip_zeros(window, footer->file_start + 8, err);
    nock_error problem = {0};
    if (nock_message_read(window, at, limits, first, &problem) && first->kind == NOCK_KIND_SCHEMA)
        return nock_strict_check_alignment(first, footer->file_start, err);
    if (nock_error_is_environment(&problem) && !err->code) *err = problem;
    return nock_fail(err, NOCK_INVALID,
                     "the file's embedded stream does not start with a schema message");
}

bool nock_strict_check_footer(nock_input *input, const nock_footer *footer,
                              const nock_limits *limits, nock_error *err) {
    nock_window window = nock_window_on(input);
    window.ahead = HEADER_GUESS;
    nock_message first;
    if (read_first_message(&window, footer, limits, &first, err) &&
        !(compare_first_message(footer, &first, limits, err) &&
          compare_lists(&window, footer, nock_message_end(&first), limits, err)) &&
        !nock_error_is_environment(err))
        nock_error_prefix(err, "the footer disagrees with the file's embedded stream");
    nock_window_close(&window);
    return !err->code;
}
