/* circom circuits. A key is a .zkey, and a statement has one partition. Its input is a .wtns, or
 * input JSON if a witness generator is beside the key. The result is snarkjs's two documents. */
#ifndef PH_CIRCOM_SCHEME_H
#define PH_CIRCOM_SCHEME_H

#include "scheme/scheme.h"

extern const ph_scheme ph_circom_scheme;

#endif
