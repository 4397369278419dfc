#!/usr/bin/env bash
# run_checked.sh PROGRAM [ARGS]: runs a test with empty caches of its own, under the Khronos validation layer.
# It fails if the program does, if the layer says anything, or if spirv-val refuses a module that Weft made.
set -uo pipefail

scratch=$(mktemp -d) || exit
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/modules"
export XDG_CACHE_HOME=$scratch/cache WEFT_CACHE_DIR=$scratch/cache/weft WEFT_DUMP=$scratch/modules

# Each Vulkan instance, in any process, opens the log anew. That would empty a file, so the log is a pipe.
mkfifo "$scratch/log"
cat "$scratch/log" >"$scratch/messages" &
exec 3>"$scratch/log"
cat >"$scratch/vk_layer_settings.txt" <<SETTINGS
khronos_validation.enables = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT
khronos_validation.report_flags = error,warn,perf
khronos_validation.debug_action = VK_DBG_LAYER_ACTION_LOG_MSG
khronos_validation.log_filename = $scratch/log
SETTINGS
export VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation VK_LAYER_SETTINGS_PATH=$scratch/vk_layer_settings.txt

"$@" 3>&-
status=$?
exec 3>&-
wait

if [[ -s $scratch/messages ]]; then
  echo "The validation layer said:"
  head -n 60 "$scratch/messages"
  status=1
fi
shopt -s nullglob
for module in "$scratch"/modules/*.spv; do
  spirv-val --target-env vulkan1.2 "$module" && continue
  echo "spirv-val refused ${module##*/}"
  status=1
done
exit "$status"
