#include "filecoin/phase2.h"

#include "base/text.h"

#include <stdlib.h>

static ph_status refuse_size(const ph_input *input, const ph_sector *found, const ph_sector *wanted,
                             ph_error *error)
{
    return ph_fail(error, PH_BAD_INPUT,
                   "%s has the parameters for %s sectors, but this sector is %s", input->name,
                   found->name, wanted->name);
}

static ph_status try_sector(bool *fits, ph_sector_key *key, const ph_sector *sector, ph_job *job)
{
    const ph_porep blank = {.sector = sector};
    ph_circuit circuit = ph_porep_circuit(&blank, key->params.key.verifying.backend->curve->fr);
    PH_TRY(ph_circuit_count(&circuit, job));
    key->size = circuit.size;
    *fits = ph_params_fit(&key->params, &circuit);
    return PH_OK;
}

/* Finds the key's sector, unless one is set already. */
static ph_status check_fit(ph_sector_key *key, const ph_input *input, ph_job *job)
{
    bool fits = false;
    if (key->sector)
        PH_TRY(try_sector(&fits, key, key->sector, job));
    for (const ph_sector *other = ph_sectors; !fits && other < ph_sectors + PH_SECTOR_COUNT;
         other++) {
        PH_TRY(try_sector(&fits, key, other, job));
        if (fits && key->sector)
            return refuse_size(input, other, key->sector, &job->error);
        if (fits)
            key->sector = other;
    }
    if (fits)
        return PH_OK;
    return ph_fail(
        &job->error, PH_BAD_INPUT,
        "%s is damaged, or is for another circuit: its counts fit PoRep at no sector size",
        input->name);
}

static ph_status bind_to_circuit(ph_sector_key *key, const ph_input *input,
                                 const ph_backend *backend, ph_job *job)
{
    PH_TRY(check_fit(key, input, job));
    const ph_porep blank = {.sector = key->sector};
    ph_circuit circuit = ph_porep_circuit(&blank, backend->curve->fr);
    circuit.size = key->size;
    return ph_params_bind(&key->params, &circuit, job);
}

ph_status ph_sector_key_open(ph_sector_key *key, const ph_sector *sector, const ph_input *input,
                             const ph_backend *backend, ph_job *job)
{
    key->sector = sector;
    PH_TRY(ph_params_open(&key->params, input, backend, job));
    const ph_status status = bind_to_circuit(key, input, backend, job);
    if (status != PH_OK)
        ph_sector_key_close(key);
    return status;
}

ph_status ph_sector_key_expect(const ph_sector_key *key, const ph_sector *sector, ph_error *error)
{
    return key->sector == sector
               ? PH_OK
               : refuse_size(key->params.arrays[PH_PART_H].input, key->sector, sector, error);
}

/* Sizes with equally many inputs have .vk files that only their names tell apart. */
static ph_status check_vk_name(const ph_input *input, const ph_sector *sector, ph_error *error)
{
    for (const ph_sector *other = ph_sectors; other < ph_sectors + PH_SECTOR_COUNT; other++) {
        char *name = NULL;
        PH_TRY(ph_sector_key_path(&name, other, "", "vk", error));
        const bool is_named = strstr(input->name, name) != NULL;
        free(name);
        if (is_named && other != sector)
            return refuse_size(input, other, sector, error);
    }
    return PH_OK;
}

/* From a .vk or a .params. The caller closes the key. */
static ph_status open_verifying_key(ph_sector_key *key, const ph_sector *sector,
                                    const ph_input *input, const ph_backend *backend, ph_job *job)
{
    *key = (ph_sector_key){.sector = sector};
    ph_verifying_key *verifying = &key->params.key.verifying;
    PH_TRY(ph_vk_read(verifying, input, backend, job));
    if (ph_has_params(input, verifying)) {
        PH_TRY(ph_params_find_arrays(&key->params, input, &job->error));
        return check_fit(key, input, job);
    }
    PH_TRY(check_vk_name(input, sector, &job->error));
    if (verifying->public_count != ph_porep_input_count(sector))
        return ph_fail(&job->error, PH_BAD_INPUT,
                       "%s is not for %s sectors: it has %s public inputs, where they have %zu",
                       input->name, sector->name, PH_COUNT(verifying->public_count),
                       ph_porep_input_count(sector));
    return PH_OK;
}

