# Time and memory by size, with no limit and under about the least that will do.
version: 1
name: dense 2^{bits}, within {limit}
baseline: proofhouse prove dense-{bits}/key.zkey dense-{bits}/witness.wtns proof.json public.json
candidate: proofhouse prove dense-{bits}/key.zkey dense-{bits}/witness.wtns proof.json public.json --memory-limit {limit}
claim: no-regression
tolerance: 25%
warmup: 0

cases:
  - {parameters: {bits: [12], limit: [16M]}, runs: 10}
  - {parameters: {bits: [14], limit: [26M]}, runs: 10}
  - {parameters: {bits: [16], limit: [34M]}, runs: 6}
  - {parameters: {bits: [18], limit: [44M]}, runs: 4}
  - {parameters: {bits: [20], limit: [112M]}, runs: 3}
  - {parameters: {bits: [22], limit: [410M]}, runs: 3}
  - {parameters: {bits: [24], limit: [1590M]}, runs: 1}
