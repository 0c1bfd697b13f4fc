#!/bin/sh
# Runs the benchmark; --help lists the options. Peers and data are kept in NOCK_BENCH_CACHE.
set -eu
bench=$(cd "$(dirname "$0")" && pwd)
NOCK_BENCH_CACHE=$(realpath -m "${NOCK_BENCH_CACHE:-$bench/../build/bench}")
export NOCK_BENCH_CACHE
make -s -C "$bench" python
program=main
if [ "${1:-}" = scale ]; then
    program=scale
    shift
    make -s -C "$bench" library
fi
exec "$NOCK_BENCH_CACHE/venv/bin/python" "$bench/$program.py" "$@"
