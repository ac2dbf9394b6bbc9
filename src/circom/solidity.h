/* A Solidity contract that verifies a key's proofs, and the arguments for a call of it. */
#ifndef PH_CIRCOM_SOLIDITY_H
#define PH_CIRCOM_SOLIDITY_H

#include "groth16/verify.h"

#include <stdio.h>

/* With more, the contract is larger than the 24,576 bytes that Ethereum lets one deploy. */
enum { PH_MOST_DEPLOYABLE_SIGNALS = 250 };

/* Fails unless the EVM has this curve's precompiles. `name` is the file that is for the curve. */
ph_status ph_require_evm_curve(ph_curve_id curve, const char *name, ph_error *error);

/* `warning`, if not null, becomes a comment at the top. */
void ph_write_contract(FILE *out, const ph_verifying_key *key, const char *warning);

/* One line, as snarkjs prints it. */
void ph_write_calldata(FILE *out, const ph_proof *proof, const ph_scalar *signals, size_t count);

#endif
