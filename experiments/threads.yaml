# proofhouse on one thread and on two. Add counts where there are more cores.
version: 1
name: '{circuit}'
command: proofhouse prove --threads {workers} {circuit}/key.zkey {circuit}/witness.wtns proof.json public.json
workers: [1, 2]
objective: latency
accepted-output: one Groth16 proof that verifies
security: BN254, and the same key
prepare: rm -f proof.json public.json
check: proofhouse verify {circuit}/vk.json public.json proof.json
parameters: {circuit: [dense-16]}
runs: 10
