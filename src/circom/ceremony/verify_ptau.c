#include "circom/ceremony/verify_ptau.h"

#include "base/limit.h"
#include "circom/ceremony/ptau_powers.h"
#include "circom/ceremony/ptau_records.h"

typedef struct {
    const ph_ptau *ptau;
    const ph_cpu *cpu;
} verifier;

static uint64_t needed_bytes(const void *data, const ph_job *job)
{
    const verifier *v = data;
    return ph_ptau_records_bytes(v->ptau, job) + ph_check_powers_bytes(v->ptau, v->cpu, job) +
           ph_buffers_footprint(
               ph_check_points_bytes(v->cpu, PH_G2, job) + ph_hash_points_bytes(job), 2);
}

/* With these right, the check of each series shows that all its points are. */
static ph_status check_first_points(const ph_ptau *ptau, const ph_ptau_record *last,
                                    const ph_curve *curve, ph_error *error)
{
    const struct {
        const ph_point_section *points;
        ph_point expected;
    } starts[] = {
        {&ptau->powers[PH_TAU_G1], ph_generator(curve->group[PH_G1])},
        {&ptau->powers[PH_TAU_G2], ph_generator(curve->group[PH_G2])},
        {&ptau->powers[PH_ALPHA_TAU], last->in_g1[PH_ALPHA]},
        {&ptau->powers[PH_BETA_TAU], last->in_g1[PH_BETA]},
        {&ptau->beta_g2, last->beta_g2},
    };
    for (size_t i = 0; i < PH_LENGTH(starts); i++) {
        ph_point first;
        PH_TRY(ph_point_section_read(starts[i].points, &first, 0, error));
        if (memcmp(&first, &starts[i].expected, sizeof first) != 0)
            return ph_fail(error, PH_INVALID,
                           "%s does not start with the point that the contributions give",
                           starts[i].points->section.name.text);
    }
    return PH_OK;
}

static ph_status check_points(const ph_ptau *ptau, const ph_cpu *cpu, ph_job *job)
{
    ph_job_phase(job, "check points");
    for (ph_series series = 0; series < PH_SERIES_COUNT; series++) {
        PH_TRY(ph_point_section_check(&ptau->powers[series], cpu, PH_IN_SUBGROUP, job));
        if (ptau->is_prepared)
            PH_TRY(ph_point_section_check(&ptau->lagrange[series], cpu, PH_IN_SUBGROUP, job));
    }
    return PH_OK;
}

static ph_status check_next_challenge(const ph_ptau *ptau, const ph_ptau_record *last,
                                      const ph_curve *curve, ph_job *job)
{
    const ph_ceremony_hash response = ph_response_hash(last, curve);
    ph_point_hasher hasher;
    ph_job_phase(job, "hash");
    ph_hash_start(&hasher);
    ph_hash_bytes(&hasher, &response, sizeof response);
    for (ph_series series = 0; series < PH_SERIES_COUNT; series++) {
        const ph_point_source points = ph_point_section_source(&ptau->powers[series]);
        PH_TRY(ph_hash_points(&hasher, curve->group[ptau->powers[series].group], &points, job));
    }
    ph_hash_point(&hasher, curve->group[PH_G2], &last->beta_g2);
    const ph_ceremony_hash hash = ph_hash_so_far(&hasher);
    return ph_hashes_equal(&hash, &last->next_challenge)
               ? PH_OK
               : ph_fail(&job->error, PH_INVALID,
                         "the hash of the powers is not the last contribution's next challenge");
}

ph_status ph_verify_ptau(const ph_ptau *ptau, const ph_cpu *cpu, ph_job *job)
{
    if (ptau->history.count == 0)
        return ph_fail(&job->error, PH_INVALID,
                       "it has no contribution, so anyone can forge proofs under any key that is "
                       "made from it");
    const ph_curve *curve = cpu->backend.curve;
    const ph_ptau_record *last = &ptau->history.records[ptau->history.count - 1];
    PH_TRY(ph_fit_memory(job, needed_bytes, &(verifier){ptau, cpu}));
    PH_TRY(check_first_points(ptau, last, curve, &job->error));
    PH_TRY(ph_check_ptau_records(ptau, curve, job));
    PH_TRY(check_points(ptau, cpu, job));
    for (ph_series series = 0; series < PH_SERIES_COUNT; series++)
        PH_TRY(ph_check_powers(ptau, series, cpu, job));
    /* A file that was cut from a larger one lacks most of what the hash covers. */
    return ptau->power == ptau->ceremony_power ? check_next_challenge(ptau, last, curve, job)
                                               : PH_OK;
}
