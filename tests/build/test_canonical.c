/* Seeded properties over random nested types: every way of copying gives one layout. */
#include "support/random.h"

#include "array/arena.h"
#include "array/size.h"
#include "build/canonical.h"
#include "build/copy.h"
#include "build/core/put.h"

enum { SEEDS = 500 };

static nock_error err;

static void assert_well_formed(const nock_array *array) {
    if (array->type->values) assert_well_formed(array->dictionary);
    for (int64_t i = 0; i < array->type->field_count; i++) assert_well_formed(array->children[i]);
    nock_check_values(array, NULL, &err);
    assert_ok(err);
}

static void unmark(const nock_array *array) {
    ((nock_array *)array)->canonical = false;
    for (int64_t i = 0; i < array->type->field_count; i++) unmark(array->children[i]);
}

/* Dictionaries are shared as they are, so only their entries count. */
static bool same_bytes(const nock_array *a, const nock_array *b) {
    bool same = a->length == b->length && a->offset == b->offset &&
                nock_array_buffer_count(a) == nock_array_buffer_count(b);
    for (int64_t i = 0; same && i < nock_array_buffer_count(a); i++) {
        nock_buffer x = nock_array_buffer(a, i), y = nock_array_buffer(b, i);
        same = nock_bytes_equal((nock_bytes){(const char *)x.data, x.size},
                                (nock_bytes){(const char *)y.data, y.size});
    }
    for (int64_t i = 0; same && i < a->type->field_count; i++)
        same = same_bytes(a->children[i], b->children[i]);
    return same && (!a->type->values || nock_array_equal(a->dictionary, b->dictionary));
}

static void assert_identical(nock_array *expected, nock_array *found) {
    assert_ok(err);
    assert_well_formed(found);
    nock_array_expect(expected, found, &err);
    assert_ok(err);
    if (!same_bytes(expected, found))
        fail_msg("the bytes of %s differ", nock_type_brief(found->type).text);
    nock_array_release(expected);
    nock_array_release(found);
}

static nock_array *copy_of(const nock_array *array, int64_t start, int64_t count) {
    nock_array *copy = nock_canonical_copy(array, start, count, INT64_MAX, &err);
    assert_ok(err);
    return copy;
}

/* Concat, take and filter leave the text of views where it is. */
static nock_array *with_own_text(nock_array *array) {
    assert_ok(err);
    assert_well_formed(array);
    assert_true(array->canonical || nock_type_has(array->type, NOCK_LAYOUT_VIEW));
    if (array->canonical) return array;
    nock_array *copy = copy_of(array, 0, array->length);
    nock_array_release(array);
    return copy;
}

/* One run of values in two untidy layouts. */
typedef struct sample {
    uint64_t seed;
    int64_t length;
    nock_array *array, *twin;
    nock_builder *builder;
} sample;

static void for_samples(void (*check)(sample *)) {
    for (uint64_t number = 1; number <= SEEDS; number++) {
        sample s = {.seed = number};
        nock_type *type = random_type(&s.seed, (int)(number % 4), 0);
        s.length = random_below(&s.seed, number % 200 == 1 ? 7000 : number % 8 < 3 ? 700 : 70);
        s.array = random_array(type, s.length, number, random_next(&s.seed));
        s.twin = random_array(type, s.length, number, number % 3 ? random_next(&s.seed) : 0);
        s.builder = nock_builder_create(type, &err);
        check(&s);
        assert_ok(err);
        nock_builder_release(s.builder);
        nock_array_release(s.array);
        nock_array_release(s.twin);
        nock_type_release(type);
    }
}

static nock_extent random_range(sample *s) {
    int64_t start = random_below(&s->seed, s->length + 1);
    return (nock_extent){start, random_below(&s->seed, s->length - start + 1)};
}

static void check_copies(sample *s) {
    nock_extent range = random_range(s);
    nock_array *copy = copy_of(s->array, range.start, range.count);
    nock_array *slice = nock_array_slice(s->twin, range.start, range.count, &err);
    nock_array_expect(slice, copy, &err);
    nock_check_strict(copy, NULL, &err);
    assert_identical(copy, copy_of(slice, 0, range.count));
    nock_array_release(slice);
}

TEST(a_copy_is_equal_valid_and_the_same_whatever_the_layout) { for_samples(check_copies); }

