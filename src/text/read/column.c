#include "text/read/column.h"

#include "scalar/base64.h"

enum { GROUP = 64, SHORT_COPY = 32 };

/* Buffers have room for a whole group behind the capacity, which bitmaps and offsets use. */
static bool make_room(nock_text_column *column, int64_t count, nock_error *err) {
    const nock_type *type = column->type;
    int64_t length = column->length;
    int64_t capacity = nock_max(nock_max(length + count, column->expected), 2 * column->capacity);
    int64_t bits = nock_bitmap_size(capacity + 2 * GROUP), kept_bits = length / GROUP * 8 + 8;
    int64_t size = type->id == NOCK_BOOL ? bits : nock_product(capacity + 1, type->width);
    int64_t kept = type->id == NOCK_BOOL ? kept_bits : (length + 1) * type->width;
    if (!nock_allocation_grow(&column->validity, bits, kept_bits, err) ||
        !nock_allocation_grow(&column->values, size, kept, err))
        return false;
    if (!length && type->layout == NOCK_LAYOUT_BYTES) nock_store_int32(column->values->data, 0, 0);
    column->capacity = capacity;
    return true;
}

static void append_bits(uint8_t *bitmap, int64_t length, uint64_t bits) {
    int64_t word = length / GROUP;
    int shift = (int)(length % GROUP);
    if (shift) {
        nock_store_uint64(bitmap, word + 1, bits >> (GROUP - shift));
        bits = bits << shift | nock_load_uint64(bitmap, word);
    }
    nock_store_uint64(bitmap, word, bits);
}

/* The first texts show about how many bytes the expected ones will have. */
static uint8_t *reserve_bytes(nock_text_column *column, const nock_texts *texts, nock_error *err) {
    uint32_t size = 0;
    for (int i = 0; i < texts->count; i++) size += texts->ends[i] - texts->starts[i];
    int64_t need = column->byte_count + size, length = column->length + texts->count;
    if (need > INT32_MAX) {
        nock_fail(err, NOCK_LIMIT, "a column has more than 2 GiB of text in one batch");
        return NULL;
    }
    if (!column->bytes || need + NOCK_TEXT_SLACK > column->bytes->capacity) {
        int64_t likely = column->expected >= length ? need * column->expected / length : 2 * need;
        likely = nock_min(likely, nock_max(texts->size, 2 * need));
        if (!nock_allocation_grow(&column->bytes, likely + likely / 8 + NOCK_TEXT_SLACK,
                                  column->byte_count, err))
            return NULL;
    }
    return column->bytes->data;
}

/* Copies up to NOCK_TEXT_SLACK bytes too many. With steps so large, texts of like sizes take the
 * same branches, which they do not in memcpy(). */
NOCK_INLINE void copy_loosely(uint8_t *out, const char *text, uint32_t size) {
    memcpy(out, text, SHORT_COPY);
    if (size <= SHORT_COPY) return;
    if (size <= SHORT_COPY + NOCK_TEXT_SLACK)
        memcpy(out + SHORT_COPY, text + SHORT_COPY, NOCK_TEXT_SLACK);
    else
        memcpy(out, text, size);
}

static bool add_text(nock_text_column *column, const nock_texts *texts, nock_error *err) {
    uint8_t *bytes = reserve_bytes(column, texts, err);
    if (!bytes) return false;
    const nock_texts from = *texts;
    uint8_t *offsets = column->values->data + 4 * (column->length + 1);
    uint32_t end = (uint32_t)column->byte_count;
    for (int i = 0; i < from.count; i++) {
        const char *text = from.data + from.starts[i];
        uint32_t size = from.ends[i] - from.starts[i];
        copy_loosely(bytes + end, text, size);
        nock_store_uint32(offsets, i, end += size);
    }
    column->byte_count = end;
    return true;
}

