# Whole proofs, against the earlier build whose bin folder PROOFHOUSE_BASELINE names.
version: 1
name: '{circuit}'
baseline: earlier/proofhouse prove {circuit}/key.zkey {circuit}/witness.wtns proof.json public.json
candidate: proofhouse prove {circuit}/key.zkey {circuit}/witness.wtns proof.json public.json
command-name: [earlier, this build]
claim: no-regression
tolerance: 3%

# Proofs are random, so each is verified instead of compared.
prepare: rm -f proof.json public.json
check: earlier/proofhouse verify {circuit}/vk.json public.json proof.json

cases:
  - {parameters: {circuit: [semaphore-10]}, runs: 300}
  - {parameters: {circuit: [authV2]}, runs: 100}
