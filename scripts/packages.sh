#!/bin/sh
# Makes sure that the system packages of each group named are there. On Debian and its relatives it
# installs the missing ones; elsewhere it names them and fails. Building needs only the group "build".
set -eu

missing=

# need DEBIAN_PACKAGE PROBE...
need() {
    package=$1
    shift
    "$@" >/dev/null 2>&1 || missing="$missing $package"
}
program() { need "$1" command -v "${2:-$1}"; }
library() { need "$1" has_library "$2" "$3"; }

# Not every system gives each library a pkg-config module.
has_library() {
    pkg-config --exists "$1" ||
        echo "#include <$2>" | "${CC:-cc}" -E -I"${HOMEBREW_PREFIX:-/usr/local}/include" -
}

has_c_compiler() { echo '#include <stdio.h>' | "${CC:-cc}" -E -; }
has_sanitizers() { echo 'int main(void){}' | clang -fsanitize=address -xc - -o /dev/null; }
has_libc() { echo '#include <stdio.h>' | "$@" -E -; }
has_wasm_runtime() { test -f "$(clang --target=wasm32-wasi -print-libgcc-file-name)"; }
has_python_headers() {
    test -f "$(python3 -c 'import sysconfig; print(sysconfig.get_path("include"))')/Python.h"
}

# Debian's name for each package of the group "build", then Homebrew's, Fedora's, Alpine's and MSYS2's.
names() {
    case $1 in
    build-essential) echo gcc gcc build-base cc ;;
    cmake) echo cmake cmake cmake cmake ;;
    ninja-build) echo ninja ninja-build samurai ninja ;;
    pkg-config) echo pkgconf pkgconf-pkg-config pkgconf pkgconf ;;
    liblz4-dev) echo lz4 lz4-devel lz4-dev lz4 ;;
    libzstd-dev) echo zstd libzstd-devel zstd-dev zstd ;;
    libsnappy-dev) echo snappy snappy-devel snappy-dev snappy ;;
    zlib1g-dev) echo zlib zlib-devel zlib-dev zlib ;;
    libbrotli-dev) echo brotli brotli-devel brotli-dev brotli ;;
    libxxhash-dev) echo xxhash xxhash-devel xxhash-dev xxhash ;;
    libcmocka-dev) echo cmocka libcmocka-devel cmocka-dev cmocka ;;
    libsqlite3-dev) echo sqlite sqlite-devel sqlite-dev sqlite3 ;;
    esac
}

advise() {
    prefix='' translated='' others=''
    if [ -n "${MINGW_PACKAGE_PREFIX:-}" ] && command -v pacman >/dev/null; then
        command='pacman -S' column=4 prefix=$MINGW_PACKAGE_PREFIX-
    elif command -v dnf >/dev/null; then
        command='sudo dnf install' column=2
    elif command -v apk >/dev/null; then
        command='apk add' column=3
    elif command -v brew >/dev/null; then
        command='brew install' column=1
    else
        column=0
    fi
    for package in $missing; do
        # shellcheck disable=SC2046
        set -- "$package" $(names "$package")
        if [ $column = 0 ] || [ $# = 1 ]; then
            others="$others $package"
        else
            shift $column
            translated="$translated $prefix$1"
        fi
    done
    [ -z "$translated" ] || echo "Install what is missing first: $command$translated"
    [ -z "$others" ] || echo "Install these first (the names are Debian's):$others"
}

for group in "$@"; do
    case $group in
    build)
        need build-essential has_c_compiler
        program cmake
        program ninja-build ninja
        program pkg-config
        library liblz4-dev liblz4 lz4frame.h
        library libzstd-dev libzstd zstd.h
        library libsnappy-dev snappy snappy-c.h
        library zlib1g-dev zlib zlib.h
        library libbrotli-dev libbrotlidec brotli/decode.h
        library libxxhash-dev libxxhash xxhash.h
        library libcmocka-dev cmocka cmocka.h
        library libsqlite3-dev sqlite3 sqlite3.h
        ;;
    clang)
        program lld ld.lld
        program clang
        need libclang-rt-dev has_sanitizers
        ;;
    lint)
        program clang-format
        program clang-tidy
        program git
        ;;
    python)
        need python3-venv python3 -c 'import ensurepip'
        need python3-dev has_python_headers
        need tzdata test -d /usr/share/zoneinfo
        ;;
    install)
        program g++
        program git
        program file
        program dpkg-dev dpkg-shlibdeps
        ;;
    aarch64)
        program gcc-aarch64-linux-gnu aarch64-linux-gnu-gcc
        need libc6-dev-arm64-cross has_libc aarch64-linux-gnu-gcc
        program qemu-user qemu-aarch64
        ;;
    ports)
        program musl-tools musl-gcc
        program gcc-i686-linux-gnu i686-linux-gnu-gcc
        need libc6-dev-i386-cross has_libc i686-linux-gnu-gcc
        program gcc-mingw-w64-x86-64-posix x86_64-w64-mingw32-gcc-posix
        program wine
        need wine64 test -x /usr/lib/wine/wine64
        program lld ld.lld
        program llvm llvm-ar
        need wasi-libc test -d /usr/include/wasm32-wasi
        need libclang-rt-dev-wasm32 has_wasm_runtime
        program bzip2
        program xz-utils xz
        ;;
    docs) program doxygen ;;
    node) program npm ;;
    go) program golang-go go ;;
    released) need libjansson-dev pkg-config --exists jansson ;; # to build 0.1.0
    java) program default-jre-headless java ;;
    *) echo "$0: there is no group '$group'" >&2 && exit 2 ;;
    esac
done
[ -n "$missing" ] || exit 0

if ! command -v apt-get >/dev/null; then
    advise >&2
    exit 1
fi
echo "Installing missing system packages:$missing"
sudo=
[ "$(id -u)" = 0 ] || sudo=sudo
$sudo apt-get update -qq
# shellcheck disable=SC2086
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
