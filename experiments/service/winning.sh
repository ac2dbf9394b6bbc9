#!/bin/sh
# Usage: winning.sh SEALS DELAY
# Starts the service, queues SEALS PoReps, and DELAY seconds later times a WinningPoSt over HTTP.
# It fails unless the seals outlast the WinningPoSt, and the first of them then gets its proof.
set -eu

: >serve.log
proofhouse serve --listen 127.0.0.1:0 --keys parameters --preload all --drain-timeout 0s 2>serve.log &
server=$!
trap 'kill $server; wait' EXIT
until url=$(grep -o 'http://127.0.0.1:[0-9]*' serve.log); do
    kill -0 $server
    sleep 0.05
done

call() {
    curl --silent --show-error --fail --noproxy '*' "$@"
}

first=
for _ in $(seq "$1"); do
    id=$(call --data-binary @2KiB.json "$url/v1/circuits/filecoin/jobs" | cut -d '"' -f 4)
    first=${first:-$id}
done
sleep "$2"
call --data-binary @winning-32GiB.json --output winning.json \
    --write-out 'WinningPoSt: %{time_total} s\n' "$url/v1/circuits/filecoin/jobs?wait=1"
grep -q '"state": *"done"' winning.json
if [ -n "$first" ]; then
    call "$url/v1/jobs/$id" | grep -Eq '"state": *"(queued|running)"'
    call "$url/v1/jobs/$first?wait=1" | grep -q '"state": *"done"'
fi
