/* Files that are cut short, zeroed, glued or flipped: an error or the right rows, never wrong ones.
 */
#include "support/trips.h"

enum { ROWS = 40, EACH = 10, BATCHES = ROWS / EACH, KINDS = 5 };

static const nock_write_options kinds[KINDS] = {
    {.framing = NOCK_FRAMING_FILE},
    {.framing = NOCK_FRAMING_STREAM},
    {.framing = NOCK_FRAMING_STREAM, .deltas = true},
    {.framing = NOCK_FRAMING_FILE, .compression = NOCK_LZ4},
    {.framing = NOCK_FRAMING_STREAM, .compression = NOCK_ZSTD},
};

static const nock_read_options ALONE = {.threads = 1};

static int64_t whole_rows(const int64_t *ends, int64_t size) {
    int64_t count = 0;
    while (count < BATCHES && ends[count] <= size) count++;
    return count * EACH;
}

static int64_t salvaged(nock_bytes bytes, int64_t first, nock_recovery *report) {
    nock_error err = {0};
    int64_t rows = read_trips(nock_salvage(source_of(bytes), &ALONE, report, &err), first, &err);
    assert_int_equal(rows, report->rows);
    assert_in_range(report->lost_bytes, 0, bytes.size);
    if (rows) assert_ok(err);
    return rows;
}

TEST(a_cut_at_any_byte_is_an_error_and_recovery_gives_the_whole_batches) {
    for (int kind = 0; kind < KINDS; kind++) {
        int64_t starts[BATCHES], ends[BATCHES], clean_ends = 0;
        nock_bytes bytes = trips_bytes(ROWS, EACH, kinds[kind]);
        nock_recovery report;
        batch_bounds(bytes, starts, ends);
        for (int64_t size = 0; size < bytes.size; size++) {
            nock_error err = {0};
            nock_bytes cut = join_bytes((nock_bytes){bytes.data, size}, (nock_bytes){0}),
                       rest = cut;
            bool in_order = size % 2 && kinds[kind].framing == NOCK_FRAMING_STREAM;
            int64_t rows = read_trips(
                nock_read(in_order ? trickle(&rest) : source_of(cut), &ALONE, &err), 0, &err);
            if (err.code)
                assert_int_equal(err.code, NOCK_TRUNCATED);
            else
                assert_int_equal(rows, whole_rows(ends, size));
            clean_ends += !err.code;
            assert_int_equal(salvaged(cut, 0, &report), whole_rows(ends, size));
            free_bytes(cut);
        }
        /* A stream may end behind its schema, a dictionary or a batch. */
        assert_int_equal(clean_ends,
                         kinds[kind].framing == NOCK_FRAMING_FILE ? 0 : 1 + 2 * BATCHES);
        assert_int_equal(salvaged(bytes, 0, &report), ROWS);
        assert_true(report.lost_bytes == 0 && report.lost_batches == 0 &&
                    report.batches == BATCHES);
        free_bytes(bytes);
    }
}

static nock_bytes recording(nock_framing framing) {
    nock_error err = {0};
    (void)remove("recording");
    nock_write_options options = {.framing = framing, .record = true, .batch_rows = EACH};
    nock_writer *writer = trips_writer(nock_sink_path("recording"), &options, &err);
    write_trips(writer, 0, ROWS, EACH, &err);
    assert_true(nock_writer_finish(writer, &err));
    return get_file("recording");
}

