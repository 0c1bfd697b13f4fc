#!/bin/sh
# Fails if a folder of src/ includes one that comes after it, or if a front end, an example or a
# public header includes any of them.
set -eu

later="base simd type array stream convert cdata ipc text"
status=0

# forbid "FOLDERS" PATH...
forbid() {
    pattern="^ *# *include *[\"<](\.\./)*(src/)?($(echo "$1" | tr ' ' '|'))/"
    shift
    if git grep -nE "$pattern" -- "$@"; then status=1; fi
}

for folder in src/*/; do
    case " $later " in
    *" $(basename "$folder") "*) ;;
    *) echo "$folder has no place in the order of folders" && status=1 ;;
    esac
done

forbid "$later" include cli python examples
while [ "$later" != "${later#* }" ]; do
    folder=${later%% *} later=${later#* }
    forbid "$later" "src/$folder"
done

[ $status = 0 ] || echo "these break the order of folders in docs/architecture.md" >&2
exit $status
