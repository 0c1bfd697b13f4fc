#include "ipc/wire/footer.h"

enum { VERSION, SCHEMA, DICTIONARIES, BATCHES, METADATA };

/* After its last message a file has an end marker and padding, and nothing else. */
enum { TRAILER = 4 + NOCK_MAGIC_SIZE, LAST_GAP = 8 + 64, SCHEMA_FRAMING = 256 };

_Static_assert(sizeof(nock_block) == 24, "a block has the layout of the format's Block");

/* Parses the footer that ends at `file_end`, without keeping its bytes. */
static bool parse(nock_window *window, int64_t file_end, const nock_limits *limits,
                  nock_footer *footer, nock_error *err) {
    int64_t trailer = file_end - TRAILER, room = trailer - footer->file_start - NOCK_MAGIC_SIZE;
    if (room < 0 || nock_window_show(window, trailer, TRAILER, err) < TRAILER ||
        memcmp(nock_window_at(window, trailer + 4), NOCK_MAGIC, NOCK_MAGIC_SIZE) != 0)
        return nock_fail(err, NOCK_TRUNCATED,
                         "the footer is missing, so the file is truncated or was never "
                         "closed" NOCK_RECOVER_HINT);
    int64_t size = nock_load_int32(nock_window_at(window, trailer), 0);
    if (size > limits->metadata_bytes && size <= room)
        return nock_fail(err, NOCK_LIMIT,
                         "the footer has %lld bytes, more than %lld (limit: metadata_bytes)",
                         (long long)size, (long long)limits->metadata_bytes);
    footer->start = trailer - size;
    footer->file_end = file_end;
    nock_flat *flat = &footer->flat;
    *flat = (nock_flat){nock_zeros, 0, false};
    if (size > 0 && size <= room && nock_window_show(window, footer->start, size, err) == size)
        *flat = (nock_flat){nock_window_at(window, footer->start), size, false};
    nock_flat_table root = nock_flat_table_at(flat, 0);
    /* Early writers left the version out. */
    footer->version = (int)nock_flat_int(flat, root, VERSION, 2, NOCK_V4);
    footer->schema = nock_flat_child(flat, root, SCHEMA);
    footer->dictionaries = nock_flat_items(flat, root, DICTIONARIES, sizeof(nock_block));
    footer->batches = nock_flat_items(flat, root, BATCHES, sizeof(nock_block));
    footer->metadata = nock_flat_items(flat, root, METADATA, 4);
    if (flat->broken || !footer->schema.at)
        return nock_fail(err, NOCK_INVALID, "the footer is damaged" NOCK_RECOVER_HINT);
    return nock_check_version(footer->version, err);
}

/* The bytes from the start of the file to the end of its last message, or 0 if it has none. */
static int64_t extent(const nock_footer *footer) {
    int64_t most = 0;
    for (int64_t i = 0; i < nock_footer_count(footer); i++) {
        nock_block block = nock_footer_block(footer, i);
        most = nock_max(most, nock_block_end(block));
    }
    return most;
}

/* Whether the footer's messages, counted from the file's start, end where the footer begins. */
static bool fits(const nock_footer *footer) {
    int64_t before = footer->start - footer->file_start;
    if (!nock_footer_count(footer)) return before <= footer->flat.size + SCHEMA_FRAMING;
    return nock_within(0, before - extent(footer), LAST_GAP);
}

/* Looks for the first footer that fits, from the file's start on. */
static bool search(nock_window *window, const nock_limits *limits, nock_footer *footer,
                   nock_error *err) {
    int64_t size = window->input->size, parsed = 0;
    nock_window cursor = nock_window_on(window->input);
    nock_bytes magic = {NOCK_MAGIC, NOCK_MAGIC_SIZE};
    bool found = false;
    /* Bytes that only look like many large footers must not take quadratic time. */
    for (int64_t at = footer->file_start; !found && parsed / 4 <= at - footer->file_start;) {
        at = nock_window_find(&cursor, at + 1, size, magic, err);
        if (at == size) break;
        nock_error problem = {0};
        footer->flat.size = 0;
        found = parse(window, at + NOCK_MAGIC_SIZE, limits, footer, &problem) && fits(footer);
        parsed += footer->flat.size;
        if (nock_error_is_environment(&problem)) *err = problem;
    }
    nock_window_close(&cursor);
    return found;
}

