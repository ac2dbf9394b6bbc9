# MSM and NTT in process, against gnark-crypto. Each program prints the median of its repeats.
version: 1
name: '{kernel} {curve} 2^{bits}'
baseline: gnark-kernels {curve} {kernel} {bits} 2 {repeats}
candidate: kernels {curve} {kernel} {bits} 2 {repeats}
command-name: [gnark-crypto, proofhouse]
extract: {kernel-seconds: '^([\d.]+)$'}
metric: kernel-seconds
warmup: 0
allow-slowdown: 1h   # Wall time is mostly the making of inputs, which is not compared.

cases:
  - {parameters: {kernel: [g1, g2], curve: [bn128, bls12381], bits: [16], repeats: [1]}, runs: 10}
  - {parameters: {kernel: [g1, g2], curve: [bn128, bls12381], bits: [20], repeats: [1]}, runs: 3}
  - {parameters: {kernel: [ntt], curve: [bn128, bls12381], bits: [16, 20], repeats: [5]}, runs: 10}
