#include "display/character_width.h"
#include "support/check.h"

TEST(marks_take_no_column_and_ideographs_and_emoji_two) {
    static const struct {
        uint32_t code_point;
        int width;
    } cases[] = {{'a', 1},    {0xAD, 1},   {0xE9, 1},    {0x2FF, 1},   {0x300, 0},   {0x36F, 0},
                 {0x370, 1},  {0x1100, 2}, {0x1161, 0},  {0x200B, 0},  {0x2026, 1},  {0x6771, 2},
                 {0xFE0F, 0}, {0xFF21, 2}, {0xFF71, 1},  {0x1F600, 2}, {0x2FFFD, 2}, {0xE0100, 0},
                 {0x378, 1},  {0x600, 1},  {0x10FFFF, 1}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_int_equal(nock_character_width(cases[i].code_point), cases[i].width);
    assert_int_equal(nock_text_width(nock_string("東京e\xCC\x81")), 5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(marks_take_no_column_and_ideographs_and_emoji_two),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