TEST(zeros_from_any_byte_on_never_give_a_recording_wrong_rows) {
    for (unsigned framing = NOCK_FRAMING_FILE; framing <= NOCK_FRAMING_STREAM; framing++) {
        int64_t starts[BATCHES], ends[BATCHES];
        nock_bytes bytes = recording(framing), zeroed = join_bytes(bytes, (nock_bytes){0});
        nock_recovery report;
        batch_bounds(bytes, starts, ends);
        for (int64_t from = bytes.size - 1, changed = bytes.size; from >= starts[0]; from--) {
            nock_error err = {0};
            if (bytes.data[from]) changed = from;
            ((char *)zeroed.data)[from] = 0;
            assert_int_equal(salvaged(zeroed, 0, &report), whole_rows(ends, changed));
            read_trips(nock_read(source_of(zeroed), &ALONE, &err), 0, &err);
            /* Zeros right behind a continuation marker spell an end marker. */
            bool is_marked = from < ends[BATCHES - 1] &&
                             !memcmp(zeroed.data + (from & -8), "\xFF\xFF\xFF\xFF\0\0\0", 8);
            if (changed < ends[BATCHES - 1] && !is_marked) assert_int_not_equal(err.code, NOCK_OK);
        }
        free_bytes(bytes);
        free_bytes(zeroed);
    }
}

TEST(a_zero_filled_tail_of_any_file_keeps_the_batches_before_it) {
    static const char zeros[4096];
    for (int kind = 0; kind < KINDS; kind++) {
        int64_t starts[BATCHES], ends[BATCHES];
        nock_bytes bytes = trips_bytes(ROWS, EACH, kinds[kind]);
        batch_bounds(bytes, starts, ends);
        int64_t cuts[] = {ends[2], ends[2] - 32, starts[2] + 40};
        for (int i = 0; i < 3; i++) {
            nock_error err = {0};
            nock_recovery report;
            nock_bytes zeroed =
                join_bytes((nock_bytes){bytes.data, cuts[i]}, (nock_bytes){zeros, sizeof zeros});
            assert_int_equal(salvaged(zeroed, 0, &report), i ? 20 : 30);
            assert_true(report.lost_bytes >= 4096);
            if (!i) read_trips(nock_read(source_of(zeroed), NULL, &err), 0, &err);
            if (!i) assert_error(err, NOCK_TRUNCATED, "nock recover");
            free_bytes(zeroed);
        }
        free_bytes(bytes);
    }
}

TEST(a_torn_part_with_another_glued_behind_gives_the_whole_batches_of_both) {
    for (int mix = 0; mix < 4; mix++) {
        int64_t starts[BATCHES], ends[BATCHES];
        nock_bytes first = trips_bytes(ROWS, EACH, kinds[mix & 1]);
        batch_bounds(first, starts, ends);
        for (int64_t size = starts[1]; size < first.size; size += 3) {
            nock_error err = {0};
            nock_bytes second = {0};
            nock_recovery report;
            int64_t kept = whole_rows(ends, size);
            nock_writer *writer = trips_writer(nock_sink_memory(&second), &kinds[mix >> 1], &err);
            write_trips(writer, kept, 25, 25, &err);
            nock_writer_finish(writer, &err);
            nock_bytes both = join_bytes((nock_bytes){first.data, size}, second);
            if (salvaged(both, 0, &report) != kept + 25)
                fail_msg("rows lost in mix %d, cut at %d of %d", mix, (int)size, (int)first.size);
            free_bytes(both);
            free_bytes(second);
        }
        free_bytes(first);
    }
}

TEST(recovery_goes_on_behind_a_damaged_batch) {
    for (int kind = 0; kind < 2; kind++) {
        nock_error err = {0};
        nock_recovery report;
        int64_t starts[BATCHES], ends[BATCHES];
        nock_bytes bytes = trips_bytes(ROWS, EACH, kinds[kind]);
        batch_bounds(bytes, starts, ends);
        memset((char *)bytes.data + starts[0], 'x', 40);
        assert_int_equal(salvaged(bytes, EACH, &report), ROWS - EACH);
        assert_int_equal(report.lost_bytes, ends[0] - starts[0]);
        put_file("damaged", bytes);
        assert_true(nock_recover(nock_source_path("damaged"), nock_sink_path("saved"), NULL,
                                 &report, &err));
        assert_int_equal(read_trips(nock_open("saved", NULL, &err), EACH, &err), ROWS - EACH);
        assert_false(nock_recover(nock_source_path("damaged"), nock_sink_path("./damaged"), NULL,
                                  &report, &err));
        assert_error(err, NOCK_MISUSE, "never changes");
        assert_file_holds("damaged", bytes);
        free_bytes(bytes);
    }
}

