#!/bin/sh
# Runs clang-tidy on the C files named, or on every one whose headers are installed. Run it from the
# top of the checkout.
set -eu

# shellcheck disable=SC2046
[ $# -gt 0 ] || set -- $(git ls-files '*.c' ':!bench/drivers/nanoarrow.c')
python_headers=$(python3 -c 'import sysconfig; print(sysconfig.get_path("include"))')

# shellcheck disable=SC2046
printf '%s\n' "$@" | xargs -P "$(nproc)" -I FILE clang-tidy --quiet FILE -- \
    -std=c11 -fno-caret-diagnostics -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 \
    -DNOCK_COMMAND_FOLDER='""' -DNOCK_COMMAND_SOURCES='""' -DEXAMPLES='""' -DHAVE_SQLITE=1 -DXXH_INLINE_ALL \
    $(sed -n "s/^nock_add_part(\([A-Z0-9]*\).*/-DNOCK_WITH_\1=1/p" cmake/codecs.cmake) \
    -Iinclude -Isrc -Itests -isystem "$python_headers"
