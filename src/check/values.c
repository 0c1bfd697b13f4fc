/* The checks of a node's values. They go over whole buffers, and value by value only to skip what
 * lies under nulls or to name a row. */
#include "array/slots.h"
#include "check/validate.h"

#define REFUSE(row, ...) nock_fail_at(err, NOCK_INVALID, path, row, __VA_ARGS__)

/* Few enough rows that their offsets and text are still in the cache for a second look. */
enum { BLOCK = 512, BLOCK_BYTES = 8 << 10 };

bool nock_check_null_count(const nock_array *node, const nock_path *path, nock_error *err) {
    int64_t nulls =
        node->length - nock_bitmap_count(node->buffers[0].data, node->offset, node->length);
    return nulls == node->null_count ||
           REFUSE(-1, "the null count is %lld, but the validity bitmap has %lld nulls",
                  (long long)node->null_count, (long long)nulls);
}

/* Names the first row whose offsets are wrong. There must be one. */
static bool refuse_offsets(const nock_array *node, int64_t end, const nock_path *path,
                           nock_error *err) {
    int64_t row = 0, from = nock_offset_at(node, 0), to = from;
    if (from < 0) return REFUSE(0, "the first offset is negative: %lld", (long long)from);
    for (; row < node->length; row++, from = to) {
        to = nock_offset_at(node, row + 1);
        if (to < from)
            return REFUSE(row, "offsets decrease from %lld to %lld", (long long)from,
                          (long long)to);
        if (to > end) break;
    }
    if (node->type->field_count)
        return REFUSE(row, "offset %lld is past the end of the child, which has %lld values",
                      (long long)to, (long long)end);
    return REFUSE(row, "offset %lld is past the end of the data, which has %lld bytes",
                  (long long)to, (long long)end);
}

NOCK_INLINE bool offsets_fit(const nock_array *node, int64_t start, int64_t count, int64_t end) {
    return nock_offset_at(node, start) >= 0 && nock_offset_at(node, start + count) <= end &&
           nock_simd()->find_out_of_order(nock_slot(node, start), count, node->type->width, 0) ==
               count;
}

static bool check_offsets(const nock_array *node, int64_t end, const nock_path *path,
                          nock_error *err) {
    return offsets_fit(node, 0, node->length, end) || refuse_offsets(node, end, path, err);
}

/* Whether any of up to BLOCK offsets points at a byte whose top bits are 10. The bytes are gathered
 * first, so that they can be tested many at a time. */
NOCK_INLINE bool any_continues(const uint8_t *data, const uint8_t *offsets, int width,
                               int64_t count) {
    uint8_t firsts[BLOCK + 8];
#pragma GCC unroll 8
    for (int64_t i = 0; i < count; i++) firsts[i] = data[nock_load_offset(offsets, width, i)];
    nock_store_uint64(firsts + count, 0, 0);
    uint64_t seen = 0;
    for (int64_t i = 0; i < (count + 7) / 8; i++) {
        uint64_t word = nock_load_uint64(firsts, i);
        seen |= word & ~(word << 1);
    }
    return seen & NOCK_HIGH_BITS;
}

static bool start_at_characters(const nock_array *node, int64_t start, int64_t count) {
    const uint8_t *data = node->buffers[2].data, *offsets = nock_slot(node, start);
    int64_t end = nock_offset_at(node, start + count);
    while (nock_offset_at(node, start + count - 1) == end) count--;
    return !(node->type->width == 4 ? any_continues(data, offsets, 4, count)
                                    : any_continues(data, offsets, 8, count));
}

/* Values that lie end to end are each UTF-8 if the whole is and none starts inside a character. */
static bool rows_are_utf8(const nock_array *node, int64_t start, int64_t count) {
    int64_t from = nock_offset_at(node, start), to = nock_offset_at(node, start + count);
    nock_text_kind kind = nock_simd()->classify_text(node->buffers[2].data + from, to - from);
    if (kind != NOCK_VALID_UTF8) return kind == NOCK_ALL_ASCII;
    return count == 1 || start_at_characters(node, start, count);
}

