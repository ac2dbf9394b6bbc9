# Whole proofs, against snarkjs. `make bench` prepares the files and runs this among them.
version: 1
name: '{circuit}'
baseline: snarkjs groth16 prove {circuit}/key.zkey {circuit}/witness.wtns proof.json public.json
candidate: proofhouse prove {circuit}/key.zkey {circuit}/witness.wtns proof.json public.json
command-name: [snarkjs, proofhouse]
prepare: rm -f proof.json public.json
check: proofhouse verify {circuit}/vk.json public.json proof.json
parameters: {circuit: [semaphore-10, authV2, sha256]}
runs: 4
warmup: 0
