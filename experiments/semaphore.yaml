# Semaphore's own generateProof, on snarkjs and on our Node package. Each verifies its last proof.
version: 1
name: generateProof, depth 10
baseline: node on-snarkjs/signal.mjs semaphore-10 10
candidate: node on-proofhouse/signal.mjs semaphore-10 10
command-name: [snarkjs, proofhouse]
extract: {rate: 'proofs a second: ([\d.]+)'}
metric: rate
higher-is-better: rate
check: proofhouse verify semaphore-10/vk.json public.json proof.json
warmup: 0
runs: 6
