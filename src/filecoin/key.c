#include "filecoin/key.h"

#include "base/text.h"
#include "filecoin/kinds.h"
#include "filecoin/published.h"

#include <stdlib.h>

static ph_status refuse_size(const ph_input *input, const ph_sector *found, const ph_sector *wanted,
                             ph_error *error)
{
    return ph_fail(error, PH_BAD_INPUT,
                   "%s has the parameters for %s sectors, but this sector is %s", input->name,
                   found->name, wanted->name);
}

static ph_status refuse_kind(const ph_input *input, const ph_filecoin_kind *found,
                             const ph_filecoin_kind *wanted, ph_error *error)
{
    return ph_fail(error, PH_BAD_INPUT, "%s has the parameters for %s, but this input is for %s",
                   input->name, found->title, wanted->title);
}

static ph_status check_kind(const ph_input *input, const ph_filecoin_kind *wanted, ph_error *error)
{
    const ph_filecoin_kind *found = ph_filecoin_kind_of_key(input);
    return found && found != wanted ? refuse_kind(input, found, wanted, error) : PH_OK;
}

static ph_circuit circuit_of(const ph_filecoin_key *key, const ph_partition *partition)
{
    ph_circuit circuit =
        key->kind->circuit(partition, key->params.key.verifying.backend->curve->fr);
    circuit.isa = key->params.key.verifying.backend->isa;
    circuit.size = key->size;
    return circuit;
}

static ph_status try_sector(bool *fits, ph_filecoin_key *key, const ph_sector *sector, ph_job *job)
{
    *fits = false;
    if (key->params.key.verifying.public_count != key->kind->input_count(sector))
        return PH_OK;
    const ph_partition blank = {.vanilla = &(ph_vanilla){.kind = key->kind, .sector = sector}};
    ph_circuit circuit = key->kind->circuit(&blank, key->params.key.verifying.backend->curve->fr);
    PH_TRY(ph_circuit_count(&circuit, job));
    key->size = circuit.size;
    *fits = ph_params_fit(&key->params, &circuit);
    return PH_OK;
}

ph_status ph_filecoin_key_fit(ph_filecoin_key *key, const ph_input *input, ph_job *job)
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
    return ph_fail(&job->error, PH_BAD_INPUT,
                   "%s is damaged, or is for another circuit: its counts fit %s at no sector size",
                   input->name, key->kind->title);
}

static ph_status bind_to_circuit(ph_filecoin_key *key, const ph_input *input, ph_job *job)
{
    PH_TRY(ph_filecoin_key_fit(key, input, job));
    PH_TRY(ph_enforce_published(input, key->kind, key->sector, PH_WHOLE_KEY, job));
    const ph_partition blank = {.vanilla = &(ph_vanilla){.kind = key->kind, .sector = key->sector}};
    const ph_circuit circuit = circuit_of(key, &blank);
    return ph_params_bind(&key->params, &circuit, job);
}

ph_status ph_filecoin_key_open(ph_filecoin_key *key, const ph_filecoin_kind *kind,
                               const ph_sector *sector, const ph_input *input,
                               const ph_backend *backend, ph_job *job)
{
    *key = (ph_filecoin_key){.kind = kind, .sector = sector};
    PH_TRY(check_kind(input, kind, &job->error));
    PH_TRY(ph_params_open(&key->params, input, backend, job));
    const ph_status status = bind_to_circuit(key, input, job);
    if (status != PH_OK)
        ph_filecoin_key_close(key);
    return status;
}

ph_status ph_filecoin_key_expect(const ph_filecoin_key *key, const ph_vanilla *vanilla,
                                 ph_error *error)
{
    const ph_input *input = key->params.arrays[PH_PART_H].input;
    if (key->kind != vanilla->kind)
        return refuse_kind(input, key->kind, vanilla->kind, error);
    if (key->sector == vanilla->sector)
        return PH_OK;
    const ph_status status = refuse_size(input, key->sector, vanilla->sector, error);
    const ph_filecoin_kind *kind = NULL;
    const ph_sector *named = NULL;
    const bool is_misnamed =
        ph_filecoin_key_named(&kind, &named, input->name) && named == vanilla->sector;
    return is_misnamed ? PH_BAD_KEY : status;
}

/* Sizes with equally many inputs have .vk files that only their names tell apart. */
static ph_status check_vk_name(const ph_input *input, const ph_sector *sector, ph_error *error)
{
    const ph_filecoin_kind *kind = NULL;
    const ph_sector *named = NULL;
    return ph_filecoin_key_named(&kind, &named, input->name) && named != sector
               ? refuse_size(input, named, sector, error)
               : PH_OK;
}

/* From a .vk or a .params. The caller closes the key. */
static ph_status open_verifying_key(ph_filecoin_key *key, const ph_vanilla *vanilla,
                                    const ph_input *input, const ph_backend *backend, ph_job *job)
{
    const ph_sector *sector = vanilla->sector;
    *key = (ph_filecoin_key){.kind = vanilla->kind, .sector = sector};
    PH_TRY(check_kind(input, key->kind, &job->error));
    ph_verifying_key *verifying = &key->params.key.verifying;
    PH_TRY(ph_vk_read(verifying, input, backend, job));
    if (ph_has_params(input, verifying)) {
        PH_TRY(ph_params_find_arrays(&key->params, input, &job->error));
        return ph_filecoin_key_fit(key, input, job);
    }
    PH_TRY(check_vk_name(input, sector, &job->error));
    if (verifying->public_count != key->kind->input_count(sector))
        return ph_fail(&job->error, PH_BAD_INPUT,
                       "%s is not for %s sectors: it has %s public inputs, where they have %zu",
                       input->name, sector->name, PH_COUNT(verifying->public_count),
                       key->kind->input_count(sector));
    return PH_OK;
}

