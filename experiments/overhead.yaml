# The whole cost of 1,000 runs of `true`, with start-up and export. `make bench-assay` runs this.
version: 1
name: overhead
baseline: hyperfine -N --style=none --runs 1000 --export-json baseline.json true
candidate: assay measure --runs 1000 --warmup 0 --export-json candidate.json true
command-name: [hyperfine -N, assay]
runs: 40

# The tools print different things. Each export is kept, for the time that it gives to `true`.
ignore-output: true
check: mv $ASSAY_ARM.json $ASSAY_ARM-$$.json
