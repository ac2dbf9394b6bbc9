# story.yaml at full size, once. An arm needs up to 17 GiB. One pair gives figures, but no decision.
version: 1
extract: {synthesis-seconds: 'synthesis: ([\d.]+) s'}
metric: synthesis-seconds
warmup: 0
runs: 1

cases:
  - {name: 'in place, against temporaries', baseline: story-temporary 32GiB.json, candidate: story-in-place 32GiB.json}
  - {name: 'inline vectors, against in place', baseline: story-in-place 32GiB.json, candidate: story-inline 32GiB.json}
  - {name: 'a pool, against in place', baseline: story-in-place 32GiB.json, candidate: story-pool 32GiB.json}
  - {name: 'prefetching, against the pool', baseline: story-pool 32GiB.json, candidate: story-prefetch 32GiB.json}
  - {name: 'interleaving, against prefetching', baseline: story-prefetch 32GiB.json, candidate: story-interleaved 32GiB.json}
  - {name: 'bits, with no terms or dense vectors, against the pool', baseline: story-pool 32GiB.json, candidate: story-gadgets 32GiB.json}
  - {name: 'template replay, against bits', baseline: story-gadgets 32GiB.json, candidate: story-replay 32GiB.json}
