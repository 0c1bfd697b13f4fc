/* Random nested arrays, with junk and offsets, read as random types that fit them. */
#include "check/validate.h"
#include "compute/oracle.h"
#include "simd/kernels.h"
#include "support/random.h"

static bool has_any_null(const nock_array *array, int64_t i) {
    if (!nock_bit_valid(array, i)) return true;
    nock_extent slots =
        nock_id_is_list(array->type->id) ? nock_list_at(array, i) : (nock_extent){i, 1};
    for (int64_t field = 0; field < array->type->field_count; field++)
        for (int64_t j = 0; j < slots.count; j++)
            if (has_any_null(array->children[field], slots.start + j)) return true;
    return false;
}

static int64_t day_of(int64_t milliseconds) {
    return milliseconds / 86400000 - (milliseconds % 86400000 < 0);
}

static bool fits(const nock_array *array, int64_t i, const nock_type *to);

static bool list_fits(const nock_array *array, int64_t i, const nock_type *to) {
    nock_extent slots = nock_list_at(array, i);
    bool is_tensor = nock_type_is_tensor(to),
         no_bytes = is_tensor && nock_has_no_bytes(array->type);
    if (to->id == NOCK_FIXED_SIZE_LIST && slots.count != to->list_size && !no_bytes) return false;
    for (int64_t j = slots.start; j < slots.start + slots.count; j++) {
        const nock_array *elements = array->children[0];
        if (no_bytes    ? has_any_null(elements, j)
            : is_tensor ? nock_array_is_null(elements, j)
                        : !fits(elements, j, to->fields[0].type))
            return false;
    }
    return true;
}

/* Whether `to` can hold the value. */
static bool fits(const nock_array *array, int64_t i, const nock_type *to) {
    const nock_type *from = array->type;
    if (from == to || !nock_bit_valid(array, i)) return true;
    if (nock_encoded_values(from)) {
        if (to->id == from->id) to = nock_encoded_values(to);
        return from->values ? fits(array->dictionary, (int64_t)nock_unsigned_at(array, i), to)
                            : fits(array->children[1], nock_run_at(array, i), to);
    }
    if (nock_id_is_list(from->id)) return list_fits(array, i, to);
    if (from->members) {
        int member = nock_member_at(array, i);
        return fits(array->children[member], nock_member_slot(array, i), to->fields[member].type);
    }
    for (int64_t field = 0; field < from->field_count; field++)
        if (!fits(array->children[field], i, to->fields[field].type)) return false;
    if (from->id == NOCK_DATE64 && to->id == NOCK_DATE32) {
        int64_t day = day_of(nock_signed_at(array, i));
        return day >= INT32_MIN && day <= INT32_MAX;
    }
    if (!nock_id_is_text(to->id) && to->id != NOCK_FIXED_SIZE_BINARY) return true;
    nock_bytes value = nock_bytes_at(array, i);
    return nock_id_is_text(to->id) ? nock_utf8_valid(value.data, value.size)
                                   : value.size == to->width;
}

static bool same_scalar(const nock_array *a, int64_t i, const nock_array *b, int64_t j) {
    const nock_type *from = a->type, *to = b->type;
    if (from->id == NOCK_BOOL)
        return nock_bitmap_get(a->buffers[1].data, a->offset + i) ==
               nock_bitmap_get(b->buffers[1].data, b->offset + j);
    if (from->id == NOCK_DATE64 && to->id == NOCK_DATE32)
        return day_of(nock_signed_at(a, i)) == nock_signed_at(b, j);
    if (nock_id_is_decimal(from->id) && to->id == NOCK_FLOAT64)
        return nearest_double(nock_slot(a, i), from->width, from->scale) ==
               nock_load_float64(nock_slot(b, j), 0);
    if (nock_id_is_decimal(from->id) && to->id == NOCK_INT64)
        return nock_load_offset(nock_slot(a, i), from->width, 0) == nock_signed_at(b, j);
    return nock_bytes_equal(nock_bytes_at(a, i), nock_bytes_at(b, j));
}

