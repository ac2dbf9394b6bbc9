# The service's throughput on authV2, over HTTP and with its job store on disk. Each arm prints its rate.
version: 1
extract: {rate: 'proofs a second: ([\d.]+)'}
metric: rate
higher-is-better: rate
objective: throughput
accepted-output: one Groth16 proof for each job
warmup: 0
allow-slowdown: 1h   # Wall time includes starting and stopping, which the rate leaves out.
allow-growth: 1G

cases:
  - name: against the library in one process
    baseline: resident authV2/key.zkey authV2/witness.wtns 32
    candidate: service/served.sh authV2 32
    claim: no-regression
    tolerance: 5%
    runs: 50
  - name: the same, in batches of two
    baseline: resident authV2/key.zkey authV2/witness.wtns 32
    candidate: service/served.sh authV2 32 2
    claim: no-regression
    tolerance: 5%
    runs: 50
  - name: against rapidsnark once for each job
    baseline: service/once-per-job.sh authV2 8
    candidate: service/served.sh authV2 8
    margin: 100%
    runs: 4
