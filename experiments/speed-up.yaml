# Whole proofs, which must be quicker than in the build whose bin folder PROOFHOUSE_BASELINE names.
version: 1
name: '{circuit}, {backend}'
baseline: >-
  earlier/proofhouse prove {circuit}/key.zkey {circuit}/witness.wtns proof.json public.json
  --backend {backend}
candidate: >-
  proofhouse prove {circuit}/key.zkey {circuit}/witness.wtns proof.json public.json
  --backend {backend}
command-name: [earlier, this build]
margin: 5%
allow-growth: 64M

# Proofs are random, so each is verified instead of compared.
prepare: rm -f proof.json public.json
check: earlier/proofhouse verify {circuit}/vk.json public.json proof.json

cases:
  - {parameters: {circuit: [semaphore-10], backend: [auto, avx2]}, runs: 100}
  - {parameters: {circuit: [sha256, authV2], backend: [auto, avx2]}, runs: 50}
  - {parameters: {circuit: [dense-20], backend: [auto, avx2]}, runs: 12}