TEST(batches_behind_a_lost_dictionary_are_not_given_an_older_one) {
    for (int kind = 1; kind < 3; kind++) {
        nock_recovery report;
        int64_t starts[BATCHES], ends[BATCHES];
        nock_bytes bytes = trips_bytes(ROWS, EACH, kinds[kind]);
        batch_bounds(bytes, starts, ends);
        memset((char *)bytes.data + ends[2], 'x', 40);
        assert_int_equal(salvaged(bytes, 0, &report), ROWS - EACH);
        assert_int_equal(report.lost_batches, 1);
        free_bytes(bytes);
    }
}

TEST(a_schema_without_its_prefix_is_recovered) {
    nock_recovery report;
    int64_t starts[BATCHES], ends[BATCHES];
    nock_bytes bytes = trips_bytes(ROWS, EACH, kinds[0]);
    batch_bounds(bytes, starts, ends);
    nock_bytes bare =
        join_bytes((nock_bytes){bytes.data, 8}, (nock_bytes){bytes.data + 16, ends[2] - 16 + 5});
    assert_int_equal(salvaged(bare, 0, &report), 30);
    assert_int_equal(report.lost_bytes, 5);
    free_bytes(bare);
    free_bytes(bytes);
}

TEST(a_flipped_bit_in_a_compressed_body_is_an_error_or_changes_nothing) {
    for (int kind = 3; kind < KINDS; kind++) {
        int64_t start, end, refused = 0;
        nock_bytes bytes = trips_bytes(ROWS, ROWS, kinds[kind]);
        batch_bounds(bytes, &start, &end);
        start += 8 + nock_load_int32(bytes.data + start, 1);
        for (int64_t bit = start * 8; bit < end * 8; bit++) {
            nock_error err = {0};
            uint8_t *bits = (uint8_t *)bytes.data;
            nock_bitmap_set(bits, bit, !nock_bitmap_get(bits, bit));
            int64_t rows = read_trips(nock_read(source_of(bytes), &ALONE, &err), 0, &err);
            assert_int_equal(rows, err.code ? 0 : ROWS);
            refused += err.code != NOCK_OK;
            nock_bitmap_set(bits, bit, !nock_bitmap_get(bits, bit));
        }
        assert_true(refused > (end - start) * 6);
        free_bytes(bytes);
    }
}

TEST(a_footer_that_puts_a_batch_beyond_all_bounds_is_refused) {
    nock_error err = {0};
    int64_t starts[1], ends[1];
    nock_bytes bytes = trips_bytes(10, 10, (nock_write_options){.framing = NOCK_FRAMING_FILE});
    assert_int_equal(batch_bounds(bytes, starts, ends), 1);
    char *block = memmem(bytes.data + ends[0], (size_t)(bytes.size - ends[0]), starts, 8);
    nock_store_int64(block, 0, INT64_MAX);
    assert_int_equal(read_trips(nock_read(source_of(bytes), NULL, &err), 0, &err), 0);
    assert_error(err, NOCK_INVALID, "batch 0: the footer puts it at");
    free_bytes(bytes);
}

TEST(a_body_lost_behind_the_last_sync_is_an_error_though_later_ones_arrived) {
    nock_error err = {0};
    int64_t starts[BATCHES], ends[BATCHES];
    nock_bytes bytes = recording(NOCK_FRAMING_STREAM);
    batch_bounds(bytes, starts, ends);
    bytes.size = ends[BATCHES - 1];
    ((char *)bytes.data)[ends[1] - 20] = 0;
    nock_bytes rest = bytes;
    nock_source sources[] = {source_of(bytes), trickle(&rest)};
    for (int i = 0; i < 2; i++) {
        assert_int_equal(read_trips(nock_read(sources[i], NULL, &err), 0, &err), EACH);
        assert_error(err, NOCK_TRUNCATED, "is torn");
    }
    free_bytes(bytes);
}

