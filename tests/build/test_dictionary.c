#include "support/columns.h"
#include "support/random.h"

#include "build/copy.h"
#include "build/core/state.h"
#include "build/dictionary.h"

static nock_error err;

static nock_merger *merger_of(const char *type_text) {
    nock_type *type = nock_type_parse(type_text, &err);
    nock_merger *merger = type ? nock_merger_create(type, &err) : NULL;
    nock_type_release(type);
    assert_ok(err);
    return merger;
}

/* Each digit is an entry of int8. */
static nock_array *digits(const char *text) {
    nock_builder *builder = builder_of("int8");
    for (; *text; text++) nock_append_int(builder, *text - '0', &err);
    return finish_and_release(builder);
}

static void assert_merges(nock_merger *merger, const char *entries, nock_merge outcome,
                          const char *moves, const char *merged) {
    nock_array *values = digits(entries);
    const int64_t *map = NULL;
    assert_int_equal(nock_merger_merge(merger, values, &map, &err), outcome);
    assert_int_equal(map != NULL, moves != NULL);
    for (int i = 0; map && moves && moves[i]; i++) assert_int_equal(map[i], moves[i] - '0');
    assert_slots(nock_merger_values(merger, &err), merged);
    nock_array_release(values);
}

TEST(merging_adds_new_entries_in_order_and_maps_only_when_one_moved) {
    nock_merger *merger = merger_of("dictionary<int8, int8>");
    assert_merges(merger, "557", NOCK_MERGE_DONE, NULL, "5 5 7");
    assert_merges(merger, "55", NOCK_MERGE_DONE, NULL, "5 5 7");
    assert_merges(merger, "7995", NOCK_MERGE_DONE, "2330", "5 5 7 9");
    assert_merges(merger, "799517", NOCK_MERGE_DONE, "233042", "5 5 7 9 1");
    assert_merges(merger, "557912", NOCK_MERGE_DONE, NULL, "5 5 7 9 1 2");
    assert_merges(merger, "23", NOCK_MERGE_DONE, "56", "5 5 7 9 1 2 3");
    nock_merger_reset(merger);
    assert_merges(merger, "23", NOCK_MERGE_DONE, NULL, "2 3");
    nock_merger_release(merger);
}

TEST(ordered_dictionaries_merge_only_where_the_order_is_determined) {
    nock_merger *merger = merger_of("dictionary<int8, int8, ordered>");
    assert_merges(merger, "135", NOCK_MERGE_DONE, NULL, "1 3 5");
    assert_merges(merger, "15", NOCK_MERGE_DONE, "02", "1 3 5");
    const char *refused[] = {"31", "7", "37", "123", "571"};
    for (int i = 0; i < NOCK_COUNT(refused); i++)
        assert_merges(merger, refused[i], NOCK_MERGE_DISORDERS, NULL, "1 3 5");
    assert_merges(merger, "578", NOCK_MERGE_DONE, "234", "1 3 5 7 8");
    nock_merger_release(merger);
}

static nock_array *count_up(const char *type, int first, int count) {
    nock_builder *builder = builder_of(type);
    for (int i = 0; i < count; i++) nock_append_int(builder, first + i, &err);
    return finish_and_release(builder);
}

TEST(a_merge_that_overflows_changes_nothing_and_a_longer_dictionary_is_not_copied) {
    nock_merger *merger = merger_of("dictionary<int8, int32>");
    nock_array *values[] = {count_up("int32", 0, 50), count_up("int32", 0, 100),
                            count_up("int32", 90, 39), count_up("int32", 91, 37)};
    const nock_merge outcomes[] = {NOCK_MERGE_DONE, NOCK_MERGE_DONE, NOCK_MERGE_OVERFLOWS,
                                   NOCK_MERGE_DONE};
    const int64_t *map;
    for (int i = 0; i < 4; i++) {
        assert_int_equal(nock_merger_merge(merger, values[i], &map, &err), outcomes[i]);
        if (i < 3) assert_ptr_equal(nock_merger_values(merger, &err), values[i > 0]);
    }
    assert_int_equal(map[36], 127);
    for (int i = 0; i < 4; i++) nock_array_release(values[i]);
    nock_merger_release(merger);
}

static nock_merger *random_merger(uint64_t *seed, nock_type **values, nock_error *failure) {
    if (!*values) *values = random_type(seed, 2, 0);
    nock_type model = {.index_id = NOCK_INT32, .values = *values, .id = NOCK_DICTIONARY};
    return nock_merger_create(&model, failure);
}

TEST(entries_of_any_type_are_found_again) {
    for (uint64_t number = 1; number <= 300; number++) {
        uint64_t seed = number;
        nock_type *type = NULL;
        nock_merger *merger = random_merger(&seed, &type, &err);
        for (int round = 0; round < 6; round++) {
            nock_array *values =
                random_array(type, 12, number + (uint64_t)round % 3, random_next(&seed));
            int64_t before = nock_merger_count(merger);
            const int64_t *map;
            nock_merge outcome = nock_merger_merge(merger, values, &map, &err);
            const nock_array *merged = nock_merger_values(merger, &err);
            assert_ok(err);
            if (round >= 3 || outcome != NOCK_MERGE_DONE) assert_int_equal(merged->length, before);
            for (int64_t i = 0; outcome == NOCK_MERGE_DONE && i < values->length; i++)
                assert_true(
                    nock_equal_prefix(values, i, merged, map ? map[i] : i, 1, NOCK_EQUAL_EXACT));
            nock_array_release(values);
        }
        nock_merger_release(merger);
        nock_type_release(type);
    }
}

