# The service's throughput, against the earlier build whose bin folder PROOFHOUSE_BASELINE names.
# As in service.yaml, jobs come over HTTP, the job store is on disk, and each arm prints its rate.
version: 1
name: 'the service, on {circuit}'
baseline: env PROOFHOUSE=earlier/proofhouse service/served.sh {circuit} {jobs}
candidate: env PROOFHOUSE=proofhouse service/served.sh {circuit} {jobs}
command-name: [earlier, this build]
claim: no-regression
tolerance: 3%
extract: {rate: 'proofs a second: ([\d.]+)'}
metric: rate
higher-is-better: rate
objective: throughput
accepted-output: one Groth16 proof for each job
warmup: 1
allow-slowdown: 1h   # Wall time includes starting and stopping, which the rate leaves out.

# semaphore-10's proofs are short, so it shows more of the service's own cost for each job.
cases:
  - {parameters: {circuit: [semaphore-10], jobs: [64]}, runs: 90}
  - {parameters: {circuit: [authV2], jobs: [12]}, runs: 50}
