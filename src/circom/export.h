/* Writes any circuit and witness as circom's files. The outputs are left to commit. */
#ifndef PH_CIRCOM_EXPORT_H
#define PH_CIRCOM_EXPORT_H

#include "base/output.h"
#include "groth16/constraints.h"
#include "kernel/sources.h"

/* Every public wire is listed as an output. Counts fit in 32 bits. */
ph_status ph_r1cs_write(ph_output *output, const ph_constraint_source *source,
                        const ph_scalar_field *field, ph_job *job);

ph_status ph_wtns_write(ph_output *output, ph_scalar_source witness, const ph_scalar_field *field,
                        ph_error *error);

#endif
