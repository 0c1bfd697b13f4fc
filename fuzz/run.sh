#!/bin/bash
# fuzz/run.sh [SECONDS [TARGET...]] runs the targets side by side under ASan and UBSan, from files
# that it generates. SEED picks another sequence. What they find is left in build/fuzz/work.
# PRESET=asan reuses that build of the library, whose coverage then does not guide the search.
set -eu
cd "$(dirname "$0")/.."
seconds=${1:-1800} preset=${PRESET:-fuzz}
[ $# -eq 0 ] || shift
[ $# -gt 0 ] || set -- csv json read decoder recover type_text value_text extension condition parquet

scripts/packages.sh build clang
cmake --preset "$preset" >/dev/null
ninja --quiet -C "build/$preset" fuzz_seeds fuzz_parquet_seeds "${@/#/fuzz_}"
mkdir -p "build/$preset"/work/{csv,json,ipc,type_text,value_text,extension,condition,parquet}
cd "build/$preset/work"
../fuzz/fuzz_seeds
../fuzz/fuzz_parquet_seeds

declare -A runs
for target; do
    mkdir -p "$target.found"
    [ -d "$target" ] && seeds=$target || seeds=ipc
    "../fuzz/fuzz_$target" -seed="${SEED:-1}" -max_total_time="$seconds" -max_len=8192 -timeout=30 \
        -malloc_limit_mb=512 -artifact_prefix="$target." "$target.found" "$seeds" >"$target.log" 2>&1 &
    runs[$target]=$!
done

status=0
for target; do
    if wait "${runs[$target]}"; then
        echo "$target: $(tail -n 1 "$target.log")"
    else
        tail -n 60 "$target.log"
        status=1
    fi
done
exit $status