TEST(pruning_keeps_the_used_entries_in_their_order) {
    nock_array *whole =
        COLUMN("dictionary<int8, int64>", INT(10), INT(20), INT(30), INT(40), NONE, INT(20));
    nock_array *part = nock_array_slice(whole, 3, 3, &err),
               *pruned = nock_dictionary_prune(part, &err);
    assert_slots(pruned->dictionary, "20 40");
    assert_made(pruned, "40 null 20");
    pruned = nock_dictionary_prune(whole, &err);
    assert_ptr_equal(pruned, whole);
    nock_array_release(pruned);
    nock_array *others = count_up("int64", 1, 4),
               *shared = nock_dictionary_remap(part, NULL, others, &err);
    assert_ptr_equal(shared->buffers[1].data, part->buffers[1].data);
    assert_made(shared, "4 null 2");
    nock_array_release(others);
    nock_array_release(part);
    nock_array_release(whole);
}

static void merge_and_prune(void *context, nock_error *failure) {
    const nock_array **arrays = context;
    nock_array *joined = nock_array_concat(arrays, 2, failure);
    nock_array *part = nock_array_slice(joined, 2, 2, failure);
    if (part) nock_array_release(nock_dictionary_prune(part, failure));
    nock_array_release(part);
    nock_array_release(joined);
}

TEST(merging_and_pruning_survive_running_out_of_memory) {
    nock_array *arrays[] = {COLUMN("dictionary<int8, utf8>", TEXT("a"), TEXT("b")),
                            COLUMN("dictionary<int8, utf8>", TEXT("c"), TEXT("a"))};
    fail_each_allocation(merge_and_prune, arrays);
    for (int i = 0; i < 2; i++) nock_array_release(arrays[i]);
}

TEST(merges_that_fail_say_why_in_their_detail) {
    const char *ordered = "dictionary<int8, int8, ordered>";
    const nock_array *parts[] = {COLUMN(ordered, INT(1), INT(2)), COLUMN(ordered, INT(2), INT(1))};
    assert_null(nock_array_concat(parts, 2, &err));
    assert_int_equal(err.detail, NOCK_DICTIONARY_ORDER);
    assert_error(err, NOCK_INVALID, "shared entries are in the same order");
    for (int i = 0; i < 2; i++) nock_array_release(parts[i]);

    for (int part = 0; part < 2; part++) {
        nock_builder *builder = builder_of("dictionary<int8, int32>");
        for (int i = 0; i < 128; i++) nock_append_int(builder, i + part, &err);
        assert_false(nock_append_int(builder, -1, &err));
        assert_int_equal(err.detail, NOCK_DICTIONARY_FULL);
        assert_error(err, NOCK_LIMIT, "use a wider index type");
        parts[part] = finish_and_release(builder);
    }
    assert_null(nock_array_concat(parts, 2, &err));
    assert_int_equal(err.detail, NOCK_DICTIONARY_FULL);
    assert_error(err, NOCK_LIMIT, "array 1");
    for (int i = 0; i < 2; i++) nock_array_release(parts[i]);
}

TEST(a_builder_can_keep_its_dictionaries_from_one_array_to_the_next) {
    nock_builder *builder = builder_of("dictionary<int8, utf8>");
    builder->tree->keeps_dictionaries = true;
    nock_append_string(builder, "a", &err);
    nock_array *first = nock_builder_finish(builder, &err);
    assert_int_equal(nock_builder_size(builder, true), 0);
    nock_append_string(builder, "dropped", &err);
    nock_builder_truncate(builder, 0, &err);
    nock_append_string(builder, "b", &err);
    assert_int_equal(nock_builder_size(builder, true) - nock_builder_size(builder, false), 4 + 1);
    nock_array *second = finish_and_release(builder);
    assert_slots(second->dictionary, "\"a\" \"b\"");
    assert_made(second, "\"b\"");
    assert_made(first, "\"a\"");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(merging_adds_new_entries_in_order_and_maps_only_when_one_moved),
        cmocka_unit_test(ordered_dictionaries_merge_only_where_the_order_is_determined),
        cmocka_unit_test(
            a_merge_that_overflows_changes_nothing_and_a_longer_dictionary_is_not_copied),
        cmocka_unit_test(entries_of_any_type_are_found_again),
        cmocka_unit_test(pruning_keeps_the_used_entries_in_their_order),
        cmocka_unit_test(merging_and_pruning_survive_running_out_of_memory),
        cmocka_unit_test(merges_that_fail_say_why_in_their_detail),
        cmocka_unit_test(a_builder_can_keep_its_dictionaries_from_one_array_to_the_next),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
