#!/bin/sh
# Tests the NEON kernels on any processor, with the aarch64 cross compiler and qemu-user.
set -eu
cd "$(dirname "$0")/../.."
mkdir -p build
aarch64-linux-gnu-gcc -std=c11 -D_GNU_SOURCE -O2 -static -Wall -Wextra -Wshadow -Werror \
    -DNOCK_WITH_CSV=1 -DNOCK_WITH_JSON=1 -DNOCK_WITH_PARQUET=1 \
    -Iinclude -Isrc -Itests src/simd/*.c src/base/names.c tests/simd/neon.c -o build/simd_neon
NOCK_SIMD=neon qemu-aarch64 build/simd_neon
