#!/usr/bin/env bash
# without_vulkan.sh COMMAND: where the Vulkan loader cannot be loaded, the command falls back to the host device, and a
# second process finds its kernels in the cache.
set -euo pipefail
command=$1

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
touch libvulkan.so.1
export LD_LIBRARY_PATH=$scratch WEFT_CACHE_DIR=$scratch/cache
unset WEFT_DEVICE

"$command" devices >devices.txt
grep '^host' devices.txt
if grep '^vulkan' devices.txt; then exit 1; fi
"$command" demo

# Only a kernel that is compiled has its machine code dumped.
mkdir first second
for run in first second; do
  WEFT_DUMP=$run "$command" blur weft-demo.png -o "$run.png" --sigma 1.5
done
[[ $(find first -name '*.o') && ! $(find second -name '*.o') ]]
cmp first.png second.png
