#!/usr/bin/env bash
# Checks that each source survives both stored forms, and that passes give the same through files as
# in memory. Usage: round_trip.sh SOURCE...
set -uo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
passes=(fold propagate normalize remove-dead-assignments parallelize)

check() {
  local flags=(-w)
  [[ $1 == *.f ]] && flags+=(-std=legacy)
  weft opt "$1" -o "$work/a.wir" -- "${flags[@]}" || return
  weft opt "$work/a.wir" -o "$work/b.wir" && cmp "$work/a.wir" "$work/b.wir" || return
  weft print "$work/a.wir" | weft opt - -o "$work/b.wir" && cmp "$work/a.wir" "$work/b.wir" || return
  weft opt "$1" -p "$(IFS=, && echo "${passes[*]}")" -o "$work/b.wir" -- "${flags[@]}" || return
  for pass in "${passes[@]}"; do weft opt "$work/a.wir" -p "$pass" -o "$work/a.wir" || return; done
  cmp "$work/a.wir" "$work/b.wir" || return
  weft print "$work/a.wir" | weft opt - -o "$work/b.wir" && cmp "$work/a.wir" "$work/b.wir"
}

status=0
for source; do
  check "$source" || { echo "failed: $source" && status=1; }
done
exit $status
