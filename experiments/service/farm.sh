#!/bin/sh
# Usage: farm.sh CIRCUIT WORKERS
# Runs a broker, workers of one thread each, and a front, until they are all sent SIGTERM.
set -eu

broker=nats://127.0.0.1:14222
rm -rf broker
nats-server --addr 127.0.0.1 --port 14222 --jetstream --store_dir broker 2>broker.log &
until grep -qs 'Server is ready' broker.log; do
    kill -0 $!
    sleep 0.02
done
for _ in $(seq "$2"); do
    proofhouse worker --nats $broker --keys "$1" --preload key --threads 1 &
done
exec proofhouse serve --nats $broker --keys "$1" --listen 127.0.0.1:18716
