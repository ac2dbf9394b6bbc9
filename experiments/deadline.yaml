# A 32 GiB WinningPoSt through an idle service, against one that is sent while 2 KiB PoReps fill the
# pipeline. The target is at most 1.25 times the idle time plus 0.5 s, so this tolerance is stricter.
# The delays aim at the first PoRep's synthesis, its transforms and its MSMs, on two cores.
version: 1
name: WinningPoSt during a PoRep
parameters: {delay: [0, 1, 4]}
baseline: service/winning.sh 0 {delay}
candidate: service/winning.sh 4 {delay}
extract: {seconds: 'WinningPoSt: ([\d.]+) s'}
metric: seconds
claim: no-regression
tolerance: 25%
warmup: 0
runs: 4
allow-slowdown: 1h   # Wall time and memory include the PoReps, which the metric leaves out.
allow-growth: 2G
