# Whole proofs of the dense circuit against gnark, each with its key in memory. Each prints its rate.
version: 1
name: '{curve} 2^{bits}, {backend}, {copies} MiB for copies'
baseline: gnark-prover {curve} {bits} gnark-{curve}-{bits}.key {count}
candidate: resident dense-{curve}-{bits}/key.zkey dense-{curve}-{bits}/witness.wtns {count} {backend} {copies}
command-name: [gnark, proofhouse]
extract: {rate: 'proofs a second: ([\d.]+)'}
metric: rate
higher-is-better: rate
warmup: 0
allow-slowdown: 1h   # Wall time includes loading, which is not compared.

cases:
  - {parameters: {curve: [bn128, bls12381], bits: [16], count: [1], backend: [auto, avx2], copies: [0, 1024]}, runs: 6}
  - {parameters: {curve: [bn128, bls12381], bits: [20], count: [1], backend: [auto, avx2], copies: [0]}, runs: 3}