static bool has_long_views(const nock_array *array) {
    for (int64_t i = 0; array->type->layout == NOCK_LAYOUT_VIEW && i < array->length; i++)
        if (nock_view_at(array, i)->size > NOCK_SHARED_VIEW_BYTES) return true;
    for (int64_t i = 0; i < array->type->field_count; i++)
        if (has_long_views(array->children[i])) return true;
    return false;
}

static void check_passes(sample *s) {
    nock_array *copy = copy_of(s->array, 0, s->length);
    unmark(copy);
    assert_true(nock_is_canonical(copy, 0, s->length) != has_long_views(copy));
    assert_identical(copy_of(copy, 0, s->length), copy);
}

TEST(what_a_builder_makes_is_found_canonical_without_its_mark) { for_samples(check_passes); }

/* Compares what an encoder would write: it moves bits and offsets, and changes nothing else. */
static void assert_encodes_as(const nock_array *array, int64_t start, const nock_array *copy) {
    const nock_type *type = array->type;
    nock_layout layout = type->layout;
    bool covering = layout == NOCK_LAYOUT_BYTES || layout == NOCK_LAYOUT_LIST;
    int64_t first = covering ? nock_offset_at(array, start) : 0;
    for (int64_t i = 0; i < copy->length; i++) {
        assert_int_equal(nock_bit_valid(array, start + i), nock_bit_valid(copy, i));
        if (layout == NOCK_LAYOUT_BITS)
            assert_int_equal(nock_bitmap_get(array->buffers[1].data, array->offset + start + i),
                             nock_bitmap_get(copy->buffers[1].data, i));
        else if (covering)
            assert_int_equal(nock_offset_at(array, start + i + 1) - first,
                             nock_offset_at(copy, i + 1));
        else
            assert_memory_equal(nock_slot(array, start + i), nock_slot(copy, i), type->width);
    }
    assert_int_equal(array->variadic_count, copy->variadic_count);
    if (copy->variadic_count) assert_int_equal(array->variadic->size, copy->variadic->size);
    for (int64_t i = 0; i < type->field_count; i++) {
        if (nock_layouts[layout].slices_children)
            first = start * (layout == NOCK_LAYOUT_FIXED_LIST ? type->list_size : 1);
        else if (!covering)
            assert_int_equal(array->children[i]->length, copy->children[i]->length);
        assert_encodes_as(array->children[i], first, copy->children[i]);
    }
}

static int passed;

static void check_sound(sample *s) {
    for (int round = 0; round < 8; round++) {
        nock_extent range = round < 2 ? (nock_extent){0, s->length} : random_range(s);
        if (round > 4) range.count = nock_min(range.count, 2);
        const nock_array *array = round % 2 ? s->array : s->twin;
        nock_array *copy = copy_of(array, range.start, range.count);
        int64_t exact = nock_array_size(copy, 0, range.count, NOCK_SIZE_COPIED);
        int64_t size = nock_array_size(array, range.start, range.count, NOCK_SIZE_COPIED);
        if (nock_size_is_bounded(array->type)) assert_true(size >= exact);
        if (nock_is_canonical(array, range.start, range.count)) {
            passed++;
            assert_encodes_as(array, range.start, copy);
            assert_int_equal(size, exact);
        }
        nock_array_release(copy);
    }
}

TEST(a_range_that_is_found_canonical_has_the_bytes_and_size_of_its_copy) {
    for_samples(check_sound);
    assert_in_range(passed, SEEDS, 7 * SEEDS);
}

static void check_limit(sample *s) {
    nock_array *copy = copy_of(s->array, 0, s->length);
    int64_t size = nock_array_size(copy, 0, s->length, NOCK_SIZE_COPIED);
    assert_identical(copy, nock_canonical_copy(s->twin, 0, s->length, size, &err));
    if (!size) return;
    assert_null(nock_canonical_copy(s->twin, 0, s->length, size - 1, &err));
    assert_error(err, NOCK_LIMIT, "more than the limit");
}

TEST(the_byte_limit_is_exact) { for_samples(check_limit); }

