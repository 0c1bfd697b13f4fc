/* Compares the NEON tier with the portable one; neon.sh builds and runs this. */
#include "trials.h"

#include <stdio.h>

static int report(const char *inputs, int wrong) {
    printf("neon, %s: %d disagreements\n", inputs, wrong);
    return wrong;
}

int main(void) {
    const nock_kernels *neon = nock_simd(), *portable = nock_simd_available(0);
    if (strcmp(neon->name, "neon")) {
        printf("the tier is %s, not neon\n", neon->name);
        return 1;
    }
    int wrong = report("byte pairs", try_byte_pairs(neon, portable));
    wrong += report("short sequences", try_short_sequences(neon, portable));
    wrong += report("long text", try_long_text(neon, portable));
    wrong += report("views", try_views(neon, portable));
    wrong += report("json", try_json(neon, portable));
    wrong += report("long marks", try_long_marks(neon, portable));
    wrong += report("integers", try_integers(neon, portable));
    wrong += report("copies", try_copies(neon, portable));
    wrong += report("packed", try_packed(neon, portable));
    wrong += report("sized strings", try_sized_strings(neon, portable));
    wrong += report("words", try_words(neon, portable));
    wrong += report("conversions", try_conversions(neon, portable));
    wrong += report("decimals", try_decimals(neon, portable));
    wrong += report("fields", try_fields(neon, portable));
    wrong += report("doubled quotes", try_doubled_quotes(neon, portable));
    wrong += report("plain numbers", try_plain_numbers(neon, portable));
    wrong += report("hashes", try_hashes(neon, portable));
    return wrong != 0;
}
