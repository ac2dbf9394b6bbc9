#ifndef PH_FILECOIN_COMMON_PARAMS_SETUP_H
#define PH_FILECOIN_COMMON_PARAMS_SETUP_H

#include "base/output.h"
#include "circuit/circuit.h"

/* Writes development parameters for a counted circuit, and leaves the outputs to commit. */
ph_status ph_params_setup(ph_output *params, ph_output *vk, const ph_circuit *circuit,
                          const ph_backend *backend, ph_job *job);

#endif
