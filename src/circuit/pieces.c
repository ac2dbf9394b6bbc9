#include "circuit/pieces.h"

/* The first is for a builder and its templates, of which PoRep's are the largest, at 5 MiB. */
enum { BUILDER_BYTES = 6 << 20, ROW_BYTES = 64 << 10 };

ph_status ph_circuit_pieces_create(ph_circuit_pieces *pieces, const ph_circuit *circuit,
                                   ph_job *job)
{
    *pieces = (ph_circuit_pieces){.circuit = circuit};
    return circuit->size.copies ? ph_repeated_record(&pieces->copy, circuit, job) : PH_OK;
}

void ph_circuit_pieces_free(ph_circuit_pieces *pieces)
{
    ph_recorded_copy_free(&pieces->copy);
}

static ph_status visit(const ph_constraint_pieces *all, uint64_t index,
                       ph_constraint_visitor *visitor, void *context, ph_job *job)
{
    const ph_circuit_pieces *pieces = all->data;
    const ph_circuit *circuit = pieces->circuit;
    if (circuit->size.copies)
        return ph_repeated_visit_copy(&pieces->copy, circuit, index, visitor, context, &job->error);
    return ph_circuit_visit_rows(circuit, circuit->size.rows * index / all->count,
                                 circuit->size.rows * (index + 1) / all->count, visitor, context,
                                 job);
}

/* Each range of rows runs the whole builder, so more ranges than threads would only add work. */
ph_constraint_pieces ph_circuit_as_pieces(const ph_circuit_pieces *pieces, const ph_job *job)
{
    const uint64_t copies = pieces->circuit->size.copies;
    return (ph_constraint_pieces){copies ? copies : ph_job_threads(job), visit, pieces};
}

uint64_t ph_circuit_visit_bytes(const ph_circuit *circuit, const ph_job *job)
{
    return (uint64_t)ph_job_threads(job) * (circuit->size.copies ? ROW_BYTES : BUILDER_BYTES);
}
