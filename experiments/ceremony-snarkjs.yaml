# The steps of a ceremony for chained Poseidon hashes at 2^16, against snarkjs.
version: 1
baseline: snarkjs {step}
candidate: proofhouse {step}
command-name: [snarkjs, proofhouse]
ignore-output: true
warmup: 0   # The files were just written, so they are cached.
runs: 1     # snarkjs takes minutes.

cases:
  - name: groth16 setup
    parameters: {step: [groth16 setup ceremony/circuit.r1cs ceremony/powers.ptau new.zkey]}
    check: cmp new.zkey ceremony/0.zkey && rm new.zkey
  - name: zkey contribute
    runs: 4
    parameters: {step: [zkey contribute ceremony/0.zkey new.zkey -e=dice]}
    check: proofhouse zkey verify init ceremony/0.zkey ceremony/powers.ptau new.zkey && rm new.zkey
  - name: zkey verify
    parameters: {step: [zkey verify ceremony/circuit.r1cs ceremony/powers.ptau ceremony/1.zkey]}
