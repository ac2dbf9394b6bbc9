# Times each optimisation of synthesis against the one that it builds on.
# story/ has the arms. Each prints a checksum of a, b and c, and assay rejects a pair that differs.
version: 1
extract: {synthesis-seconds: 'synthesis: ([\d.]+) s'}
metric: synthesis-seconds
warmup: 1
runs: 20

cases:
  - {name: 'in place, against temporaries', baseline: story-temporary 2KiB.json, candidate: story-in-place 2KiB.json}
  - {name: 'inline vectors, against in place', baseline: story-in-place 2KiB.json, candidate: story-inline 2KiB.json}
  - {name: 'a pool, against in place', baseline: story-in-place 2KiB.json, candidate: story-pool 2KiB.json}
  - {name: 'prefetching, against the pool', baseline: story-pool 2KiB.json, candidate: story-prefetch 2KiB.json}
  - {name: 'interleaving, against prefetching', baseline: story-prefetch 2KiB.json, candidate: story-interleaved 2KiB.json}
  - {name: 'bits, with no terms or dense vectors, against the pool', baseline: story-pool 2KiB.json, candidate: story-gadgets 2KiB.json}
  - {name: 'template replay, against bits', baseline: story-gadgets 2KiB.json, candidate: story-replay 2KiB.json}
