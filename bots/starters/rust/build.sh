#!/bin/sh
# Builds bin/bot for ARENA_TARGET, such as linux-aarch64. Unset, it builds for this machine.
set -eu

host=$(rustc -vV | sed -n 's/^host: //p')
case ${ARENA_TARGET:-} in
"") triple=$host ;;
linux-x86_64) triple=x86_64-unknown-linux-musl ;;
linux-aarch64) triple=aarch64-unknown-linux-musl ;;
macos-x86_64) triple=x86_64-apple-darwin ;;
macos-aarch64 | darwin-arm64) triple=aarch64-apple-darwin ;;
*) echo "error: build.sh knows no Rust target for ARENA_TARGET=$ARENA_TARGET" >&2 && exit 1 ;;
esac
case $host in "${triple%-musl}"*) triple=$host ;; esac

has_library() { [ -d "$(rustc --print target-libdir --target "$1")" ]; }
if ! has_library "$triple"; then
    # A Rust that did not come from rustup may have only the GNU library, which needs a C cross-compiler to link.
    gnu=${triple%-musl}-gnu linker=${triple%%-*}-linux-gnu-gcc
    if [ "$triple" = "${triple%-musl}" ] || ! command -v "$linker" >/dev/null || ! has_library "$gnu"; then
        echo "error: Rust's library for $triple is missing. Run: rustup target add $triple" >&2 && exit 1
    fi
    triple=$gnu RUSTFLAGS="${RUSTFLAGS:-} -C linker=$linker"
fi
# On Linux the program is static, so it needs nothing from the machine it runs on.
case $triple in
*-linux-musl) export RUSTFLAGS="${RUSTFLAGS:-} -C linker=rust-lld" ;;
*-linux-gnu) export RUSTFLAGS="${RUSTFLAGS:-} -C target-feature=+crt-static" ;;
esac

cargo build --release --target "$triple"
mkdir -p bin
rm -f bin/bot
cp "${CARGO_TARGET_DIR:-target}/$triple/release/bot" bin/bot
