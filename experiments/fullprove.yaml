# What computing the witness adds to a proof. The tolerances are the targets. A first run has none.
version: 1
name: '{circuit}, {tape}'
baseline: proofhouse prove {circuit}/key.zkey {circuit}/witness.wtns proof.json public.json --backend avx2
candidate: proofhouse groth16 fullprove {circuit}/input.json {circuit}/circuit.wasm {circuit}/key.zkey proof.json public.json {options}
command-name: [prove, fullprove]
check: proofhouse verify {circuit}/vk.json public.json proof.json && rm proof.json
claim: no-regression
allow-growth: 64M
runs: 20

cases:
  - {parameters: {circuit: [semaphore-10], tape: [cached tape], options: [--backend=avx2]}, tolerance: 20%, runs: 200}
  - {parameters: {circuit: [authV2, sha256], tape: [cached tape], options: [--backend=avx2]}, tolerance: 20%, runs: 40}
  - {parameters: {circuit: [semaphore-10, authV2, sha256], tape: [no tape], options: [--backend=avx2 --no-cache]}, tolerance: 60%}
  - parameters: {circuit: [semaphore-10, authV2, sha256], tape: [first run], options: [--backend=avx2]}
    prepare: rm -rf cache/proofhouse/tapes
    tolerance: 200%
    runs: 10
