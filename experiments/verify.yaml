# The whole `verify` command, against the earlier build whose bin folder PROOFHOUSE_BASELINE names.
version: 1
name: '{circuit}'
baseline: earlier/proofhouse verify {circuit}/vk.json {circuit}/public.json {circuit}/proof.json
candidate: proofhouse verify {circuit}/vk.json {circuit}/public.json {circuit}/proof.json
command-name: [earlier, this build]
claim: no-regression
tolerance: 3%
runs: 500

cases:
  - parameters: {circuit: [semaphore-10, authV2, sha256, dense-bn128-16, dense-bls12381-16]}
