# The largest dense circuit that each prover finishes in a cgroup of 72 MiB. The kernel may reclaim
# the key's pages, mapped or not, so only what a prover really holds counts.
version: 1
name: within 72 MiB
baseline: rapidsnark dense-{bits}/key.zkey dense-{bits}/witness.wtns proof.json public.json
candidate: proofhouse prove dense-{bits}/key.zkey dense-{bits}/witness.wtns proof.json public.json
command-name: [rapidsnark, proofhouse]
prepare: rm -f proof.json public.json
check: proofhouse verify dense-{bits}/vk.json public.json proof.json
claim: memory
memory-limit: 72M
sweep: {bits: [17, 18, 19, 20]}
warmup: 0
runs: 10
