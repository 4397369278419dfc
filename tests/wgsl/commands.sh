#!/usr/bin/env bash
# commands.sh WEFT: tests `weft check` and `weft run`.
set -uo pipefail
weft=$1
folder=$(mktemp -d) && cd "$folder" || exit
trap 'rm -rf "$folder"' EXIT

status=0
same() { [[ $1 == "$2" ]] || { printf 'Line %s: expected\n%s\nbut found\n%s\n' "${BASH_LINENO[-2]}" "$2" "$1"; status=1; }; }
# fails STATUS MESSAGE WORD...: and changes no file.
fails() {
  local wanted=$1 message=$2 before said
  shift 2
  before=$(ls -A; cksum ./*)
  said=$("$weft" "$@" 2>&1 >/dev/null)
  same "$?" "$wanted"
  [[ $said == *"$message"* ]] || same "$said" "$message"
  same "$(ls -A; cksum ./*)" "$before"
}

cat >'add it.wgsl' <<'WGSL'
struct Step { by: u32, turn: mat2x3f }
override times: u32;
@group(1) @binding(2) var<uniform> step: Step;
@group(0) @binding(0) var<storage> source: array<u32>;
@group(0) @binding(1) var<storage, read_write> target_: array<u32>;
@compute @workgroup_size(1) fn add(@builtin(global_invocation_id) id: vec3u) {
  target_[id.y] = source[id.y] + times + step.by;
}
@compute @workgroup_size(times, 2) fn idle() {}
WGSL
echo 'fn f() { let a: u32 = 1.5; }' >bad.wgsl
printf 'abcdefgh' >in.bin
echo kept >out.bin

same "$("$weft" check 'add it.wgsl')" 'add it.wgsl
entry point add, groups of 1 x 1 x 1
  0.0     storage_read source: array<u32>, 4 n bytes
  0.1     storage_read_write target_: array<u32>, 4 n bytes
  1.2     uniform step: Step, 48 bytes
  override times: u32, with no default
entry point idle, groups of override x 2 x 1
  override times: u32, with no default
struct Step, 48 bytes
       0  by: u32
      16  turn: f32[3][2], with a stride of 16'
fails 1 'bad.wgsl:1:23: error: the initializer is abstract-float, where u32 is needed' check bad.wgsl 'add it.wgsl'
fails 1 'cannot read none.wgsl: No such file' check none.wgsl
fails 1 'cannot read .: Is a directory' check .
fails 1 'longer than the limit' check /dev/zero
fails 2 'FILE is required' check

run=(run 'add it.wgsl' --entry add --set times=2 --bind 0=in.bin --bind 1=zeros:8 --save 1=out.bin)
fails 1 'binding 1.2 (step) needs --bind 1.2=' "${run[@]}" --groups 1
fails 1 'the buffer has 4 bytes, but Step needs at least 48' "${run[@]}" --groups 1 --bind 1.2=zeros:4
run+=(--bind 1.2=zeros:48)
fails 1 'cannot write' "${run[@]}" --groups 1 --save 1.2=nowhere/step.bin
fails 1 "there is no override 'time'" "${run[@]}" --groups 1 --set time=1
fails 2 '--groups: expected a whole number, not -1' "${run[@]}" --groups 1,-1
fails 2 '--groups: expected X[,Y[,Z]]' "${run[@]}" --groups 1,1,1,1
fails 2 '--bind: 0.0 is given twice' "${run[@]}" --groups 1 --bind 0.0=in.bin
fails 2 '--save: 0.5 has no --bind' "${run[@]}" --groups 1 --save 5=x.bin
fails 2 '--save: ./out.bin is given twice' "${run[@]}" --groups 1 --save 0=./out.bin
"$weft" "${run[@]}" --groups 1,2 2>/dev/null
same "$? $(cat out.bin)" '0 cbcdgfgh'
exit "$status"