void ph_filecoin_key_close(ph_filecoin_key *key)
{
    ph_params_close(&key->params);
}

ph_status ph_partition_synthesize(ph_assignment *assignment, const ph_filecoin_key *key,
                                  const ph_partition *partition, ph_job *job)
{
    const ph_circuit circuit = circuit_of(key, partition);
    return ph_circuit_evaluate(assignment, &circuit, job);
}

ph_status ph_partition_prove(uint8_t proof[PH_FILECOIN_PROOF_BYTES], const ph_filecoin_key *key,
                             const ph_assignment *assignment, const ph_wire_sums *sums, ph_job *job)
{
    const ph_row_source rows = ph_assignment_rows(assignment);
    ph_proof points;
    const ph_status status = ph_groth16_prove_from_sums(
        &points, &key->params.key, sums, ph_assignment_witness(assignment), &rows, job);
    /* Synthesis has checked the rows, which leaves only the key to blame. */
    if (status == PH_INVALID)
        return ph_fail(&job->error, PH_BAD_KEY,
                       "%s is damaged, or is for another circuit: its proof does not verify",
                       key->params.arrays[PH_PART_H].input->name);
    if (status == PH_OK)
        ph_proof_encode(proof, &points, key->params.key.verifying.backend->curve);
    return status == PH_BAD_INPUT ? PH_BAD_KEY : status;
}

ph_status ph_partition_inputs(ph_buffer *inputs, const ph_partition *partition, ph_error *error)
{
    const ph_vanilla *vanilla = partition->vanilla;
    PH_TRY(ph_buffer_create(inputs, vanilla->kind->input_count(vanilla->sector), sizeof(ph_scalar),
                            error));
    vanilla->kind->inputs(inputs->data, partition);
    return PH_OK;
}

ph_status ph_partition_verify(const ph_verifying_key *key,
                              const uint8_t proof[PH_FILECOIN_PROOF_BYTES],
                              const ph_partition *partition, ph_job *job)
{
    const ph_vanilla *vanilla = partition->vanilla;
    if (key->public_count != vanilla->kind->input_count(vanilla->sector))
        return ph_fail(&job->error, PH_BAD_INPUT, "the verifying key is not for %s sectors",
                       vanilla->sector->name);
    ph_proof points;
    ph_buffer inputs;
    PH_TRY(ph_proof_decode(&points, proof, key->backend->curve, &job->error));
    PH_TRY(ph_partition_inputs(&inputs, partition, &job->error));
    const ph_status status =
        ph_groth16_verify(key, &points, ph_scalars_dense(inputs.data, key->public_count), job);
    ph_buffer_free(&inputs);
    return status;
}

static uint64_t whole_proof_bytes(const ph_vanilla *vanilla)
{
    return (uint64_t)vanilla->kind->partitions(vanilla->sector) * PH_FILECOIN_PROOF_BYTES;
}

static ph_status verify_partitions(const ph_verifying_key *key, const ph_vanilla *vanilla,
                                   unsigned first, unsigned count, const ph_input *proofs,
                                   ph_job *job)
{
    const bool is_whole = proofs->size == whole_proof_bytes(vanilla);
    ph_job_phase(job, "verify");
    for (unsigned k = first; k < first + count; k++) {
        uint8_t proof[PH_FILECOIN_PROOF_BYTES];
        PH_TRY(ph_input_read(proofs, proof, (is_whole ? k : k - first) * sizeof proof, sizeof proof,
                             &job->error));
        const ph_status status = ph_partition_verify(key, proof, &(ph_partition){vanilla, k}, job);
        if (status == PH_INVALID)
            ph_error_prefix(&job->error, "%s is invalid in partition %u: ", proofs->name, k);
        PH_TRY(status);
    }
    return PH_OK;
}

ph_status ph_filecoin_verify(const ph_input *key_file, const ph_vanilla *vanilla, unsigned first,
                             unsigned count, const ph_input *proofs, const ph_backend *backend,
                             ph_job *job)
{
    const uint64_t whole = whole_proof_bytes(vanilla);
    const uint64_t chosen = (uint64_t)count * PH_FILECOIN_PROOF_BYTES;
    if (proofs->size != whole && proofs->size != chosen)
        return ph_fail(&job->error, PH_BAD_INPUT, "%s has %s bytes, where the proof should have %s",
                       proofs->name, PH_COUNT(proofs->size), PH_COUNT(chosen));
    ph_filecoin_key key;
    ph_job_phase(job, "open key");
    ph_status status = open_verifying_key(&key, vanilla, key_file, backend, job);
    if (status == PH_BAD_INPUT)
        status = PH_BAD_KEY;
    if (status == PH_OK)
        status = ph_enforce_published(key_file, key.kind, key.sector, PH_VERIFYING_KEY, job);
    if (status == PH_OK)
        status = verify_partitions(&key.params.key.verifying, vanilla, first, count, proofs, job);
    ph_filecoin_key_close(&key);
    return status;
}
