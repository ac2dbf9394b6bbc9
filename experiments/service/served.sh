#!/bin/sh
# Usage: served.sh CIRCUIT COUNT [BATCH_SIZE]
# Starts the service with a job store on disk, keeps it busy with COUNT jobs, and prints their rate.
# PROOFHOUSE may name the program, for a build other than the one on PATH.
set -eu

rm -rf state
"${PROOFHOUSE:-proofhouse}" serve --listen 127.0.0.1:18716 --keys "$1" --preload key \
    --state state --batch-size "${3:-1}" &
server=$!
trap 'kill $server; wait' EXIT
until assay load http://127.0.0.1:18716/healthz --preloaded 1 >/dev/null; do
    kill -0 $server
    sleep 0.05
done
assay load 'http://127.0.0.1:18716/v1/circuits/key/jobs?wait=1' --preloaded "$2" --concurrency 4 \
    --body "$1/witness.wtns" --expect '"state": *"done"' |
    sed -n 's/.*Useful replies a second: \([0-9.]*\).*/proofs a second: \1/p'
