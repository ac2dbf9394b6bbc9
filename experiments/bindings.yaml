# What each binding adds to a proof whose key is open, against the same loop in C.
# Short runs keep the two arms close in time, since the machine drifts by more than the difference.
version: 1
baseline: resident semaphore-10/key.zkey semaphore-10/witness.wtns 8 auto 0 8
candidate: '{program} semaphore-10/key.zkey semaphore-10/witness.wtns 8'
command-name: [C, binding]
extract: {rate: 'proofs a second: ([\d.]+)'}
metric: rate
higher-is-better: rate
claim: no-regression
tolerance: 3%
allow-slowdown: 1h   # Wall time and memory include the language's runtime, which is not compared.
allow-growth: 1G
warmup: 0
runs: 130

cases:
  - {name: Node, parameters: {program: [node bindings/rate.mjs]}, runs: 300}
  - {name: Python, parameters: {program: [bindings/bin/python bindings/rate.py]}}
  - {name: Go, parameters: {program: [bindings/go]}}
  - {name: Rust, parameters: {program: [bindings/release/examples/rate]}, runs: 220}
