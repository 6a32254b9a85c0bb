#!/usr/bin/env bash
# Compares modelled times with the H100's, scenario by scenario.
# usage: bench/timing-model.sh [--measure] [PROGRAM.cu...]
#   --measure  first times the programs on this machine's GPU, and replaces their .h100.tsv files
#   CUDALAB    the program to run (default ./cudalab); DEVICE, its profile (default h100)
set -euo pipefail
cd "$(dirname "$0")/.."

measure=false
if [[ ${1:-} == --measure ]]; then
    measure=true
    shift
fi
(($#)) || set -- tests/corpus/timing/*.cu tests/e2e/timing/*.cu bench/timing/*.cu
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

for program in "$@"; do
    measured=${program%.cu}.h100.tsv
    if $measure; then
        nvcc -O2 -arch=native "$program" -o "$scratch/program" -lcublas -lcufft -lcurand
        REPS=31 "$scratch/program" >"$scratch/measured"
        cp "$scratch/measured" "$measured"
    fi
    # Some scenarios race on purpose, so the verdict is of no interest.
    "${CUDALAB:-./cudalab}" run "$program" --backend emulator --device "${DEVICE:-h100}" \
        >"$scratch/modelled" 2>"$scratch/report" || [[ -s $scratch/modelled ]] || { cat "$scratch/report" && exit 1; }
    printf '\n%-40s %10s %10s %6s\n' "$program" measured modelled error
    awk 'NR == FNR { modelled[$1] = $2; next }
         { printf "%-40s %10.1f %10.1f %+5.0f%%\n", $1, $2, modelled[$1], 100 * (modelled[$1] - $2) / $2 }' \
        "$scratch/modelled" "$measured" | tee "$scratch/rows"
    awk '{ print ($4 + 0 < 0 ? -$4 : $4 + 0) }' "$scratch/rows" | sort -n |
        awk '{ errors[NR] = $1; close_enough += $1 <= 35 }
             END { printf "median error %d%%; %d of %d within 35%%\n", errors[int(NR / 2) + 1], close_enough, NR }'
done
