# From input JSON to a proof, against snarkrs. The warm-up run fills the caches.
version: 1
name: '{circuit}'
baseline: snarkrs groth16 fullprove {circuit}/input.json {circuit}/circuit.wasm {circuit}/key.zkey proof.json public.json
candidate: proofhouse groth16 fullprove {circuit}/input.json {circuit}/circuit.wasm {circuit}/key.zkey proof.json public.json
command-name: [snarkrs, proofhouse]
check: proofhouse verify {circuit}/vk.json public.json proof.json && rm proof.json
ignore-output: true
parameters: {circuit: [semaphore-10, authV2, sha256]}
warmup: 1
runs: 8
