#include "parquet/read/statistics.h"

#include "parquet/read/convert.h"

#include <nock/construct.h>

/* The first writers compared all values as signed, and decimals byte by byte, also after the
 * format had told them not to. */
static bool sorts_wrongly(const nock_parquet_footer *footer, const nock_parquet_node *leaf) {
    bool is_decimal = nock_id_is_decimal(nock_parquet_value_type(leaf)->id);
    return nock_parquet_written_before(footer, "parquet-mr", 1, 10, 0) ||
           nock_parquet_written_before(footer, "parquet-rs", 23, 0, 0) ||
           nock_parquet_written_before(footer, "parquet-cpp", is_decimal ? 2 : 1, 3, 0) ||
           (is_decimal && nock_parquet_written_before(footer, "parquet-cpp-arrow", 4, 0, 0));
}

nock_parquet_subject nock_parquet_subject_of(const nock_parquet_footer *footer,
                                             const nock_parquet_node *leaf, int32_t column_order,
                                             const nock_subject_source *source) {
    nock_parquet_subject subject = {.leaf = leaf, .source = source};
    if (!source->tested || leaf->order == NOCK_PARQUET_ORDER_NONE) return subject;
    /* All writers sort these alike, so they need no word on their order. */
    bool is_signed_number =
        leaf->physical < NOCK_PARQUET_BYTE_ARRAY &&
        (leaf->order != NOCK_PARQUET_ORDER_UNSIGNED || leaf->physical == NOCK_PARQUET_BOOLEAN);
    bool is_known_order = column_order == NOCK_PARQUET_TYPE_ORDER ||
                          (column_order == NOCK_PARQUET_IEEE_754_TOTAL_ORDER &&
                           leaf->order == NOCK_PARQUET_ORDER_FLOAT);
    subject.trusts_old_bounds = is_signed_number;
    subject.trusts_bounds = is_signed_number ? is_known_order || !column_order
                                             : is_known_order && !sorts_wrongly(footer, leaf);
    return subject;
}

static int64_t width_of(const nock_type *type) { return type->id == NOCK_BOOL ? 1 : type->width; }

/* Puts a bound into `room` as the leaf's value type stores it. */
static bool decode_bound(const nock_parquet_node *leaf, nock_bytes bound, uint8_t *room) {
    const nock_type *type = nock_parquet_value_type(leaf);
    if (leaf->physical != NOCK_PARQUET_BYTE_ARRAY && bound.size != nock_max(leaf->stored_width, 1))
        return false;
    if (nock_id_is_decimal(type->id) && leaf->physical >= NOCK_PARQUET_BYTE_ARRAY)
        return nock_parquet_decimal(bound, room, type->width);
    memcpy(room, bound.data, (size_t)bound.size);
    return type->id != NOCK_BOOL || *room <= 1;
}

/* Converts the bounds in the subject's room, and returns false if one would change. */
static bool cast_bounds(nock_parquet_subject *subject, const nock_type *from, const nock_type *to,
                        nock_error *err) {
    from = nock_type_storage(from);
    to = nock_type_storage(to);
    if (nock_type_equal(from, to)) return true;
    if (from->id == NOCK_BOOL) return false;
    uint8_t both[64];
    for (int i = 0; i < 2; i++)
        memcpy(both + i * from->width, subject->room[i], (size_t)from->width);
    nock_error misfit = {0};
    nock_array *given = nock_array_make_fixed(
        from, 2, nock_all_valid(), nock_buffer_of(both, 2 * (int64_t)from->width), NULL, &misfit);
    nock_array *cast = nock_array_cast(given, to, NULL, &misfit);
    for (int i = 0; cast && i < 2; i++)
        memcpy(subject->room[i], nock_slot(cast, i), (size_t)to->width);
    nock_array_release(cast);
    nock_array_release(given);
    if (misfit.code == NOCK_NO_MEMORY && !err->code) *err = misfit;
    return !misfit.code;
}

/* A string may have been cut short, which leaves it a bound. A number must be whole. */
static void add_bounds(nock_parquet_subject *subject, nock_bytes low, nock_bytes high, bool is_cut,
                       nock_known_values *known, nock_error *err) {
    const nock_type *stored = nock_parquet_value_type(subject->leaf),
                    *tested = subject->source->tested;
    if (!low.data || !high.data) return;
    if (nock_type_is_ranked(stored)) {
        if ((is_cut && subject->leaf->physical == NOCK_PARQUET_BYTE_ARRAY) ||
            !decode_bound(subject->leaf, low, subject->room[0]) ||
            !decode_bound(subject->leaf, high, subject->room[1]) ||
            !cast_bounds(subject, stored, subject->source->chosen, err) ||
            !cast_bounds(subject, subject->source->chosen, tested, err))
            return;
        low = (nock_bytes){(const char *)subject->room[0], width_of(tested)};
        high = (nock_bytes){(const char *)subject->room[1], width_of(tested)};
    }
    if (!nock_bounds_are_sound(tested, low, high)) return;
    known->type = tested;
    known->low = low;
    known->high = high;
}

nock_known_values nock_parquet_known_values(nock_parquet_subject *subject,
                                            const nock_parquet_statistics *statistics, int64_t rows,
                                            nock_error *err) {
    const nock_parquet_node *leaf = subject->leaf;
    if (leaf->plain->id == NOCK_NULL) return (nock_known_values){.has_only_nulls = true};
    int64_t nulls = !leaf->definition_level      ? 0
                    : statistics->has_null_count ? statistics->null_count
                                                 : -1;
    nock_known_values known = {.has_no_null = !nulls,
                               .has_only_nulls = nulls == rows,
                               .has_no_nan = leaf->order != NOCK_PARQUET_ORDER_FLOAT ||
                                             (statistics->has_nan_count && !statistics->nan_count)};
    bool is_cut = (statistics->has_is_min_value_exact && !statistics->is_min_value_exact) ||
                  (statistics->has_is_max_value_exact && !statistics->is_max_value_exact);
    if (subject->trusts_bounds && statistics->min_value.data)
        add_bounds(subject, statistics->min_value, statistics->max_value, is_cut, &known, err);
    else if (subject->trusts_old_bounds)
        add_bounds(subject, statistics->min, statistics->max, false, &known, err);
    return known;
}

/* Some writers mark every page as null when they keep no statistics, so only the count is believed.
 * The lists were checked when the index was decoded, and one that is too short says nothing. */
nock_parquet_statistics nock_parquet_next_page_statistics(nock_parquet_column_index *index) {
    nock_parquet_statistics page = {0};
    nock_error none = {0};
    bool is_null_page = true;
    nock_thrift_next(&index->null_pages, &is_null_page, &none);
    nock_thrift_next(&index->min_values, is_null_page ? NULL : &page.min_value, &none);
    nock_thrift_next(&index->max_values, is_null_page ? NULL : &page.max_value, &none);
    page.has_null_count = nock_thrift_next(&index->null_counts, &page.null_count, &none) &&
                          (page.null_count || !is_null_page);
    page.has_nan_count = nock_thrift_next(&index->nan_counts, &page.nan_count, &none);
    return page;
}