static bool fail_at(nock_text_column *column, int i, nock_bytes text, const char *reason,
                    nock_error *err) {
    enum { SHOWN = 60 };
    column->misfit = i;
    return nock_fail(err, NOCK_VALUE_DOES_NOT_FIT, "cannot read \"%.*s%s\" as %s%s",
                     (int)nock_min(text.size, SHOWN), text.data, text.size > SHOWN ? "..." : "",
                     nock_type_brief(column->type).text, reason);
}

/* Values of a fixed size are decoded among the bytes first, where there is room for any text. */
static bool add_base64(nock_text_column *column, const nock_texts *texts, uint64_t *nulls,
                       nock_error *err) {
    uint8_t *bytes = reserve_bytes(column, texts, err);
    int64_t width = column->type->width;
    for (int i = 0; bytes && i < texts->count; i++) {
        nock_bytes text = nock_texts_get(texts, i);
        int64_t size = nock_base64_decode(text, bytes + column->byte_count);
        if (size < 0) return fail_at(column, i, text, ", which takes base64", err);
        if (column->type->layout == NOCK_LAYOUT_BYTES) {
            column->byte_count += size;
            nock_store_int32(column->values->data, column->length + i + 1,
                             (int32_t)column->byte_count);
            continue;
        }
        uint8_t *slot = column->values->data + (column->length + i) * width;
        if (!text.size && width && column->rules->has_null_words) *nulls |= UINT64_C(1) << i;
        if (*nulls >> i & 1)
            memset(slot, 0, (size_t)width);
        else if (size == width)
            memcpy(slot, bytes, (size_t)width);
        else
            return fail_at(column, i, text, ", which takes base64 of that many bytes", err);
    }
    return bytes != NULL;
}

static bool is_number(nock_type_id id) { return id >= NOCK_INT8 && id <= NOCK_DECIMAL256; }

static bool is_date(nock_type_id id) {
    return id == NOCK_DATE32 || id == NOCK_DATE64 || id == NOCK_TIMESTAMP;
}

static uint32_t traits_of(const nock_text_column *column) {
    return column->facts ? column->facts->traits : 0;
}

/* Whether a text that is in a plain form may still mean something else, as 1.234 does beside
 * decimal commas. */
static bool mistrusts_plain_forms(const nock_text_column *column) {
    if (is_date(column->type->id)) return column->rules->date_format != NULL;
    return is_number(column->type->id) && column->rules->decimal == ',' &&
           !(traits_of(column) & NOCK_POINT_IS_DECIMAL);
}

/* Puts the text into its plain form, if it has one. Returns NULL, or why it is ambiguous. */
static const char *respell(const nock_text_column *column, nock_bytes text, nock_plain_text *plain,
                           nock_bytes *result) {
    const nock_text_rules *rules = column->rules;
    nock_type_id id = column->type->id;
    uint32_t known = traits_of(column);
    bool has_form = false;
    if (is_number(id)) {
        has_form = nock_respell_number(text, rules, plain);
        known &= NOCK_POINT_IS_DECIMAL | NOCK_COMMA_IS_DECIMAL;
        if (has_form && nock_numbers_are_ambiguous(plain->traits | known))
            return ", since a comma or point in it may separate thousands; name the decimal mark "
                   "with --decimal";
        if (!has_form && rules->decimal == ',' && memchr(text.data, '.', (size_t)text.size))
            return ", since the decimal mark is a comma";
    } else if (is_date(id) && rules->date_format) {
        has_form = nock_respell_by_format(text, rules->date_format, plain);
    } else if (is_date(id)) {
        has_form = nock_respell_date(text, known, plain);
        known &= NOCK_DAY_FIRST | NOCK_MONTH_FIRST;
        if (has_form && plain->traits & NOCK_SHORT_YEAR)
            return ", since its year has two digits; give --date-format";
        if (has_form && plain->traits && nock_dates_are_ambiguous(plain->traits | known))
            return ", since either the day or the month may come first; give --date-format";
    } else if (id == NOCK_TIME32 || id == NOCK_TIME64) {
        has_form = nock_respell_time(text, plain);
    } else if (id == NOCK_BOOL) {
        has_form = nock_respell_bool(text, plain);
    }
    *result = has_form ? plain->text : text;
    return NULL;
}

