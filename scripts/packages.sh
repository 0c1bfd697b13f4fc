#!/bin/sh
# Makes sure that the system packages of each group named are there. On Debian and its relatives it
# installs the missing ones; elsewhere it names them and fails.
set -eu

missing=

# need DEBIAN_PACKAGE PROBE...
need() {
    package=$1
    shift
    "$@" >/dev/null 2>&1 || missing="$missing $package"
}
program() { need "$1" command -v "${2:-$1}"; }
library() { need "$1" pkg-config --exists "$2"; }

has_c_compiler() { echo '#include <stdio.h>' | "${CC:-cc}" -E -; }
has_sanitizers() { echo 'int main(void){}' | clang -fsanitize=address -xc - -o /dev/null; }
has_cross_libc() { echo '#include <stdio.h>' | aarch64-linux-gnu-gcc -E -; }
has_python_headers() {
    test -f "$(python3 -c 'import sysconfig; print(sysconfig.get_path("include"))')/Python.h"
}

for group in "$@"; do
    case $group in
    build)
        need build-essential has_c_compiler
        program cmake
        program ninja-build ninja
        program pkg-config
        library liblz4-dev liblz4
        library libzstd-dev libzstd
        library libsnappy-dev snappy
        library zlib1g-dev zlib
        library libbrotli-dev libbrotlidec
        library libxxhash-dev libxxhash
        library libcmocka-dev cmocka
        library libsqlite3-dev sqlite3
        ;;
    clang)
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
        need libc6-dev-arm64-cross has_cross_libc
        program qemu-user qemu-aarch64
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
    echo "Install these first (the names are Debian's):$missing" >&2
    exit 1
fi
echo "Installing missing system packages:$missing"
sudo=
[ "$(id -u)" = 0 ] || sudo=sudo
$sudo apt-get update -qq
# shellcheck disable=SC2086
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
