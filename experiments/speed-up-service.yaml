# The service's throughput on a key that it has used before, against the earlier build whose bin
# folder PROOFHOUSE_BASELINE names. Jobs come over HTTP, and the job store is on disk.
version: 1
name: 'the service, on {circuit}, {backend}'
baseline: env WARM=1 BACKEND={backend} PROOFHOUSE=earlier/proofhouse service/served.sh {circuit} {jobs}
candidate: env WARM=1 BACKEND={backend} PROOFHOUSE=proofhouse service/served.sh {circuit} {jobs}
command-name: [earlier, this build]
margin: 5%
extract: {rate: 'proofs a second: ([\d.]+)'}
metric: rate
higher-is-better: rate
objective: throughput
accepted-output: one Groth16 proof for each job
warmup: 0
runs: 8
allow-slowdown: 1h   # Wall time includes starting and warming up, which the rate leaves out.
allow-growth: 1G

cases:
  - {parameters: {circuit: [semaphore-10, sha256, authV2], backend: [auto, avx2], jobs: [48]}}