/* A date64 that is off midnight is written with its time. */
static nock_fit parse(const nock_type *type, nock_bytes text, uint8_t *out) {
    if (type->id == NOCK_NULL) return NOCK_MALFORMED;
    if (type->id != NOCK_DATE64) return nock_parser_of(type)(type, text, out);
    int64_t count = 0;
    nock_fit fit = nock_parse_timestamp(text, NOCK_MILLI, &count);
    nock_store_int64(out, 0, count);
    return fit;
}

/* Reads text `i` in whatever way it is spelled. A null word gets a bit in `*nulls`. */
static bool parse_one(nock_text_column *column, nock_bytes text, int i, uint8_t *out,
                      uint64_t *nulls, nock_error *err) {
    const nock_type *type = column->type;
    nock_fit fit = mistrusts_plain_forms(column) ? NOCK_MALFORMED : parse(type, text, out);
    nock_plain_text plain;
    nock_bytes respelled = text;
    if (fit == NOCK_MALFORMED) {
        const char *doubt = respell(column, nock_without_spaces(text), &plain, &respelled);
        if (doubt) return fail_at(column, i, text, doubt, err);
        fit = parse(type, respelled, out);
    }
    if (fit == NOCK_MALFORMED && nock_is_null_word(column->rules, text)) {
        memset(out, 0, (size_t)nock_max(type->width, 1));
        *nulls |= UINT64_C(1) << i;
        return true;
    }
    if (type->id == NOCK_NULL) return fail_at(column, i, text, "", err);
    if (column->keeps_codes && fit != NOCK_MALFORMED && is_number(type->id) &&
        nock_is_code(respelled))
        return fail_at(column, i, text,
                       ", which another input has, without changing it; give --type", err);
    if (!nock_fit_is_accepted(fit, column->rules->round && !column->is_guessed)) {
        column->misfit = i;
        return nock_fail_misfit(err, fit, text, type, !column->is_guessed);
    }
    return !column->is_guessed || nock_text_facts_admit(column->facts, column->rules, text) ||
           fail_at(column, i, text, " without changing it", err);
}

/* Reads those of the `left` texts that are dates in other spellings, and returns their bits. */
static uint64_t parse_other_dates(const nock_text_column *column, const nock_texts *texts,
                                  uint64_t left, uint8_t *out) {
    const nock_type *type = column->type;
    uint32_t traits = nock_dates_are_ambiguous(traits_of(column)) ? 0 : traits_of(column);
    nock_plain_dates dates;
    if (type->id == NOCK_DATE64 || !(texts = nock_respell_dates(texts, left, traits, &dates)))
        return 0;
    int64_t values[GROUP];
    uint64_t done = nock_parse_many(type, texts, values);
    for (left = done; left; left &= left - 1) {
        int i = nock_trailing_zeros(left);
        if (type->width == 8)
            nock_store_int64(out, i, values[i]);
        else
            nock_store_int32(out, i, nock_load_int32(values, i));
    }
    return done;
}

