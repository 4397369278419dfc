#!/usr/bin/env bash
# layers.sh ROOT: fails if a folder includes from one that docs/architecture.md does not let it use.
set -euo pipefail
cd "$1"

status=0
# may_use FOLDER OTHER...: FOLDER includes only from itself, the public headers and the others.
may_use() {
  local folder=$1 allowed
  [[ -d $folder ]] || return 0
  allowed=$(IFS='|' && echo "weft|${*#src/}")
  if grep -rnE '^#include "[^"]+/' "$folder" | grep -vE ":#include \"($allowed)/"; then status=1; fi
}

may_use include
may_use src/ir
may_use src/trace ir
may_use src/wgsl ir
may_use src/runtime ir
may_use src/backend/vulkan ir runtime
may_use src/backend/host ir runtime
may_use src/api ir trace wgsl runtime backend
may_use src/algorithms ir runtime api
may_use src/image ir runtime api algorithms
may_use src/mpi ir runtime api algorithms image
may_use cli
may_use examples

# Third-party headers end in .h or lie in a folder, unlike the standard library's.
if grep -rnE '^#include <[^>]*[./]' include --exclude=vulkan.hpp --exclude-dir=mpi; then status=1; fi
exit "$status"
