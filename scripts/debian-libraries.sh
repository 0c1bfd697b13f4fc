#!/bin/sh
# Usage: debian-libraries.sh FOLDER ARCHITECTURE PACKAGE...
# Unpacks Debian's packages for another architecture into a folder, or their upstream sources if the
# architecture is "source". It keeps package lists of its own there, so the system's stay as they are.
set -eu

mkdir -p "$1/lists/partial"
cd "$1"
architecture=$2
shift 2
own_apt() {
    apt-get -qq -o Dir::Cache="$PWD" -o Dir::State::Lists="$PWD/lists" -o Dir::State::status=/dev/null \
        -o Dir::Etc::SourceList="$PWD/sources.list" -o Dir::Etc::SourceParts=/dev/null \
        -o APT::Sandbox::User="$(id -un)" "$@"
}

# The system's own archives, without those of other vendors.
list_archives() {
    apt-get indextargets --no-release-info --format "$1 \$(REPO_URI) \$(RELEASE) \$(COMPONENT)" \
        'Created-By: Packages' | grep -E " $(. /etc/os-release && echo "$VERSION_CODENAME")(-[a-z]+)? " |
        sort -u >sources.list
}

if [ "$architecture" = source ]; then
    list_archives deb-src
    own_apt update
    own_apt source --download-only "$@"
    for package in "$@"; do
        mkdir -p "$package"
        for archive in "$package"_*.orig.tar.*; do
            [ "${archive##*.}" = asc ] || tar xf "$archive" -C "$package" --strip-components=1
        done
    done
else
    list_archives deb
    own_apt -o APT::Architecture="$architecture" -o APT::Architectures="$architecture" update
    own_apt -o APT::Architecture="$architecture" -o APT::Architectures="$architecture" download "$@"
    for package in ./*.deb; do dpkg-deb -x "$package" .; done
fi
