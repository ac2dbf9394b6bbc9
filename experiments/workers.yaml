# One worker against two, each on one thread. The broker and the front share their two cores.
version: 1
name: a farm, on authV2
command: service/farm.sh authV2 {workers}
workers: [1, 2]
url: http://127.0.0.1:18716/v1/circuits/key/jobs?wait=1
ready: http://127.0.0.1:18716/healthz
body: authV2/witness.wtns
expect: '"state": *"done"'
preloaded: 12
objective: throughput
accepted-output: one Groth16 proof for each job
admission: each worker pulls a job when it has room
batching: none
warmup: 0
runs: 4
