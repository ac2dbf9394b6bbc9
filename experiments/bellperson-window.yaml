# Synthesis of the first 1,024 sectors of a 32 GiB WindowPoSt, on one thread. Each program times itself.
# bellperson needs about 11 GiB for them. Neither program pads the partition: proofhouse reads the last
# sector in place of the missing ones. It also leaves a, b and c to the proof, where bellperson stores them.
version: 1
name: WindowPoSt synthesis, 1,024 sectors of 32 GiB
baseline: env RAYON_NUM_THREADS=1 filecoin-oracle post synth window-32GiB.json
candidate: proofhouse filecoin synth window-32GiB.json --threads 1
command-name: [bellperson, proofhouse]
extract: {synthesis-seconds: 'synthesis: ([\d.]+) s'}
metric: synthesis-seconds
ignore-output: true   # `make test` and `make test-long` compare our values with Rust's.
warmup: 0
runs: 3
