/* The library's own synthesis, through the gadgets or the templates. Expanded, it does all that
 * bellperson's does: the density, and every value as a field element. */
#include "arm.h"

ph_status arm_synthesize(dense_values *dense, ph_assignment *compact, ph_circuit *circuit,
                         ph_job *job)
{
    circuit->skips_templates = !USES_REPLAY;
    PH_TRY(ph_circuit_evaluate(compact, circuit, job));
    if (!USES_EXPAND)
        return PH_OK;
    static ph_circuit_density density;
    PH_TRY(ph_circuit_mark_wires(&density, circuit, job));
    PH_TRY(dense_values_create(dense, &circuit->size, &job->error));
    const ph_scalar_source witness = ph_assignment_witness(compact);
    ph_scalars_read(&witness, dense->witness.data, 0, witness.count);
    const ph_row_source rows = ph_assignment_rows(compact);
    const ph_rows all = {{dense->rows[0].data, dense->rows[1].data, dense->rows[2].data},
                         0,
                         circuit->size.rows + circuit->size.inputs};
    return rows.fill(rows.data, &all, job);
}
