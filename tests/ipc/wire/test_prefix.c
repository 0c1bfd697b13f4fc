/* Parsing a message's prefix from bytes that come a few at a time. */
#include "ipc/wire/message.h"
#include "support/check.h"

static const nock_limits limits = {.metadata_bytes = 1000};

TEST(a_prefix_asks_for_no_more_bytes_than_it_has) {
    static const struct {
        const char *bytes;
        int prefix_size, header_size;
        nock_message_kind kind;
    } cases[] = {
        {NOCK_CONTINUATION "\x18\0\0\0", 8, 32, NOCK_KIND_NOTHING},
        {"\x1C\0\0\0", 4, 32, NOCK_KIND_NOTHING},
        {NOCK_END_MARKER, 8, 8, NOCK_KIND_END_MARKER},
        {"\0\0\0\0", 4, 4, NOCK_KIND_END_MARKER},
        {NOCK_MAGIC, 4, 0, NOCK_KIND_MAGIC},
    };
    for (int i = 0; i < NOCK_COUNT(cases); i++) {
        nock_error err = {0};
        nock_message message = {0};
        const uint8_t *bytes = (const uint8_t *)cases[i].bytes;
        for (int size = 0; size <= cases[i].prefix_size; size++)
            assert_int_equal(nock_message_parse_prefix(&message, bytes, size, &limits, &err),
                             size < 4 ? 4 : cases[i].prefix_size);
        assert_int_equal(message.kind, cases[i].kind);
        assert_int_equal(message.header_size, cases[i].header_size);
    }
}

TEST(bytes_that_are_no_prefix_are_refused_with_their_offset) {
    static const char *const cases[] = {NOCK_CONTINUATION NOCK_CONTINUATION, "\x1D\0\0\0....",
                                        "text...."};
    for (int i = 0; i < NOCK_COUNT(cases); i++) {
        nock_error err = {0};
        nock_message message = {.offset = 72};
        assert_int_equal(
            nock_message_parse_prefix(&message, (const uint8_t *)cases[i], 8, &limits, &err), 0);
        assert_error(err, NOCK_INVALID, "no message starts at byte 72");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_prefix_asks_for_no_more_bytes_than_it_has),
        cmocka_unit_test(bytes_that_are_no_prefix_are_refused_with_their_offset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