TEST(recovery_and_strict_validation_check_the_checksums_of_a_finished_recording) {
    for (unsigned framing = NOCK_FRAMING_FILE; framing <= NOCK_FRAMING_STREAM; framing++) {
        nock_error err = {0};
        nock_recovery report;
        int64_t starts[BATCHES], ends[BATCHES];
        nock_bytes bytes = recording(framing);
        batch_bounds(bytes, starts, ends);
        ((char *)bytes.data)[ends[BATCHES - 1] - 20] ^= 1;
        assert_int_equal(salvaged(bytes, 0, &report), ROWS - EACH);
        nock_read_options strict = {.validation = NOCK_VALIDATE_STRICT, .threads = 1};
        assert_int_equal(read_trips(nock_read(source_of(bytes), &strict, &err), 0, &err),
                         ROWS - EACH);
        assert_error(err, NOCK_INVALID, "is damaged");
        free_bytes(bytes);
    }
}

/* Adds a batch for each value to a stream of one binary column, and returns all of its bytes. */
static nock_bytes add_values(const char *path, const nock_bytes *values, int count, bool records) {
    nock_error err = {0};
    nock_schema *schema = nock_schema_parse("value: binary", &err);
    nock_write_options options = {
        .framing = NOCK_FRAMING_STREAM, .append = true, .record = records, .batch_rows = 1};
    nock_rows *rows = nock_rows_attach(nock_create(path, schema, &options, &err), &err);
    for (int i = 0; i < count; i++)
        nock_rows_add(rows, NOCK_CELLS(nock_cell_bytes(values[i].data, values[i].size)), &err);
    nock_rows_close(rows, &err);
    nock_schema_release(schema);
    assert_ok(err);
    return get_file(path);
}

TEST(recovery_fails_if_it_saves_nothing_of_a_table_that_had_rows) {
    for (int kind = 0; kind < 2; kind++) {
        nock_error err = {0};
        nock_recovery report;
        int64_t starts[BATCHES], ends[BATCHES];
        nock_bytes bytes = trips_bytes(ROWS, EACH, kinds[kind]);
        nock_bytes empty = trips_bytes(0, EACH, kinds[kind]);
        batch_bounds(bytes, starts, ends);
        int64_t sizes[] = {starts[0] - 20, starts[0], starts[0] + 20, ends[0] - 1};
        (void)remove("saved");
        for (int i = 0; i < 4; i++) {
            nock_recover(nock_source_memory(bytes.data, sizes[i]), nock_sink_path("saved"), NULL,
                         &report, &err);
            assert_error(err, NOCK_INVALID, "no row can be saved");
            assert_int_not_equal(access("saved", F_OK), 0);
        }
        empty.size -= kind ? 8 : 30;
        assert_true(nock_recover(source_of(empty), nock_sink_path("saved"), NULL, &report, &err));
        free_bytes(empty);
        free_bytes(bytes);
    }
}

static int64_t count_salvaged(nock_bytes bytes) {
    nock_error err = {0};
    nock_recovery report;
    assert_true(nock_recover(source_of(bytes), nock_sink_path("saved"), NULL, &report, &err));
    return report.rows;
}

