#include "os/text_width.h"

#include "os/mutex.h"

#include <locale.h>
#include <wchar.h>

static locale_t utf8_locale;

static void load_locale(void) { utf8_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0); }

int nock_character_width(uint32_t code_point) {
    static nock_once once = NOCK_ONCE_INIT;
    nock_run_once(&once, load_locale);
    locale_t before = uselocale(utf8_locale);
    int width = wcwidth((wchar_t)code_point);
    uselocale(before);
    return width < 0 ? 1 : width;
}
