/* Windows has no iconv. Its code pages convert one character at a time here, since a call for more
 * does not tell where it failed. */
#include "os/encoding.h"

#include "os/platform.h"

#if NOCK_WINDOWS
#include "os/windows_calls.h"

#include <stdlib.h>

enum { UTF16 = 1200, UTF32 = 12000, GB18030 = 54936, LONGEST_CHARACTER = 4 };

typedef enum byte_order { LITTLE, BIG, BY_MARK } byte_order;

struct nock_os_converter {
    UINT page;
    byte_order order;
    int most_bytes;        /* of a character */
    uint32_t singles[256]; /* the character of each byte that is one alone */
};

static const uint32_t NO_CHARACTER = UINT32_MAX;

/* Names are compared in lower case, by their letters and digits. */
static void simplify(const char *name, char *simple, size_t capacity) {
    size_t size = 0;
    for (; *name && size + 1 < capacity; name++) {
        char lower = *name >= 'A' && *name <= 'Z' ? (char)(*name - 'A' + 'a') : *name;
        if ((lower >= 'a' && lower <= 'z') || (lower >= '0' && lower <= '9'))
            simple[size++] = lower;
    }
    simple[size] = '\0';
}

static UINT number_after(const char *name, const char *start) {
    size_t length = strlen(start);
    if (strncmp(name, start, length) != 0 || strlen(name + length) > 5) return 0;
    return name[length + strspn(name + length, "0123456789")] ? 0 : (UINT)atoi(name + length);
}

static void find_page(const char *name, nock_os_converter *converter) {
    static const struct {
        const char *name;
        UINT page;
        byte_order order;
    } known[] = {{"utf16", UTF16, BY_MARK},
                 {"utf16le", UTF16, LITTLE},
                 {"utf16be", UTF16, BIG},
                 {"utf32", UTF32, BY_MARK},
                 {"utf32le", UTF32, LITTLE},
                 {"utf32be", UTF32, BIG},
                 {"utf8", CP_UTF8, 0},
                 {"latin1", 28591, 0},
                 {"latin2", 28592, 0},
                 {"latin9", 28605, 0},
                 {"ascii", 20127, 0},
                 {"usascii", 20127, 0},
                 {"koi8r", 20866, 0},
                 {"koi8u", 21866, 0},
                 {"macintosh", 10000, 0},
                 {"shiftjis", 932, 0},
                 {"sjis", 932, 0},
                 {"eucjp", 20932, 0},
                 {"gbk", 936, 0},
                 {"gb2312", 936, 0},
                 {"gb18030", GB18030, 0},
                 {"euckr", 949, 0},
                 {"big5", 950, 0}};
    UINT part = number_after(name, "iso8859");
    converter->page = part && part < 17 ? 28590 + part
                                        : number_after(name, "cp") + number_after(name, "windows") +
                                              number_after(name, "ibm");
    for (size_t i = 0; i < ARRAYSIZE(known); i++) {
        if (strcmp(name, known[i].name) != 0) continue;
        converter->page = known[i].page;
        converter->order = known[i].order;
    }
}

static bool is_surrogate(uint32_t unit) { return unit >= 0xD800 && unit <= 0xDFFF; }

static uint32_t join_surrogates(uint32_t first, uint32_t second) {
    if (first >> 10 != 0xD800 >> 10 || second >> 10 != 0xDC00 >> 10) return NO_CHARACTER;
    return 0x10000 + ((first & 0x3FF) << 10 | (second & 0x3FF));
}

/* The character that is made of just these bytes. */
static uint32_t character_of(UINT page, const uint8_t *bytes, int size) {
    wchar_t units[2];
    int count =
        MultiByteToWideChar(page, MB_ERR_INVALID_CHARS, (const char *)bytes, size, units, 2);
    return count == 2 ? join_surrogates(units[0], units[1]) : count ? units[0] : NO_CHARACTER;
}

/* Windows passes some bytes that its code pages leave undefined, which iconv refuses. */
static bool is_undefined(UINT page, uint32_t byte, uint32_t character) {
    if (page == 20127) return byte >= 0x80;
    return page >= 1250 && page <= 1258 && character >= 0x80 && character < 0xA0;
}