TEST(values_that_are_arrow_themselves_do_not_pass_for_batches) {
    static const char zeros[4096];
    int64_t starts[4], ends[4];
    nock_bytes word = nock_string("word"), other = trips_bytes(5, 5, kinds[1]);
    nock_bytes inner = add_values("inner", (nock_bytes[]){word, word, word}, 3, false);
    batch_bounds(inner, starts, ends);
    nock_bytes batches = {inner.data + starts[0], ends[2] - starts[0]};

    nock_bytes bytes = add_values("whole", (nock_bytes[]){word, inner, word}, 3, true);
    assert_int_equal(count_salvaged(bytes), 3);
    free_bytes(bytes);

    bytes = add_values("cut", (nock_bytes[]){word, batches}, 2, false);
    assert_int_equal(count_salvaged((nock_bytes){bytes.data, bytes.size - 30}), 1);
    free_bytes(bytes);

    nock_bytes value = join_bytes(other, nock_string("and some more that is not zero"));
    bytes = add_values("zeroed", (nock_bytes[]){word, value}, 2, false);
    nock_bytes zeroed =
        join_bytes((nock_bytes){bytes.data, bytes.size - 8}, (nock_bytes){zeros, sizeof zeros});
    assert_int_equal(count_salvaged(zeroed), 2);
    free_bytes(zeroed);
    free_bytes(bytes);

    bytes = add_values("resumed", (nock_bytes[]){word, value}, 2, true);
    /* Only a recording of version 0.1, which lacks the first mark, can be torn by ending early. */
    batch_bounds(bytes, starts, ends);
    memset((char *)bytes.data + starts[1] + 8 + nock_load_int32(bytes.data + starts[1], 1) - 32, 0,
           8);
    put_file("resumed", (nock_bytes){bytes.data, bytes.size - 30});
    free_bytes(bytes);
    bytes = add_values("resumed", (nock_bytes[]){word, word}, 2, true);
    assert_int_equal(count_salvaged(bytes), 3);
    free_bytes(bytes);
    free_bytes(value);
    free_bytes(inner);
    free_bytes(other);
}

TEST(zeros_from_the_start_of_a_sector_tear_a_batch_however_few_values_they_take) {
    char text[1024];
    memset(text, 'x', sizeof text);
    nock_bytes empty = add_values("empty", &(nock_bytes){text, 8}, 1, false);
    int64_t size = 8 + 1024 + 8 - (empty.size - 8);
    nock_bytes bytes = add_values("sector", &(nock_bytes){text, size}, 1, false);
    assert_int_equal(bytes.size, 1024 + 8 + 8);
    memset((char *)bytes.data + 1024, 0, 16);
    nock_recovery report;
    assert_int_equal(salvaged(bytes, 0, &report), 0);
    assert_int_equal(report.lost_batches, 1);
    free_bytes(bytes);
    free_bytes(empty);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cut_at_any_byte_is_an_error_and_recovery_gives_the_whole_batches),
        cmocka_unit_test(zeros_from_any_byte_on_never_give_a_recording_wrong_rows),
        cmocka_unit_test(a_zero_filled_tail_of_any_file_keeps_the_batches_before_it),
        cmocka_unit_test(a_torn_part_with_another_glued_behind_gives_the_whole_batches_of_both),
        cmocka_unit_test(recovery_goes_on_behind_a_damaged_batch),
        cmocka_unit_test(batches_behind_a_lost_dictionary_are_not_given_an_older_one),
        cmocka_unit_test(a_schema_without_its_prefix_is_recovered),
        cmocka_unit_test(a_flipped_bit_in_a_compressed_body_is_an_error_or_changes_nothing),
        cmocka_unit_test(a_footer_that_puts_a_batch_beyond_all_bounds_is_refused),
        cmocka_unit_test(a_body_lost_behind_the_last_sync_is_an_error_though_later_ones_arrived),
        cmocka_unit_test(
            recovery_and_strict_validation_check_the_checksums_of_a_finished_recording),
        cmocka_unit_test(recovery_fails_if_it_saves_nothing_of_a_table_that_had_rows),
        cmocka_unit_test(values_that_are_arrow_themselves_do_not_pass_for_batches),
        cmocka_unit_test(
            zeros_from_the_start_of_a_sector_tear_a_batch_however_few_values_they_take),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
