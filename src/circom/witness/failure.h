/* Says where and why a circuit refused an input. */
#ifndef PH_CIRCOM_WITNESS_FAILURE_H
#define PH_CIRCOM_WITNESS_FAILURE_H

#include "circom/witness/machine.h"

/* Gives PH_INVALID. `symbols` may be null. It is a .sym, which names the component. */
ph_status ph_describe_failure(const ph_failure *failure, const ph_module *module,
                              const char *input_name, const ph_input *symbols, ph_error *error);

#endif
