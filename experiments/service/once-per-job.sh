#!/bin/sh
# Usage: once-per-job.sh CIRCUIT COUNT
# Runs rapidsnark COUNT times, and prints the rate. Two at once fill the gaps in each other's work.
set -eu

start=$(date +%s.%N)
seq "$2" | xargs -P 2 -I % rapidsnark "$1/key.zkey" "$1/witness.wtns" proof-%.json public-%.json
echo "$2 $start $(date +%s.%N)" | awk '{ print "proofs a second:", $1 / ($3 - $2) }'
