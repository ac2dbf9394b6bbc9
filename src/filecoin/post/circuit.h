/* The circuit of both kinds of PoSt, equal to rust-fil-proofs' row for row. */
#ifndef PH_FILECOIN_POST_CIRCUIT_H
#define PH_FILECOIN_POST_CIRCUIT_H

#include "filecoin/common/kind.h"

/* The `circuit` and `inputs` of both kinds. */
ph_circuit ph_post_circuit(const ph_partition *partition, const ph_scalar_field *field);
void ph_post_inputs(ph_scalar *inputs, const ph_partition *partition);

#endif
