#!/usr/bin/env bash
# What the package scripts share. Set TICKWIRE_LIBRARY to the Cargo.toml of a game's own library, to package that.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
builds=$root/target/bindings
stock=$root/integrations/c/library/Cargo.toml
library=${TICKWIRE_LIBRARY:-$stock}
# shellcheck disable=SC2034 # The scripts that source this one use it.
version=$(sed -n 's/^version = "\(.*\)"/\1/p' "$root/integrations/c/Cargo.toml")

# The shared library's files, the static one's, what names the shared one to a linker, and .NET's word for the system.
# shellcheck disable=SC2034
case $(uname -s) in
Darwin) shared=(libtickwire.dylib) static=libtickwire.a naming=(-Clink-arg="-Wl,-install_name,@rpath/libtickwire.dylib") system=osx ;;
Linux) shared=(libtickwire.so) static=libtickwire.a naming=(-Clink-arg="-Wl,-soname,libtickwire.so") system=linux ;;
*) shared=(tickwire.dll tickwire.dll.lib) static=tickwire.lib naming=() system=win ;;
esac

# shellcheck disable=SC2034
case $(uname -m) in
arm64 | aarch64) platform=$system-arm64 ;;
*) platform=$system-x64 ;;
esac

# generate LANGUAGE FOLDER [MODULE]
generate() {
    cargo run --quiet --manifest-path "$stock" --target-dir "$builds" --package tickwire-bindgen --features program -- "$@"
}

# Leaves the libraries in $builds/release.
build_native() {
    cargo rustc --quiet --release --lib --manifest-path "$library" --target-dir "$builds" -- ${naming[@]+"${naming[@]}"}
}

# build_web FOLDER: puts the JavaScript library there.
build_web() {
    # A level that is nested as deeply as is allowed needs more than the usual megabyte of stack.
    "$root/.ci/cargo-for" wasm32-unknown-unknown rustc --quiet --release --lib --crate-type cdylib \
        --manifest-path "$library" -- -Clink-arg=-zstack-size=4194304
    generate js "$1" "$root/target/cross/wasm32-unknown-unknown/release/tickwire.wasm"
    cp "$root"/integrations/js/src/*.js "$1"
}

# begin_package NAME: makes an empty target/packages/NAME with the licences in it, and sets $package to that.
begin_package() {
    package=$root/target/packages/$1
    rm -rf "$package"
    mkdir -p "$package"
    cp "$root"/LICENSE-* "$package"
}
