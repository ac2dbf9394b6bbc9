/* On the coset, ab - c is h times the constant z = shift^n - 1. So coefficient j of h is the sum
 * over i of value i times shift^-j * root^-ij / nz, and the new points are the transform by 1/root
 * of the old ones times shift^-j / nz. */
#include "circom/import/coset_basis.h"

enum { PER_TASK = 64 };

typedef struct {
    ph_point *points;
    const ph_group *group;
    const ph_scalar_field *field;
    uint64_t count; /* Of points to scale, or of butterflies. */
    uint64_t half;  /* The distance between a butterfly's points. */
    ph_mont_scalar scale, ratio;
} pass;

/* Multiplies a point by scale * ratio^exponent. */
static void multiply(const pass *p, ph_point *point, uint64_t exponent)
{
    ph_mont_scalar factor = ph_mont_pow(p->field, &p->ratio, exponent);
    p->field->mont_mul(&factor, &factor, &p->scale);
    ph_scalar plain;
    p->field->from_montgomery(&plain, &factor);
    p->group->combine_var(point, point, &plain, 1);
}

static ph_status scale_points(void *context, uint64_t index, unsigned worker, ph_error *error)
{
    (void)worker, (void)error;
    const pass *p = context;
    for (uint64_t j = index * PER_TASK; j < ph_min((index + 1) * PER_TASK, p->count); j++)
        multiply(p, &p->points[j], j);
    return PH_OK;
}

static ph_status run_butterflies(void *context, uint64_t index, unsigned worker, ph_error *error)
{
    (void)worker, (void)error;
    const pass *p = context;
    for (uint64_t i = index * PER_TASK; i < ph_min((index + 1) * PER_TASK, p->count); i++) {
        const uint64_t place = i % p->half;
        ph_point *low = &p->points[2 * i - place];
        ph_point *high = low + p->half;
        ph_point negated = {{0}};
        p->group->negate(&negated, high);
        ph_point_add_var(p->group, &negated, low, &negated);
        ph_point_add_var(p->group, low, low, high);
        *high = negated;
        multiply(p, high, place);
    }
    return PH_OK;
}

static void reverse_index_bits(ph_point *points, unsigned log_size)
{
    for (uint64_t i = 0; i < ph_power_of_two(log_size); i++) {
        uint64_t j = 0;
        for (unsigned bit = 0; bit < log_size; bit++)
            j = 2 * j + (i >> bit & 1);
        if (i < j) {
            const ph_point kept = points[i];
            points[i] = points[j];
            points[j] = kept;
        }
    }
}

ph_status ph_to_coset_basis(ph_point *points, const ph_qap *qap, const ph_curve *curve, ph_job *job)
{
    const ph_scalar_field *field = curve->fr;
    const uint64_t size = ph_qap_size(qap);
    const uint64_t scaling_tasks = ph_divide_up(size, PER_TASK);
    const uint64_t stage_tasks = ph_divide_up(size / 2, PER_TASK);
    ph_job_expect(job, scaling_tasks + qap->log_size * stage_tasks);

    const ph_mont_scalar vanishing = ph_qap_vanishing(qap, field, &qap->shift);
    ph_mont_scalar divisor = ph_mont_from_u64(field, size);
    field->mont_mul(&divisor, &divisor, &vanishing);
    pass p = {points,
              curve->group[PH_G1],
              field,
              size,
              .scale = ph_mont_inverse_var(field, &divisor),
              .ratio = ph_mont_inverse_var(field, &qap->shift)};
    PH_TRY(ph_job_run(job, scaling_tasks, scale_points, &p));

    p.count = size / 2;
    p.scale = field->one;
    p.ratio = ph_mont_inverse_var(field, &qap->root);
    for (p.half = size / 2; p.half > 0; p.half /= 2) {
        PH_TRY(ph_job_run(job, stage_tasks, run_butterflies, &p));
        field->mont_mul(&p.ratio, &p.ratio, &p.ratio);
    }
    reverse_index_bits(points, qap->log_size);
    return PH_OK;
}