/* Whether the footer belongs to a file that starts later, behind one that lost its own. */
static bool starts_later(const nock_window *window, const nock_footer *footer, nock_error *err) {
    nock_window cursor = nock_window_on(window->input);
    int64_t to = nock_max(footer->start - extent(footer) + 1, 0);
    int64_t from = nock_footer_count(footer) ? to - 1 - LAST_GAP : 0;
    nock_bytes magic = {NOCK_MAGIC, sizeof NOCK_MAGIC};
    bool found =
        nock_window_find(&cursor, nock_max(from, footer->file_start + 1), to, magic, err) < to;
    nock_window_close(&cursor);
    return found;
}

bool nock_footer_find(nock_input *input, int64_t file_start, const nock_limits *limits,
                      nock_footer *footer, nock_error *err) {
    nock_window window = nock_window_on(input);
    nock_error problem = {0};
    *footer = (nock_footer){.file_start = file_start};
    bool found = !file_start && parse(&window, input->size, limits, footer, &problem) &&
                 nock_footer_count(footer) && fits(footer);
    if (nock_error_is_environment(&problem)) *err = problem;
    if (!found && !search(&window, limits, footer, err) && !err->code &&
        parse(&window, input->size, limits, footer, err) && starts_later(&window, footer, err))
        nock_fail(err, NOCK_TRUNCATED,
                  "a file whose footer is missing has another glued behind it" NOCK_RECOVER_HINT);
    if (err->code) nock_window_close(&window);
    footer->allocation = window.allocation;
    return !err->code;
}

int64_t nock_footer_tail(const nock_footer *footer, nock_window *window, nock_error *err) {
    if (!footer->dictionaries.count || !footer->batches.count) return footer->start;
    nock_block last = nock_footer_block(footer, nock_footer_count(footer) - 1);
    int64_t end = nock_block_end(last);
    return nock_within(end, 9, footer->start) &&
                   nock_window_has(window, end, NOCK_END_MARKER, 8, err)
               ? end + 8
               : footer->start;
}

static void put_places(nock_vector *out, int64_t link, const nock_vector *blocks, nock_error *err) {
    int64_t at = nock_flat_put_vector(out, link, NOCK_ITEM_COUNT(nock_block, *blocks),
                                      sizeof(nock_block), err);
    if (at && blocks->size) memcpy(out->data + at, blocks->data, (size_t)blocks->size);
}

void nock_footer_encode(nock_vector *out, const nock_schema *schema, nock_metadata metadata,
                        const nock_vector *dictionaries, const nock_vector *batches,
                        nock_error *err) {
    nock_flat_field fields[] = {
        [VERSION] = NOCK_FLAT_INT(2, NOCK_V5),       [SCHEMA] = NOCK_FLAT_LINK(true),
        [DICTIONARIES] = NOCK_FLAT_LINK(true),       [BATCHES] = NOCK_FLAT_LINK(true),
        [METADATA] = NOCK_FLAT_LINK(metadata.count),
    };
    int64_t root = nock_flat_put_root(out, err);
    nock_flat_put_table(out, root, fields, NOCK_COUNT(fields), err);
    nock_schema_encode(out, fields[SCHEMA].at, schema, err);
    put_places(out, fields[DICTIONARIES].at, dictionaries, err);
    put_places(out, fields[BATCHES].at, batches, err);
    nock_pairs_encode(out, fields[METADATA].at, metadata, err);
    nock_flat_pad(out, err);
    int32_t size = (int32_t)(out->size - root);
    nock_vector_append(out, &size, sizeof size, err);
    nock_vector_append(out, NOCK_MAGIC, NOCK_MAGIC_SIZE, err);
}
