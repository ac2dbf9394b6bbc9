# A whole WinningPoSt of a 32 GiB sample, from its vanilla proof, under one set of parameters.
version: 1
name: WinningPoSt, 32 GiB
baseline: filecoin-oracle post prove winning-32GiB.json proof.bin
candidate: proofhouse filecoin prove winning-32GiB.json proof.bin
command-name: [filecoin-proofs, proofhouse]
check: filecoin-oracle post verify winning-32GiB.json proof.bin && rm proof.bin
warmup: 0   # The parameters were just written, so they are cached.
runs: 5
