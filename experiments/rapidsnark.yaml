# Whole proofs, against rapidsnark. `make bench` prepares the files and runs this among them.
version: 1
name: '{circuit}, {backend}'
baseline: rapidsnark {circuit}/key.zkey {circuit}/witness.wtns proof.json public.json
candidate: proofhouse prove {circuit}/key.zkey {circuit}/witness.wtns proof.json public.json --backend {backend}
command-name: [rapidsnark, proofhouse]

# Proofs are random, so each is verified instead of compared.
prepare: rm -f proof.json public.json
check: proofhouse verify {circuit}/vk.json public.json proof.json

cases:
  - {parameters: {circuit: [semaphore-10, authV2, sha256, dense-16], backend: [auto, avx2]}, runs: 10}
  - {parameters: {circuit: [dense-20], backend: [auto, avx2]}, runs: 3, warmup: 0}
  - {parameters: {circuit: [dense-22], backend: [auto]}, runs: 1, warmup: 0}
