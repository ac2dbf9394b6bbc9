# Where the vector back end gains on the scalar one, phase by phase.
version: 1
name: '{circuit}'
baseline: proofhouse prove --backend adx {circuit}/key.zkey {circuit}/witness.wtns proof.json public.json
candidate: proofhouse prove --backend avx2 {circuit}/key.zkey {circuit}/witness.wtns proof.json public.json
command-name: [adx, avx2]
removed: one field product at a time
replaced-by: four at a time, and converting points to the lanes' form
security: BN254, and the same key
phase: quotient
profile: true
prepare: rm -f proof.json public.json
check: proofhouse verify {circuit}/vk.json public.json proof.json
parameters: {circuit: [dense-16]}
runs: 10
