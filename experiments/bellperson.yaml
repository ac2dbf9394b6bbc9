# Synthesis of one 32 GiB partition, on one thread. Each program times itself.
# bellperson needs about 20 GiB, and our rows and witness 16 once they are expanded.
version: 1
baseline: env RAYON_NUM_THREADS=1 filecoin-oracle synth 32GiB.json
command-name: [bellperson, proofhouse]
extract: {synthesis-seconds: 'synthesis: ([\d.]+) s'}
metric: synthesis-seconds
ignore-output: true   # `make test-long` compares our values with Rust's, and `make test` those of our arms.
warmup: 0
runs: 3

cases:
  - {name: synthesis, candidate: proofhouse filecoin synth 32GiB.json --partition 0 --threads 1}
  - {name: 'synthesis, density and expansion', candidate: story-expanded 32GiB.json, runs: 2}
  - name: parsing
    baseline: filecoin-oracle synth 32GiB.json 1
    candidate: proofhouse filecoin synth 32GiB.json --partition 0 --threads 1 --timings 2>&1
    extract: {parse-ms: 'parse +([\d.]+ ms)'}
    metric: parse-ms
    runs: 5
