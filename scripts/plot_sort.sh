#!/usr/bin/env bash
# scripts/plot_sort.sh FILE...: draws the sorts in weft-bench's JSON, as keys a second against size, and prints the SVG.
# It needs jq and gnuplot.
set -euo pipefail

files=("$@")
block() {
  echo "\$$1 << END"
  jq --raw-output --slurp --arg name "$1" \
    'add | map(select(.name == $name)) | sort_by(.n)[] | [.n, .n / .us / 1000, .n / .peer_us / 1000] | @tsv' "${files[@]}"
  echo END
}

gnuplot <<SCRIPT
$(block sort_u32)
$(block sort_pairs_u32)
$(block sort_u64)
set terminal svg size 720,400 background 'white'
set key top left
set grid
set logscale x 2
set format x '2^{%L}'
set xlabel 'keys'
set ylabel 'billions of keys a second'
set yrange [0:]
set style data linespoints
plot \$sort_u32 using 1:2 title 'u32, Weft' lc 1 pt 7, '' using 1:3 title 'u32, CUB' lc 1 pt 6 dt 2, \\
  \$sort_pairs_u32 using 1:2 title 'u32 pairs, Weft' lc 2 pt 7, '' using 1:3 title 'u32 pairs, CUB' lc 2 pt 6 dt 2, \\
  \$sort_u64 using 1:2 title 'u64, Weft' lc 4 pt 7, '' using 1:3 title 'u64, CUB' lc 4 pt 6 dt 2
SCRIPT
