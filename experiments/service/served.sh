#!/bin/sh
# Usage: served.sh CIRCUIT COUNT [BATCH_SIZE]
# Starts the service with a job store on disk, keeps it busy with COUNT jobs, and prints their rate.
# PROOFHOUSE may name the program, for a build other than the one on PATH, and BACKEND a back end.
# With WARM set, it first proves twice, and waits until the service has stopped using the processor.
set -eu

rm -rf state
"${PROOFHOUSE:-proofhouse}" serve --listen 127.0.0.1:18716 --keys "$1" --preload key \
    --state state --batch-size "${3:-1}" --backend "${BACKEND:-auto}" &
server=$!
trap 'kill $server; wait' EXIT
until assay load http://127.0.0.1:18716/healthz --preloaded 1 >/dev/null; do
    kill -0 $server
    sleep 0.05
done
jobs='http://127.0.0.1:18716/v1/circuits/key/jobs?wait=1'
if [ -n "${WARM:-}" ]; then
    assay load "$jobs" --preloaded 2 --body "$1/witness.wtns" >/dev/null
    ticks=
    while before=$ticks && ticks=$(cut -d ' ' -f 14 "/proc/$server/stat") && [ "$ticks" != "$before" ]; do
        sleep 0.2
    done
fi
assay load "$jobs" --preloaded "$2" --concurrency 4 \
    --body "$1/witness.wtns" --expect '"state": *"done"' |
    sed -n 's/.*Useful replies a second: \([0-9.]*\).*/proofs a second: \1/p'
