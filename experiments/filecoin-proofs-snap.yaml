# A whole SnapDeals proof of a 2 KiB sector, from its vanilla proof, under one set of parameters.
version: 1
name: SnapDeals, 2 KiB
baseline: filecoin-oracle snap prove snap-2KiB.json proof.bin
candidate: proofhouse filecoin prove snap-2KiB.json proof.bin
command-name: [filecoin-proofs, proofhouse]
check: filecoin-oracle snap verify snap-2KiB.json proof.bin && rm proof.bin
warmup: 0   # The parameters were just written, so they are cached.
runs: 3
