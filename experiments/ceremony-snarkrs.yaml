# The steps of a ceremony for chained Poseidon hashes at 2^16, against snarkrs.
version: 1
baseline: snarkrs {step}
candidate: proofhouse {step}
command-name: [snarkrs, proofhouse]
ignore-output: true
warmup: 0   # The files were just written, so they are cached.
runs: 3

cases:
  - name: groth16 setup
    parameters: {step: [groth16 setup ceremony/circuit.r1cs ceremony/powers.ptau new.zkey]}
    check: cmp new.zkey ceremony/0.zkey && rm new.zkey
  - name: zkey contribute
    parameters: {step: [zkey contribute ceremony/0.zkey new.zkey -e=dice]}
    check: proofhouse zkey verify init ceremony/0.zkey ceremony/powers.ptau new.zkey && rm new.zkey
  - name: zkey verify
    parameters: {step: [zkey verify ceremony/circuit.r1cs ceremony/powers.ptau ceremony/1.zkey]}
