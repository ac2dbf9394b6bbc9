# A whole seal commit phase 2 of a 2 KiB sector, under one set of parameters.
version: 1
name: phase 2, 2 KiB
baseline: filecoin-oracle prove 2KiB.json proof.bin
candidate: proofhouse filecoin prove 2KiB.json proof.bin
command-name: [filecoin-proofs, proofhouse]
check: filecoin-oracle verify-seal 2KiB.json proof.bin && rm proof.bin
warmup: 0   # The parameters were just written, so they are cached.
runs: 3
