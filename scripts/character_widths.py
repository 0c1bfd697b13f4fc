"""Prints src/display/character_widths.inc from the Unicode version that this Python knows."""

import sys
import unicodedata
from itertools import groupby

# These format characters are drawn: the soft hyphen, and the signs that span the digits after them.
DRAWN = {0xAD, *range(0x600, 0x606), 0x6DD, 0x70F, 0x890, 0x891, 0x8E2, 0x110BD, 0x110CD}
# Hangul vowels and final consonants join the letter before them.
JOINED = {*range(0x1160, 0x1200), *range(0xD7B0, 0xD800)}
# The planes of ideographs, where what is yet to be assigned will be wide too.
IDEOGRAPHS = range(0x20000, 0x40000)


def width(code: int) -> int:
    category = unicodedata.category(chr(code))
    if code in JOINED or (category in ("Mn", "Me", "Cf") and code not in DRAWN):
        return 0
    is_wide = category != "Cn" and unicodedata.east_asian_width(chr(code)) in ("W", "F")
    return 2 if is_wide or code in IDEOGRAPHS else 1


def main() -> None:
    runs = [f"RUN(0x{next(run):05X}, {w})," for w, run in groupby(range(sys.maxunicode + 1), width)]
    print(f"/* Made by scripts/character_widths.py from Unicode {unicodedata.unidata_version}.")
    print(
        " * The Unicode Character Database is copyright Unicode, Inc., and used under the Unicode"
    )
    print(" * License v3. Each run gives its first code point and its width. */")
    for start in range(0, len(runs), 5):
        print(*runs[start : start + 5])


if __name__ == "__main__":
    main()
