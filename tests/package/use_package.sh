#!/usr/bin/env bash
# use_package.sh BUILD COMPILER...: installs a build, then builds and runs a user's project with each compiler.
set -euxo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -r "$(dirname "$0")" "$scratch/user"
cmake --install "$1" --prefix "$scratch/first" >/dev/null
cd "$scratch"
# Nothing may depend on where it was installed.
mv first prefix

for compiler in "${@:2}"; do
  rm -rf build
  # Clang would take the system's standard library, which may be older than the one that Weft was built with.
  toolchain=
  [[ $compiler != clang* ]] || toolchain=--gcc-install-dir=$(dirname "$("$2" -print-libgcc-file-name)")
  cmake -S user -B build -G Ninja -DCMAKE_CXX_COMPILER="$compiler" -DCMAKE_PREFIX_PATH="$scratch/prefix" \
    -DCMAKE_CXX_FLAGS="$toolchain" -DCMAKE_CXX_SCAN_FOR_MODULES=OFF
  cmake --build build
  build/kernels
  if [[ -e prefix/bin/weft ]]; then
    build/pictures
    prefix/bin/weft devices
  fi
done

PKG_CONFIG_PATH=$(dirname "$(find "$scratch/prefix" -name weft.pc)")
export PKG_CONFIG_PATH
read -ra flags < <(pkg-config --cflags --libs weft)
"$2" -std=c++23 user/kernels.cpp -o kernels "${flags[@]}"
LD_LIBRARY_PATH=$(pkg-config --variable=libdir weft) ./kernels