static bool check_each_row(const nock_array *node, int64_t start, int64_t count,
                           const nock_path *path, nock_error *err) {
    for (int64_t row = start; row < start + count; row++) {
        nock_bytes text = nock_bytes_at(node, row);
        if (!nock_utf8_valid(text.data, text.size)) return nock_fail_utf8(err, path, row, text);
    }
    return true;
}

/* Checks each stretch of valid rows among up to 64. */
static bool check_valid_rows(const nock_array *node, int64_t start, int64_t count,
                             const nock_path *path, nock_error *err) {
    int64_t from = nock_offset_at(node, start), size = nock_offset_at(node, start + count) - from;
    if (count == 64) nock_prefetch_ahead(node->buffers[2].data + from, (int)nock_min(size, 2048));
    uint64_t valid = nock_valid_word(node, start, count);
    uint64_t firsts = valid & ~(valid << 1), lasts = valid & ~(valid >> 1);
    for (; firsts; firsts &= firsts - 1, lasts &= lasts - 1) {
        int64_t first = nock_trailing_zeros(firsts), rows = nock_trailing_zeros(lasts) - first + 1;
        if (!rows_are_utf8(node, start + first, rows) &&
            !check_each_row(node, start + first, rows, path, err))
            return false;
    }
    return true;
}

static bool check_bytes(const nock_array *node, const nock_path *path, nock_error *err) {
    int64_t end = node->buffers[2].size;
    if (!nock_id_is_text(node->type->id)) return check_offsets(node, end, path, err);
    int64_t rows = BLOCK;
    while (end > BLOCK_BYTES && rows > 64 && node->length / rows < end / BLOCK_BYTES) rows /= 2;
    for (int64_t start = 0; start < node->length; start += rows) {
        int64_t count = nock_min(rows, node->length - start);
        if (!offsets_fit(node, start, count, end)) return refuse_offsets(node, end, path, err);
        if (rows_are_utf8(node, start, count)) continue;
        for (int64_t i = 0; i < count; i += 64)
            if (!check_valid_rows(node, start + i, nock_min(64, count - i), path, err))
                return false;
    }
    return true;
}

static bool check_map(const nock_array *node, const nock_path *path, nock_error *err) {
    const nock_array *entries = node->children[0], *keys = entries->children[0];
    const nock_array *holder = entries->null_count ? entries : keys;
    if (!holder->null_count) return true;
    nock_extent leading = {0, 0};
    bool some = holder->validity && nock_next_valid(holder, &leading, holder->length);
    return nock_fail_at(err, NOCK_NULL_NOT_ALLOWED, path, -1, "map %s %lld is null",
                        holder == keys ? "key" : "entry",
                        (long long)(some && !leading.start ? leading.count : 0));
}

static bool check_list(const nock_array *node, const nock_path *path, nock_error *err) {
    return check_offsets(node, node->children[0]->length, path, err) &&
           (node->type->id != NOCK_MAP || check_map(node, path, err));
}

static bool check_list_views(const nock_array *node, const nock_path *path, nock_error *err) {
    int width = node->type->width;
    int64_t end = node->children[0]->length;
    nock_slots starts = nock_valid_slots(node, 0, node->length);
    int64_t row = nock_simd()->find_overrun(&starts, node->buffers[2].data + node->offset * width,
                                            width == 4 ? nock_min(end, UINT32_MAX) : end);
    if (row == node->length) return true;
    nock_extent list = nock_list_at(node, row);
    return REFUSE(row, "a list of %lld values at offset %lld is outside the child, which has %lld",
                  (long long)list.count, (long long)list.start, (long long)end);
}

