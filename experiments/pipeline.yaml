# Pipelining and batching, each on against off, under open-loop load on semaphore-10.
version: 1
baseline: proofhouse serve --listen 127.0.0.1:18716 --keys semaphore-10 --preload key {off}
candidate: proofhouse serve --listen 127.0.0.1:18716 --keys semaphore-10 --preload key {on}
url: http://127.0.0.1:18716/v1/circuits/key/jobs?wait=1
body: semaphore-10/witness.wtns
expect: '"state": *"done"'
arrivals: poisson
admission: 256 jobs, first come first served, then 429
allow-growth: 1G
warmup: 0
runs: 6

cases:
  - name: pipelining, witnesses
    parameters: {off: [--lookahead=0], on: [--lookahead=1]}
    batching: none
    rate: 30
    duration: 3
  - name: pipelining, input JSON
    parameters: {off: [--lookahead=0], on: [--lookahead=1]}
    batching: none
    body: semaphore-10/input.json
    arrivals: constant
    rate: 5
    duration: 3
    runs: 5
  - name: batching, latency
    parameters: {off: [--batch-size=1], on: [--batch-size=2]}
    batching: [none, 2 jobs or 50 ms]
    rate: 30
    duration: 3
  - name: batching, highest rate
    parameters: {off: [--batch-size=1], on: [--batch-size=2]}
    batching: [none, 2 jobs or 50 ms]
    arrivals: constant
    rate: 36
    duration: 2
    latency-target: p90=300ms
    runs: 4