static bool same_value(const nock_array *a, int64_t i, const nock_array *b, int64_t j) {
    if (a->type->members && b->type->members && nock_member_at(a, i) != nock_member_at(b, j))
        return false;
    a = nock_array_resolve(a, &i);
    b = nock_array_resolve(b, &j);
    if (!a || !b) return !a && !b;
    if (nock_has_no_bytes(a->type) && nock_type_is_tensor(b->type)) return b->type->list_size == 0;
    if (nock_id_is_list(a->type->id)) {
        nock_extent x = nock_list_at(a, i), y = nock_list_at(b, j);
        for (int64_t k = 0; k < x.count && x.count == y.count; k++)
            if (!same_value(a->children[0], x.start + k, b->children[0], y.start + k)) return false;
        return x.count == y.count;
    }
    for (int64_t field = 0; field < a->type->field_count; field++)
        if (!same_value(a->children[field], i, b->children[field], j)) return false;
    return a->type->id == NOCK_STRUCT || same_scalar(a, i, b, j);
}

static void assert_well_formed(const nock_array *array, const nock_type *type) {
    assert_true(nock_type_equal(array->type, type));
    for (int i = 1; i < 3; i++) {
        assert_true(array->buffers[i].size >=
                    nock_buffer_need(type, i, array->offset + array->length));
        assert_int_equal(
            (uintptr_t)array->buffers[i].data % (unsigned)nock_buffer_alignment(type, i), 0);
    }
    int64_t scale = type->id == NOCK_FIXED_SIZE_LIST ? type->list_size : 1;
    for (int64_t i = 0; i < type->field_count; i++) {
        assert_well_formed(array->children[i], type->fields[i].type);
        if (!nock_layouts[type->layout].slices_children) continue;
        assert_int_equal(array->children[i]->length, array->length * scale);
        assert_true(array->children[i]->offset >= array->offset * scale);
    }
    if (type->values) assert_well_formed(array->dictionary, type->values);
    nock_error err = {0};
    nock_check_values(array, NULL, &err);
    assert_ok(err);
}

static nock_type_id random_id(uint64_t *seed, nock_type_id first, nock_type_id last) {
    return (nock_type_id)(first + random_below(seed, last - first + 1));
}

/* A random type that the field's type reads as. */
static nock_type *random_target(const void *context, nock_field *field, int64_t i,
                                nock_error *err) {
    uint64_t *seed = (uint64_t *)context;
    const nock_type *type = field->type, *values = nock_encoded_values(type);
    if (random_below(seed, 8) == 0 || type->extension) return nock_type_retain(type);
    /* A dictionary's values cannot be a dictionary, so runs between two of them stay. */
    if (values && (type->values || !nock_type_has(values, NOCK_LAYOUT_DICTIONARY)) &&
        random_below(seed, 2))
        return random_target(context, &(nock_field){.type = values}, i, err);
    nock_type_id id = type->id;
    if (nock_id_is_text(id) || nock_id_is_binary(id))
        id = random_id(seed,
                       nock_id_is_text(id) || random_below(seed, 4) == 0 ? NOCK_UTF8 : NOCK_BINARY,
                       NOCK_BINARY_VIEW + (random_below(seed, 4) == 0));
    if (nock_id_is_list(id) && (id != NOCK_MAP || random_below(seed, 2)))
        id = random_id(seed, NOCK_LIST, NOCK_LARGE_LIST_VIEW + (random_below(seed, 4) == 0));
    if (nock_id_is_decimal(id))
        id = type->precision <= 18 && random_below(seed, 2) ? NOCK_INT64 : NOCK_FLOAT64;
    if (id == NOCK_DATE64) id = NOCK_DATE32;

    nock_type model = nock_type_model(type);
    if (id != type->id) model.width = model.list_size = (int32_t)random_below(seed, 3);
    nock_type *target =
        nock_type_rewrite(id == type->id ? type : &model, id, random_target, context, err);
    if (!values || !target || !target->values) return target;
    model = nock_type_model(target);
    model.index_id = random_id(seed, NOCK_INT8, NOCK_UINT64);
    nock_type *resized = nock_type_make(&model, err);
    nock_type_release(target);
    return resized;
}

