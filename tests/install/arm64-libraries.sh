#!/bin/sh
# Unpacks Debian's arm64 builds of nock's dependencies into a folder. It keeps package lists of its
# own there, so the system's stay as they are.
set -eu

mkdir -p "$1/lists/partial"
cd "$1"
arm64_apt() {
    apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Dir::Cache="$PWD" \
        -o Dir::State::Lists="$PWD/lists" -o Dir::State::status=/dev/null "$@"
}
arm64_apt update
arm64_apt download liblz4-dev libxxhash-dev libzstd-dev
for package in ./*.deb; do dpkg-deb -x "$package" .; done
