#!/bin/sh
# Runs the benchmark; --help lists the options. Peers and data are kept in NOCK_BENCH_CACHE.
set -eu
bench=$(cd "$(dirname "$0")" && pwd)
NOCK_BENCH_CACHE=$(realpath -m "${NOCK_BENCH_CACHE:-$bench/../build/bench}")
export NOCK_BENCH_CACHE
make -s -C "$bench" python
exec "$NOCK_BENCH_CACHE/venv/bin/python" "$bench/main.py" "$@"