typedef struct outcomes {
    int converted, refused;
} outcomes;

static void check_conversion(const nock_array *array, const nock_type *to, outcomes *seen) {
    nock_error err = {0};
    nock_array *result = convert_to(array, to, false, INT64_MAX, &err);
    const char *row_text = strstr(err.message, ", row ");
    if (row_text) {
        if (fits(array, strtol(row_text + strlen(", row "), NULL, 10) - FIRST_ROW, to))
            fail_msg("%s as %s: %s", nock_type_brief(array->type).text, nock_type_brief(to).text,
                     err.message);
        seen->refused++;
        return;
    }
    /* An entry that no row uses must fit too, if its dictionary is delivered. */
    if (err.code == NOCK_INVALID && nock_type_has(to, NOCK_LAYOUT_DICTIONARY)) return;
    assert_ok(err);
    assert_well_formed(result, to);
    assert_int_equal(result->length, array->length);
    for (int64_t i = 0; i < array->length; i++)
        if (!fits(array, i, to) || !same_value(array, i, result, i))
            fail_msg("%s as %s differs in row %lld", nock_type_brief(array->type).text,
                     nock_type_brief(to).text, (long long)i);
    seen->converted++;

    nock_array *shared = convert_to(array, to, true, 0, &err);
    if (shared) assert_well_formed(shared, to);
    assert_true(shared ? nock_array_equal(shared, result) : err.code != NOCK_OK);
    nock_array_release(shared);
    nock_array_release(result);
}

static nock_type *target_for(const nock_type *type, uint64_t *seed, bool simple) {
    nock_error err = {0};
    nock_type *to = simple ? simple_type(type, random_below(seed, 2), &err)
                           : random_target(seed, &(nock_field){.type = type}, 0, &err);
    assert_ok(err);
    return to;
}

static void check_random_arrays(bool simple) {
    outcomes seen = {0};
    const char *more = getenv("NOCK_TEST_ROUNDS");
    uint64_t rounds = more ? strtoull(more, NULL, 10) : 2500;
    for (uint64_t round = 1; round <= rounds; round++) {
        nock_error err = {0};
        uint64_t seed = round;
        nock_type *type = random_type(&seed, 3, 0), *to = target_for(type, &seed, simple);
        int64_t length = random_below(&seed, 40), start = random_below(&seed, length);
        nock_array *whole = random_array(type, length, round, round % 4 ? round : 0);
        nock_array *slice = nock_array_slice(
            whole, start, random_below(&seed, nock_min(length - start, 6) + 1), &err);
        assert_ok(err);
        check_conversion(whole, to, &seen);
        check_conversion(slice, to, &seen);
        nock_array_release(slice);
        nock_array_release(whole);
        nock_type_release(to);
        nock_type_release(type);
    }
    assert_true(seen.converted > (int)rounds && seen.refused > 0);
}

TEST(simple_types_hold_the_same_values) { check_random_arrays(true); }

TEST(any_fitting_type_holds_the_same_values_or_names_a_row_that_does_not_fit) {
    check_random_arrays(false);
}

typedef struct attempt {
    const nock_array *array;
    const nock_type *to;
} attempt;

static void try_converting(void *context, nock_error *err) {
    const attempt *input = context;
    nock_array_release(convert_to(input->array, input->to, false, INT64_MAX, err));
    if (err->code == NOCK_INVALID) nock_error_clear(err);
}

TEST(running_out_of_memory_leaks_nothing) {
    for (uint64_t round = 1; round <= 300; round++) {
        uint64_t seed = round;
        nock_type *type = random_type(&seed, 3, 0), *to = target_for(type, &seed, round % 2);
        nock_array *array = random_array(type, 20, round, round);
        fail_each_allocation(try_converting, &(attempt){array, to});
        nock_array_release(array);
        nock_type_release(to);
        nock_type_release(type);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(simple_types_hold_the_same_values),
        cmocka_unit_test(any_fitting_type_holds_the_same_values_or_names_a_row_that_does_not_fit),
        cmocka_unit_test(running_out_of_memory_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
