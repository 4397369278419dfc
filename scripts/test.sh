#!/usr/bin/env bash
# scripts/test.sh [CTEST ARGS]: installs the packages that are missing, builds, and runs every test.
set -euo pipefail
source "$(dirname "$0")/common.sh"

install_packages build test
build test
cd "$root"
exec ctest --preset test --parallel "$(nproc)" "$@"
