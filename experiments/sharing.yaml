# What two threads lose by sharing a proof: two proofs side by side on a thread each, against the same
# two in turn on both threads.
version: 1
name: two proofs of dense 2^20
baseline: >-
  sh -c 'proofhouse prove dense-20/key.zkey dense-20/witness.wtns proof.json public.json --threads 1 &
  proofhouse prove dense-20/key.zkey dense-20/witness.wtns proof-2.json public-2.json --threads 1 && wait $!'
candidate: >-
  sh -c 'proofhouse prove dense-20/key.zkey dense-20/witness.wtns proof.json public.json --threads 2 &&
  proofhouse prove dense-20/key.zkey dense-20/witness.wtns proof-2.json public-2.json --threads 2'
claim: no-regression
tolerance: 8.7%   # A throughput of 92%.
warmup: 0
runs: 10