static void check_parts(sample *s) {
    nock_append_array(s->builder, s->array, 0, 0, &err);
    for (int64_t done = 0, count; done < s->length; done += count) {
        const nock_array *from = random_below(&s->seed, 2) ? s->array : s->twin;
        nock_extent extra = random_range(s);
        count = 1 + random_below(&s->seed, s->length - done);
        nock_append_array(s->builder, from, done, count, &err);
        nock_append_array(s->builder, s->twin, extra.start, extra.count, &err);
        count -= random_below(&s->seed, count);
        nock_builder_truncate(s->builder, done + count, &err);
    }
    assert_identical(copy_of(s->array, 0, s->length), nock_builder_finish(s->builder, &err));
}

TEST(appending_in_parts_and_truncating_leave_no_trace) { for_samples(check_parts); }

static void check_concat(sample *s) {
    int64_t cut = random_below(&s->seed, s->length + 1);
    const nock_array *parts[] = {nock_array_slice(s->array, 0, cut, &err),
                                 nock_array_slice(s->twin, cut, s->length - cut, &err)};
    assert_identical(copy_of(s->twin, 0, s->length),
                     with_own_text(nock_array_concat(parts, 2, &err)));
    nock_array_release(parts[1]);
    parts[1] = random_array(s->array->type, 20, s->seed, s->seed + 1);
    nock_array *joined = nock_array_concat(parts, 2, &err);
    if (joined) {
        assert_well_formed(joined);
        assert_int_equal(nock_equal_prefix(joined, 0, parts[0], 0, cut, NOCK_EQUAL_EXACT), cut);
        assert_int_equal(nock_equal_prefix(joined, cut, parts[1], 0, 20, NOCK_EQUAL_EXACT), 20);
    } else {
        assert_error(err, NOCK_INVALID, "ordered dictionaries");
    }
    nock_array_release(joined);
    for (int i = 0; i < 2; i++) nock_array_release(parts[i]);
}

TEST(concat_restores_slices_and_merges_dictionaries) { for_samples(check_concat); }

static void check_take(sample *s) {
    nock_builder *picks = nock_builder_create(nock_type_of(NOCK_INT16 + s->seed % 3), &err);
    nock_builder_append_range(s->builder, s->twin, 0, 0, &err);
    for (int64_t i = random_below(&s->seed, 300), row = 0; i > 0; i--) {
        row = random_below(&s->seed, 2) ? row + 1 : random_below(&s->seed, s->length * 9 / 8 + 1);
        if (row < s->length) {
            nock_append_int(picks, row, &err);
            nock_builder_append_range(s->builder, s->twin, row, 1, &err);
        } else {
            nock_append_null(picks, &err);
            nock_put_blanks(s->builder, NOCK_ROW_NULL, 1, &err);
        }
    }
    nock_array *indices = nock_builder_finish(picks, &err);
    nock_array *taken = with_own_text(nock_array_take(s->array, indices, &err));
    assert_ok(err);
    for (int64_t i = 0; i < indices->length; i++)
        assert_true(nock_bit_valid(indices, i)
                        ? nock_equal_prefix(taken, i, s->twin, nock_signed_at(indices, i), 1,
                                            NOCK_EQUAL_EXACT)
                        : nock_array_is_null(taken, i));
    assert_identical(nock_builder_finish(s->builder, &err), taken);
    nock_array_release(indices);
    nock_builder_release(picks);
}

TEST(take_gives_the_rows_that_it_names) { for_samples(check_take); }

static void check_filter(sample *s) {
    nock_builder *bits = nock_builder_create(nock_type_of(NOCK_BOOL), &err);
    nock_append_nulls(bits, 3, &err);
    nock_builder_append_range(s->builder, s->twin, 0, 0, &err);
    int64_t odds = (int64_t[]){2, 10, 300}[random_below(&s->seed, 3)];
    for (int64_t i = 0; i < s->length; i++) {
        bool kept = random_below(&s->seed, odds);
        if (kept) nock_builder_append_range(s->builder, s->twin, i, 1, &err);
        nock_append_cell(bits, kept || i % 2 ? nock_cell_bool(kept) : nock_cell_null(), &err);
    }
    nock_array *whole = nock_builder_finish(bits, &err);
    nock_array *mask = nock_array_slice(whole, 3, s->length, &err);
    assert_identical(nock_builder_finish(s->builder, &err),
                     with_own_text(nock_array_filter(s->array, mask, &err)));
    nock_array_release(mask);
    nock_array_release(whole);
    nock_builder_release(bits);
}