static bool add_values(nock_text_column *column, const nock_texts *texts, uint64_t *nulls,
                       nock_error *err) {
    const nock_type *type = column->type;
    uint8_t bools[GROUP] = {0};
    int64_t width = type->width;
    uint8_t *out = width ? column->values->data + column->length * width : bools;
    uint64_t left = nock_low_bits(texts->count) & ~*nulls;
    bool is_doubtful = mistrusts_plain_forms(column);
    nock_plain_style style = {.has_decimal_comma = is_doubtful, column->rules->has_any_case};
    nock_plain_dates dates;
    if (type->id == NOCK_NULL || (is_doubtful && is_date(type->id)))
        memset(out, 0, (size_t)(texts->count * width));
    else
        left &= ~nock_parse_many_as(
            type, is_date(type->id) ? nock_reorder_dates(texts, traits_of(column), &dates) : texts,
            style, out);
    if (left) *nulls |= nock_find_null_words(column->rules, texts, left);
    column->unusual = left &= ~*nulls;
    if (is_date(type->id) && !is_doubtful) left &= ~parse_other_dates(column, texts, left, out);
    for (; left; left &= left - 1) {
        int i = nock_trailing_zeros(left);
        if (!parse_one(column, nock_texts_get(texts, i), i, out + i * nock_max(width, 1), nulls,
                       err))
            return false;
    }
    if (type->id == NOCK_BOOL)
        append_bits(column->values->data, column->length, nock_bits_of_flags(bools));
    return true;
}

bool nock_text_column_add(nock_text_column *column, const nock_texts *texts, uint64_t nulls,
                          nock_error *err) {
    const nock_type *type = column->type;
    int count = texts->count;
    if (!count) return true;
    if (column->length + count > column->capacity && !make_room(column, count, err)) return false;
    bool is_added = type->id == NOCK_UTF8 ? add_text(column, texts, err)
                    : type->id == NOCK_NULL || nock_has_value_text(type)
                        ? add_values(column, texts, &nulls, err)
                        : add_base64(column, texts, &nulls, err);
    if (!is_added) return false;
    nulls &= nock_low_bits(count);
    append_bits(column->validity->data, column->length, nock_low_bits(count) ^ nulls);
    if (nulls) column->null_count += nock_count_ones(nulls);
    column->length += count;
    return true;
}

bool nock_text_column_add_nulls(nock_text_column *column, int64_t count, nock_error *err) {
    const nock_type *type = column->type;
    int64_t length = column->length, stop = length + count;
    if (stop > column->capacity && !make_room(column, count, err)) return false;
    uint8_t *values = column->values->data;
    for (int64_t at = length; at < stop; at += GROUP) {
        append_bits(column->validity->data, at, 0);
        if (type->id == NOCK_BOOL) append_bits(values, at, 0);
    }
    if (type->layout == NOCK_LAYOUT_BYTES) {
        int32_t end = (int32_t)column->byte_count;
        for (int64_t i = length; i < stop; i++) nock_store_int32(values, i + 1, end);
    } else {
        memset(values + length * type->width, 0, (size_t)(count * type->width));
    }
    column->null_count += count;
    column->length = stop;
    return true;
}

static nock_buffer hand_over(nock_allocation **allocation, int64_t size, nock_arena *arena,
                             nock_error *err) {
    nock_allocation *taken = *allocation;
    *allocation = NULL;
    return taken && nock_arena_adopt(arena, &taken->owner, err) ? (nock_buffer){taken->data, size}
                                                                : (nock_buffer){nock_zeros, size};
}

nock_array *nock_text_column_finish(nock_text_column *column, nock_arena *arena, nock_error *err) {
    const nock_type *type = column->type;
    int64_t length = column->length;
    nock_array *node = err->code ? NULL : nock_node_create(arena, type, length, err);
    if (!node) return NULL;
    if (type->id != NOCK_NULL) {
        if (column->null_count)
            node->buffers[0] = hand_over(&column->validity, nock_bitmap_size(length), arena, err);
        node->buffers[1] =
            hand_over(&column->values, nock_buffer_need(type, 1, length), arena, err);
    }
    if (type->layout == NOCK_LAYOUT_BYTES)
        node->buffers[2] = hand_over(&column->bytes, column->byte_count, arena, err);
    nock_array_set_nulls(node, column->null_count);
    return err->code ? NULL : node;
}

void nock_text_column_free(nock_text_column *column) {
    nock_allocation_release(column->validity);
    nock_allocation_release(column->values);
    nock_allocation_release(column->bytes);
    column->validity = column->values = column->bytes = NULL;
}
