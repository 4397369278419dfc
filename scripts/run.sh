#!/usr/bin/env bash
# scripts/run.sh [ARGS]: installs the packages that are missing, builds, and runs `weft ARGS`, or else the demo.
set -euo pipefail
source "$(dirname "$0")/common.sh"

# Standard output and input belong to the command.
{
  install_packages build
  build default
} >&2 </dev/null
exec "$root/build/bin/weft" "${@:-demo}"