TEST(filter_keeps_the_rows_that_are_true) { for_samples(check_filter); }

/* Appends a slot through the calls that users have for single values. */
static void append_slot(nock_builder *builder, const nock_array *array, int64_t i) {
    const nock_type *type = array->type;
    nock_bytes bytes;
    if (!type->members && nock_array_is_null(array, i)) {
        nock_append_null(builder, &err);
    } else if (nock_type_is_nested(nock_leaf_type(type))) {
        if (type->values || type->layout == NOCK_LAYOUT_RUN_END) {
            append_slot(nock_builder_child(builder, 0, &err),
                        type->values ? array->dictionary : array->children[1],
                        type->values ? (int64_t)nock_unsigned_at(array, i) : nock_run_at(array, i));
        } else if (type->members) {
            int member = nock_member_at(array, i);
            append_slot(nock_builder_child(builder, member, &err), array->children[member],
                        nock_member_slot(array, i));
        } else {
            nock_extent part =
                type->id == NOCK_STRUCT ? (nock_extent){i, 1} : nock_list_at(array, i);
            for (int64_t k = 0; k < type->field_count; k++)
                for (int64_t j = part.start; j < part.start + part.count; j++)
                    append_slot(nock_builder_child(builder, k, &err), array->children[k], j);
        }
        nock_append_nested(builder, &err);
    } else if (nock_leaf_bytes(array, i, &bytes) && builder->leaf->id >= NOCK_UTF8) {
        nock_append_bytes(builder, bytes, &err);
    } else {
        nock_append_values(builder, bytes.data, (size_t)bytes.size, NULL, 1, &err);
    }
}

static void check_appends(sample *s) {
    int64_t length = nock_min(s->length, 100);
    for (int64_t i = 0; i < length; i++) append_slot(s->builder, s->array, i);
    nock_array *built = nock_builder_finish(s->builder, &err);
    assert_ok(err);
    assert_int_equal(nock_equal_prefix(built, 0, s->twin, 0, length, NOCK_EQUAL_LOGICAL), length);
    unmark(built);
    assert_identical(copy_of(built, 0, length), built);
}

TEST(single_appends_build_any_type_canonically) { for_samples(check_appends); }

static void copy_in_every_way(void *context, nock_error *failure) {
    const sample *s = context;
    nock_builder *builder = nock_builder_create(s->array->type, failure);
    if (nock_append_array(builder, s->array, 0, s->length, failure)) {
        int64_t rows[] = {NOCK_ROW_NULL, s->length - 1, NOCK_ROW_NULL};
        nock_builder_gather(builder, s->twin, rows, 3, failure);
        nock_append_array(builder, s->twin, 0, s->length, failure);
        /* Whatever failed, what is there is whole. */
        nock_array *built = nock_builder_finish(builder, &(nock_error){0});
        if (built) {
            assert_well_formed(built);
            assert_int_equal(nock_equal_prefix(built, 0, s->twin, 0, s->length, NOCK_EQUAL_EXACT),
                             s->length);
            assert_true(built->length % nock_max(s->length, 1) == 3 % nock_max(s->length, 1) ||
                        built->length == s->length);
        }
        nock_array_release(built);
    }
    nock_builder_release(builder);
}

static void check_allocations(sample *s) {
    if (s->length < 20) fail_each_allocation(copy_in_every_way, s);
}

TEST(running_out_of_memory_leaves_a_builder_whole) { for_samples(check_allocations); }

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_copy_is_equal_valid_and_the_same_whatever_the_layout),
        cmocka_unit_test(what_a_builder_makes_is_found_canonical_without_its_mark),
        cmocka_unit_test(a_range_that_is_found_canonical_has_the_bytes_and_size_of_its_copy),
        cmocka_unit_test(the_byte_limit_is_exact),
        cmocka_unit_test(appending_in_parts_and_truncating_leave_no_trace),
        cmocka_unit_test(concat_restores_slices_and_merges_dictionaries),
        cmocka_unit_test(take_gives_the_rows_that_it_names),
        cmocka_unit_test(filter_keeps_the_rows_that_are_true),
        cmocka_unit_test(single_appends_build_any_type_canonically),
        cmocka_unit_test(running_out_of_memory_leaves_a_builder_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