void ph_sector_key_close(ph_sector_key *key)
{
    ph_params_close(&key->params);
}

ph_status ph_partition_synthesize(ph_assignment *assignment, const ph_sector_key *key,
                                  const ph_phase1 *phase1, unsigned partition, ph_job *job)
{
    const ph_porep porep = {key->sector, phase1, partition};
    ph_circuit circuit = ph_porep_circuit(&porep, key->params.key.verifying.backend->curve->fr);
    circuit.size = key->size;
    return ph_circuit_evaluate(assignment, &circuit, job);
}

ph_status ph_partition_prove(uint8_t proof[PH_FILECOIN_PROOF_BYTES], const ph_sector_key *key,
                             const ph_assignment *assignment, ph_job *job)
{
    const ph_row_source rows = ph_assignment_rows(assignment);
    ph_proof points;
    const ph_status status =
        ph_groth16_prove(&points, &key->params.key, ph_assignment_witness(assignment), &rows, job);
    /* Synthesis has checked the rows, which leaves only the key to blame. */
    if (status == PH_INVALID)
        return ph_fail(&job->error, PH_BAD_KEY,
                       "%s is damaged, or is for another circuit: its proof does not verify",
                       key->params.arrays[PH_PART_H].input->name);
    if (status == PH_OK)
        ph_proof_encode(proof, &points, key->params.key.verifying.backend->curve);
    return status == PH_BAD_INPUT ? PH_BAD_KEY : status;
}

ph_status ph_partition_verify(const ph_verifying_key *key,
                              const uint8_t proof[PH_FILECOIN_PROOF_BYTES], const ph_phase1 *phase1,
                              unsigned partition, ph_job *job)
{
    if (key->public_count != ph_porep_input_count(phase1->sector))
        return ph_fail(&job->error, PH_BAD_INPUT, "the verifying key is not for %s sectors",
                       phase1->sector->name);
    ph_scalar inputs[PH_MOST_POREP_INPUTS];
    ph_porep_inputs(inputs, phase1, partition);
    ph_proof points;
    PH_TRY(ph_proof_decode(&points, proof, key->backend->curve, &job->error));
    return ph_groth16_verify(key, &points, ph_scalars_dense(inputs, key->public_count), job);
}

static ph_status verify_partitions(const ph_verifying_key *key, const ph_phase1 *phase1,
                                   unsigned first, unsigned count, const ph_input *proofs,
                                   ph_job *job)
{
    const bool is_whole =
        proofs->size == (uint64_t)phase1->sector->partitions * PH_FILECOIN_PROOF_BYTES;
    ph_job_phase(job, "verify");
    for (unsigned k = first; k < first + count; k++) {
        uint8_t proof[PH_FILECOIN_PROOF_BYTES];
        PH_TRY(ph_input_read(proofs, proof, (is_whole ? k : k - first) * sizeof proof, sizeof proof,
                             &job->error));
        const ph_status status = ph_partition_verify(key, proof, phase1, k, job);
        if (status == PH_INVALID)
            ph_error_prefix(&job->error, "%s is invalid in partition %u: ", proofs->name, k);
        PH_TRY(status);
    }
    return PH_OK;
}

ph_status ph_sector_verify(const ph_input *key_file, const ph_phase1 *phase1, unsigned first,
                           unsigned count, const ph_input *proofs, const ph_backend *backend,
                           ph_job *job)
{
    const uint64_t whole = (uint64_t)phase1->sector->partitions * PH_FILECOIN_PROOF_BYTES;
    const uint64_t chosen = (uint64_t)count * PH_FILECOIN_PROOF_BYTES;
    if (proofs->size != whole && proofs->size != chosen)
        return ph_fail(&job->error, PH_BAD_INPUT, "%s has %s bytes, where the proof should have %s",
                       proofs->name, PH_COUNT(proofs->size), PH_COUNT(chosen));
    ph_sector_key key;
    ph_job_phase(job, "open key");
    ph_status status = open_verifying_key(&key, phase1->sector, key_file, backend, job);
    if (status == PH_BAD_INPUT)
        status = PH_BAD_KEY;
    if (status == PH_OK)
        status = verify_partitions(&key.params.key.verifying, phase1, first, count, proofs, job);
    ph_sector_key_close(&key);
    return status;
}