static bool check_indices(const nock_array *node, const nock_path *path, nock_error *err) {
    bool is_signed = nock_id_is_signed(node->type->index_id);
    int64_t entries = node->dictionary->length, row;
    if (entries) {
        /* Read as unsigned, a negative index is above any that the signed type can hold. */
        uint64_t most = nock_low_bits(node->type->width * 8 - is_signed);
        if ((uint64_t)entries <= most) most = (uint64_t)entries - 1;
        nock_slots indices = nock_valid_slots(node, 0, node->length);
        row = nock_simd()->find_above(&indices, most);
    } else {
        nock_extent valid = {0, 0};
        nock_next_valid(node, &valid, node->length);
        row = valid.start;
    }
    if (row == node->length) return true;
    bool negative = is_signed && nock_signed_at(node, row) < 0;
    uint64_t size = negative ? -(uint64_t)nock_signed_at(node, row) : nock_unsigned_at(node, row);
    return REFUSE(row, "index %s%llu is out of range for a dictionary of %lld values",
                  negative ? "-" : "", (unsigned long long)size, (long long)entries);
}

static bool check_union(const nock_array *node, const nock_path *path, nock_error *err) {
    const nock_type *type = node->type;
    /* Codes nearly always count up from zero, and then it is enough to check the largest. */
    int64_t unbroken = 0, row = 0;
    while (type->members[unbroken] >= 0) unbroken++;
    nock_slots codes = nock_valid_slots(node, 0, node->length);
    if (unbroken) row = nock_simd()->find_above(&codes, (uint64_t)unbroken - 1);
    for (; row < node->length; row++)
        if (type->members[codes.values[row]] < 0)
            return REFUSE(row, "type code %d names no member of the union",
                          (int8_t)codes.values[row]);
    if (type->layout == NOCK_LAYOUT_SPARSE_UNION) return true;
    for (row = 0; row < node->length; row++) {
        int member = nock_member_at(node, row);
        int64_t slot = nock_member_slot(node, row), end = node->children[member]->length;
        if ((uint64_t)slot >= (uint64_t)end)
            return REFUSE(row, "offset %lld is outside union member %s, which has %lld values",
                          (long long)slot, type->fields[member].name, (long long)end);
    }
    return true;
}

static bool check_runs(const nock_array *node, const nock_path *path, nock_error *err) {
    const nock_array *ends = node->children[0];
    if (!ends->length) return true;
    int64_t last = ends->length - 1, rows = node->offset + node->length;
    if (nock_signed_at(ends, 0) < 1)
        return REFUSE(-1, "run ends must be positive, but the first is %lld",
                      (long long)nock_signed_at(ends, 0));
    int64_t run = nock_simd()->find_out_of_order(nock_slot(ends, 0), last, ends->type->width, 1);
    if (run < last)
        return REFUSE(-1, "run ends must increase, but run %lld ends at %lld and the next at %lld",
                      (long long)run, (long long)nock_signed_at(ends, run),
                      (long long)nock_signed_at(ends, run + 1));
    return !node->length || nock_signed_at(ends, last) >= rows ||
           REFUSE(-1, "the last run ends at %lld, but there are %lld rows",
                  (long long)nock_signed_at(ends, last), (long long)rows);
}

bool nock_check_slots(const nock_array *node, const nock_path *path, nock_error *err) {
    switch (node->type->layout) {
    case NOCK_LAYOUT_BYTES: return check_bytes(node, path, err);
    case NOCK_LAYOUT_VIEW: return nock_check_views(node, path, err);
    case NOCK_LAYOUT_LIST: return check_list(node, path, err);
    case NOCK_LAYOUT_LIST_VIEW: return check_list_views(node, path, err);
    case NOCK_LAYOUT_SPARSE_UNION:
    case NOCK_LAYOUT_DENSE_UNION: return check_union(node, path, err);
    case NOCK_LAYOUT_DICTIONARY: return check_indices(node, path, err);
    case NOCK_LAYOUT_RUN_END: return check_runs(node, path, err);
    case NOCK_LAYOUT_NULL:
    case NOCK_LAYOUT_BITS:
    case NOCK_LAYOUT_FIXED:
    case NOCK_LAYOUT_FIXED_LIST:
    case NOCK_LAYOUT_STRUCT: break;
    }
    return true;
}

bool nock_check_values(const nock_array *node, const nock_path *path, nock_error *err) {
    if (NOCK_UNLIKELY(err->code)) return false;
    if (node->buffers[0].data && !nock_check_null_count(node, path, err)) return false;
    return nock_check_slots(node, path, err);
}
