# A witness from input JSON, against circom's C++ generator. Each program loads its circuit once, and
# then times many witnesses on one thread.
version: 1
name: '{circuit}'
baseline: cpp-{circuit} cpp/{circuit}_cpp/{circuit}.dat {circuit}/input.json {count}
candidate: witnesses {circuit}/circuit.wasm {circuit}/input.json {count}
command-name: [circom's C++, proofhouse]
extract: {witness-ms: 'witness: ([\d.]+) ms'}
metric: witness-ms
ignore-output: true   # `make test-peers` compares our witnesses with snarkjs's.
allow-slowdown: 1h    # Wall time and memory include recording the tape.
allow-growth: 64M
warmup: 0
runs: 8

cases:
  - {parameters: {circuit: [semaphore-10], count: [100]}}
  - {parameters: {circuit: [authV2, sha256, rsa], count: [15]}}
