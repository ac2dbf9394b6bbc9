#include "circom/ceremony/verify_key.h"

#include "circom/ceremony/initial_key.h"
#include "circom/ceremony/key_checks.h"
#include "circom/ceremony/key_comparison.h"

typedef struct {
    ph_key_comparison comparison; /* It is first, so that it can be the context of its callbacks. */
    const ph_ceremony_key *key;
} verifier;

static uint64_t needed_bytes(const void *data, const ph_job *job)
{
    const verifier *v = data;
    return ph_key_checks_bytes(&v->key->history, v->comparison.cpu, job) +
           ph_key_comparison_bytes(&v->comparison, job);
}

static ph_status refuse_single_party(const ph_ceremony_key *key, ph_error *error)
{
    if (!ph_is_zero(&key->history.circuit_hash, sizeof key->history.circuit_hash))
        return PH_OK;
    return ph_fail(error, PH_INVALID,
                   "it records no ceremony. `proofhouse setup` makes such keys, for development, "
                   "and `proofhouse groth16 setup` starts a ceremony.");
}

static ph_status compare_hash(const verifier *v, const ph_ceremony_hash *expected, ph_error *error)
{
    if (ph_hashes_equal(expected, &v->key->history.circuit_hash))
        return PH_OK;
    return ph_fail(error, PH_INVALID,
                   "its circuit hash is not that of %s. Is this the very .ptau that the ceremony "
                   "started from?",
                   v->comparison.origin);
}

static ph_status verify_from_derived(verifier *v, const ph_initial_key *initial, ph_job *job)
{
    ph_key_comparison *c = &v->comparison;
    PH_TRY(ph_compare_header(c, &initial->circuit.shape, &initial->constants, &job->error));
    PH_TRY(ph_zkey_coefficients(&initial->circuit, ph_compare_coefficients, c, job));
    PH_TRY(ph_check_key_history(&v->key->file, &v->key->history, c->cpu, job));
    ph_ceremony_hash circuit_hash, early_hash;
    PH_TRY(ph_initial_key_derive(initial, &circuit_hash, &early_hash, job));
    return ph_hashes_equal(&early_hash, &v->key->history.circuit_hash)
               ? PH_OK
               : compare_hash(v, &circuit_hash, &job->error);
}

ph_status ph_verify_key_from_circuit(const ph_ceremony_key *key, const ph_r1cs *r1cs,
                                     const ph_ptau *ptau, const ph_cpu *cpu, ph_job *job)
{
    PH_TRY(refuse_single_party(key, &job->error));
    verifier v = {.key = key};
    PH_TRY(ph_key_comparison_start(&v.comparison, &key->file, r1cs->constraints.input->name,
                                   ptau->input->name, cpu, &job->error));
    ph_initial_key initial;
    PH_TRY(ph_initial_key_open(&initial, r1cs, ptau, cpu,
                               (ph_part_taker){ph_compare_points, needed_bytes, &v}, job));
    const ph_status status = verify_from_derived(&v, &initial, job);
    ph_initial_key_close(&initial);
    return status;
}

static ph_status check_initial(const ph_ceremony_key *initial, const ph_ptau *ptau, ph_error *error)
{
    const char *name = initial->file.input->name;
    if (initial->history.count > 0)
        return ph_fail(error, PH_BAD_INPUT,
                       "%s has contributions, where the key from `groth16 setup` was expected. The "
                       "order is initial key, .ptau, final key.",
                       name);
    const ph_zkey_shape *shape = &initial->file.shape;
    PH_TRY(ph_ptau_require(ptau, name, shape->curve, ph_bit_length(shape->domain_size) - 1, error));
    ph_key_constants expected;
    PH_TRY(ph_initial_constants(&expected, ptau, error));
    if (memcmp(&expected, &initial->file.constants, sizeof expected) != 0)
        return ph_fail(error, PH_BAD_INPUT, "%s was not made from %s", name, ptau->input->name);
    return PH_OK;
}

static ph_status compare_stored_coefficients(ph_key_comparison *c, ph_section expected, ph_job *job)
{
    ph_job_phase(job, "coefficients");
    ph_job_expect(job, expected.size);
    while (expected.size > 0) {
        uint8_t block[512 * PH_ZKEY_RECORD_BYTES];
        const size_t size = ph_min(expected.size, sizeof block);
        PH_TRY(ph_section_take(&expected, block, size, &job->error));
        PH_TRY(ph_compare_coefficients(c, block, size, &job->error));
        PH_TRY(ph_job_advance(job, size));
    }
    return PH_OK;
}

/* H is compared with the .ptau's, as in snarkjs. Of the initial key's other parts, only C needs a
 * subgroup check, since the rest must equal the key's own points, which have passed one. */
static ph_status compare_stored_parts(ph_key_comparison *c, const ph_zkey_file *initial,
                                      const ph_ptau *ptau, ph_job *job)
{
    ph_job_phase(job, "compare");
    const ph_status status =
        ph_point_section_check(&initial->parts[PH_PART_C], c->cpu, PH_IN_SUBGROUP, job);
    if (status == PH_INVALID)
        ph_error_prefix(&job->error, "in %s, ", initial->input->name);
    PH_TRY(status);
    const ph_initial_h h = {ptau, initial->shape.domain_size};
    for (ph_key_part part = 0; part < PH_PART_COUNT; part++) {
        const ph_point_source points = part == PH_PART_H
                                           ? ph_initial_h_points(&h)
                                           : ph_point_section_source(&initial->parts[part]);
        PH_TRY(ph_compare_points(c, part, 0, &points, job));
    }
    return PH_OK;
}

ph_status ph_verify_key_from_initial(const ph_ceremony_key *key, const ph_ceremony_key *initial,
                                     const ph_ptau *ptau, const ph_cpu *cpu, ph_job *job)
{
    const ph_zkey_file *file = &initial->file;
    PH_TRY(refuse_single_party(key, &job->error));
    PH_TRY(check_initial(initial, ptau, &job->error));
    verifier v = {.key = key};
    ph_key_comparison *c = &v.comparison;
    PH_TRY(ph_key_comparison_start(c, &key->file, file->input->name, ptau->input->name, cpu,
                                   &job->error));
    PH_TRY(ph_compare_header(c, &file->shape, &file->constants, &job->error));
    PH_TRY(compare_hash(&v, &initial->history.circuit_hash, &job->error));
    PH_TRY(ph_fit_memory(job, needed_bytes, &v));
    PH_TRY(compare_stored_coefficients(c, file->coefficients, job));
    PH_TRY(ph_check_key_history(&key->file, &key->history, cpu, job));
    return compare_stored_parts(c, file, ptau, job);
}

static uint64_t bytes_alone(const void *data, const ph_job *job)
{
    const verifier *v = data;
    return ph_key_checks_bytes(&v->key->history, v->comparison.cpu, job);
}

ph_status ph_verify_key_alone(const ph_ceremony_key *key, const ph_cpu *cpu, ph_job *job)
{
    PH_TRY(refuse_single_party(key, &job->error));
    PH_TRY(ph_fit_memory(job, bytes_alone, &(verifier){.comparison.cpu = cpu, .key = key}));
    return ph_check_key_history(&key->file, &key->history, cpu, job);
}
