#!/usr/bin/env bash
# scripts/bench_table.sh FILE...: prints weft-bench's JSON as the Markdown tables of docs/performance.md, one for each
# device. It needs jq.
set -euo pipefail
jq --raw-output --slurp '
  def fixed($digits): (. * pow(10; $digits) | round | tostring) as $all
    | ("000"[:[$digits + 1 - ($all | length), 0] | max] + $all) | .[:-$digits] + "." + .[-$digits:];
  def figure: if . == null then "" elif . < 10 then fixed(2) elif . < 100 then fixed(1) else round | tostring end;
  def over($us): if . == null then . else . / $us end;
  def size: (.n | log2) as $power
    | (if .n > 1024 and $power == ($power | floor) then "2^\($power)" else "\(.n)" end)
      + (if .offset > 0 then ", from element \(.offset)" else "" end);

  add | group_by(.device)[]
  | "### \(.[0].device)\n",
    "| Row | Items | Weft, µs | Peer | Peer, µs | Ratio | Floor, µs | Of floor |",
    "|---|---:|---:|---|---:|---:|---:|---:|",
    (.[] | .us as $us
      | ["`\(.name)`", size, (.us | figure), .peer // "", ((.peer_us, .floor_us) | (., over($us)) | figure)]
      | "| \(join(" | ")) |"),
    ""
' "$@"