static bool learn_page(nock_os_converter *converter) {
    CPINFO info;
    UINT page = converter->page;
    if (page == UTF16 || page == UTF32) return true;
    /* Low numbers stand for the system's own pages. Those with shift states refuse the strict flag.
     */
    if (page < 37 || !GetCPInfo(page, &info) ||
        character_of(page, (const uint8_t *)"A", 1) == NO_CHARACTER)
        return false;
    converter->most_bytes = (int)info.MaxCharSize;
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t character = character_of(page, &(uint8_t){(uint8_t)byte}, 1);
        converter->singles[byte] = is_undefined(page, byte, character) ? NO_CHARACTER : character;
    }
    return converter->most_bytes <= LONGEST_CHARACTER;
}

nock_os_converter *nock_os_converter_open(const char *encoding) {
    char name[32];
    nock_os_converter *converter = calloc(1, sizeof *converter);
    if (!converter) return NULL;
    simplify(encoding, name, sizeof name);
    find_page(name, converter);
    if (learn_page(converter)) return converter;
    free(converter);
    errno = EINVAL;
    return NULL;
}

void nock_os_converter_close(nock_os_converter *converter) { free(converter); }

static uint32_t unit_at(const uint8_t *bytes, int size, byte_order order) {
    uint32_t unit = 0;
    for (int i = 0; i < size; i++) unit = unit << 8 | bytes[order == BIG ? i : size - 1 - i];
    return unit;
}

/* These two return the bytes that the first character takes, or 0 if it is not all there. */
static int decode_unicode(const nock_os_converter *converter, const uint8_t *bytes, int64_t size,
                          uint32_t *character) {
    int width = converter->page == UTF16 ? 2 : 4;
    if (size < width) return 0;
    *character = unit_at(bytes, width, converter->order);
    if (width == 2 && *character >> 10 == 0xD800 >> 10) {
        if (size < 4) return 0;
        *character = join_surrogates(*character, unit_at(bytes + 2, 2, converter->order));
        return 4;
    }
    if (is_surrogate(*character) || *character > 0x10FFFF) *character = NO_CHARACTER;
    return width;
}

static int decode_by_page(const nock_os_converter *converter, const uint8_t *bytes, int64_t size,
                          uint32_t *character) {
    int taken = 1;
    *character = converter->singles[*bytes];
    while (*character == NO_CHARACTER && taken < converter->most_bytes) {
        if (++taken > size) return 0;
        *character = character_of(converter->page, bytes, taken);
    }
    return taken;
}

/* Without a byte order mark, the order is that of Windows. */
static void read_mark(nock_os_converter *converter, nock_bytes *text) {
    int width = converter->page == UTF16 ? 2 : 4;
    if (converter->order != BY_MARK || text->size < width) return;
    const uint8_t *bytes = (const uint8_t *)text->data;
    converter->order = unit_at(bytes, width, BIG) == 0xFEFF ? BIG : LITTLE;
    if (unit_at(bytes, width, converter->order) == 0xFEFF)
        *text = (nock_bytes){text->data + width, text->size - width};
}

static int put_utf8(char *out, uint32_t character) {
    static const uint8_t first_bits[] = {0, 0x00, 0xC0, 0xE0, 0xF0};
    int size = character < 0x80 ? 1 : character < 0x800 ? 2 : character < 0x10000 ? 3 : 4;
    for (int i = size - 1; i > 0; i--, character >>= 6) out[i] = (char)(0x80 | (character & 0x3F));
    *out = (char)(first_bits[size] | character);
    return size;
}

int64_t nock_os_convert(nock_os_converter *converter, nock_bytes *text, char *out, int64_t room,
                        bool *is_invalid) {
    bool is_unicode = converter->page == UTF16 || converter->page == UTF32;
    int64_t written = 0;
    *is_invalid = false;
    read_mark(converter, text);
    while (text->size && room - written >= LONGEST_CHARACTER) {
        uint32_t character = 0;
        int taken = (is_unicode ? decode_unicode : decode_by_page)(
            converter, (const uint8_t *)text->data, text->size, &character);
        *is_invalid = taken && character == NO_CHARACTER;
        if (!taken || *is_invalid) break;
        written += put_utf8(out + written, character);
        *text = (nock_bytes){text->data + taken, text->size - taken};
    }
    return written;
}
#endif
