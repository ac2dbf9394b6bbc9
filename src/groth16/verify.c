#include "groth16/verify.h"

#include "base/text.h"

enum { FIXED_POINTS = 4, PAIRINGS = 4, PROOF_POINTS = 3 };

typedef struct {
    const char *name;
    ph_group_id group;
    const ph_point *point;
} named_point;

static ph_status check_key_point(void *context, uint64_t index, unsigned worker, ph_error *error)
{
    (void)worker;
    const ph_verifying_key *key = context;
    const ph_group *const *groups = key->backend->curve->group;
    if (index >= FIXED_POINTS) {
        index -= FIXED_POINTS;
        const ph_point_fault fault = groups[PH_G1]->check_var((const uint8_t *)key->inputs.data +
                                                              index * groups[PH_G1]->point_bytes);
        return fault == PH_POINT_VALID ? PH_OK
                                       : ph_fail(error, PH_BAD_INPUT, "IC point %s %s",
                                                 PH_COUNT(index), ph_point_fault_text(fault));
    }
    const named_point fixed[FIXED_POINTS] = {{"beta", PH_G2, &key->beta},
                                             {"gamma", PH_G2, &key->gamma},
                                             {"delta", PH_G2, &key->delta},
                                             {"alpha", PH_G1, &key->alpha}};
    const ph_group *group = groups[fixed[index].group];
    if (ph_point_is_infinity_var(group, fixed[index].point))
        return ph_fail(error, PH_BAD_INPUT, "%s is the point at infinity", fixed[index].name);
    const ph_point_fault fault = group->check_var(fixed[index].point);
    return fault == PH_POINT_VALID ? PH_OK
                                   : ph_fail(error, PH_BAD_INPUT, "%s %s", fixed[index].name,
                                             ph_point_fault_text(fault));
}

ph_status ph_verifying_key_check(const ph_verifying_key *key, ph_job *job)
{
    return ph_job_run(job, FIXED_POINTS + 1 + key->public_count, check_key_point, (void *)key);
}

void ph_verifying_key_free(ph_verifying_key *key)
{
    ph_buffer_free(&key->inputs);
    *key = (ph_verifying_key){0};
}

static ph_status read_input_points(const void *data, void *out, uint64_t first, size_t count,
                                   ph_error *error)
{
    (void)error;
    const ph_verifying_key *key = data;
    const size_t point_bytes = key->backend->curve->group[PH_G1]->point_bytes;
    memcpy(out, (const uint8_t *)key->inputs.data + (first + 1) * point_bytes, count * point_bytes);
    return PH_OK;
}

static ph_status sum_inputs(ph_point *sum, const ph_verifying_key *key,
                            ph_scalar_source public_values, ph_job *job)
{
    const ph_backend *backend = key->backend;
    const ph_point_source source = {read_input_points, key, key->public_count};
    ph_points *points = NULL;
    PH_TRY(backend->ops->points_open(backend, &points, PH_G1, source, job));
    const ph_status status = backend->ops->msm(
        backend, sum, &(ph_msm_part){.points = points, .scalars = public_values}, 1, job);
    backend->ops->points_close(points);
    PH_TRY(status);
    ph_point constant = {{0}};
    memcpy(&constant, key->inputs.data, backend->curve->group[PH_G1]->point_bytes);
    ph_point_add_var(backend->curve->group[PH_G1], sum, sum, &constant);
    return PH_OK;
}

typedef struct {
    const ph_curve *curve;
    named_point proof[PROOF_POINTS];
    ph_point in_g1[PAIRINGS];
    ph_point in_g2[PAIRINGS];
    ph_gt miller_values[PAIRINGS];
} equation;

static ph_status check_point(const equation *e, size_t index, bool with_subgroup, ph_error *error)
{
    const named_point *named = &e->proof[index];
    const ph_group *group = e->curve->group[named->group];
    const ph_point_fault fault =
        (with_subgroup ? group->check_var : group->check_curve_var)(named->point);
    return fault == PH_POINT_VALID
               ? PH_OK
               : ph_fail(error, PH_INVALID, "point %s %s", named->name, ph_point_fault_text(fault));
}

static ph_status work_on_equation(void *context, uint64_t index, unsigned worker, ph_error *error)
{
    (void)worker;
    equation *e = context;
    if (index < PROOF_POINTS)
        return check_point(e, index, true, error);
    index -= PROOF_POINTS;
    e->curve->pairing->miller_loop(&e->miller_values[index], &e->in_g1[index], &e->in_g2[index]);
    return PH_OK;
}

/* e(-A, B) e(alpha, beta) e(inputs, gamma) e(C, delta) = 1 */
ph_status ph_groth16_verify(const ph_verifying_key *key, const ph_proof *proof,
                            ph_scalar_source public_values, ph_job *job)
{
    equation e = {
        .curve = key->backend->curve,
        .proof = {{"A", PH_G1, &proof->a}, {"B", PH_G2, &proof->b}, {"C", PH_G1, &proof->c}},
        .in_g1 = {proof->a, key->alpha, {{0}}, proof->c},
        .in_g2 = {proof->b, key->beta, key->gamma, key->delta},
    };
    for (size_t i = 0; i < PROOF_POINTS; i++)
        PH_TRY(check_point(&e, i, false, &job->error));
    e.curve->group[PH_G1]->negate(&e.in_g1[0], &proof->a);
    PH_TRY(sum_inputs(&e.in_g1[2], key, public_values, job));
    PH_TRY(ph_job_run(job, PROOF_POINTS + PAIRINGS, work_on_equation, &e));

    static const ph_gt one = {{1}};
    ph_gt product;
    e.curve->pairing->finish(&product, e.miller_values, PAIRINGS);
    if (memcmp(&product, &one, sizeof one) != 0)
        return ph_fail(&job->error, PH_INVALID, "the pairing equation does not hold");
    return PH_OK;
}
