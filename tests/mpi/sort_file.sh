#!/usr/bin/env bash
# sort_file.sh COMMAND...: checks the example that sorts a file, against sort(1).
set -euo pipefail
command=("$@")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

numbers() { od -An -v -w8 -tx8 "$1"; }
# refuses MESSAGE IN OUT
refuses() {
  if "${command[@]}" "${@:2}" 2>errors; then exit 1; fi
  grep "$1" errors
}

seq 300000 >keys
truncate -s $((200003 * 8)) keys
"${command[@]}" keys "sorted keys"
cmp <(numbers keys | LC_ALL=C sort) <(numbers "sorted keys")

head -c 8 keys >one
refuses "rank 0: sorted keys: .*exists" one "sorted keys"
[[ $(stat -c %s "sorted keys") == $((200003 * 8)) ]]
head -c 11 keys >odd
refuses "rank 0: odd: 11 bytes are not a whole number" odd out
[[ ! -e out ]]
