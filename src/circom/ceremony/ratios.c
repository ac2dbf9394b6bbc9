#include "circom/ceremony/ratios.h"

#include "circom/ceremony/weights.h"
#include "kernel/multi_pairing.h"

typedef struct {
    const ph_group *g1;
    const ph_ratio *ratios;
    ph_scalar_source weights;
} equation;

/* Each claim gives two pairs, whose product is one if it is true. */
static void read_pair(const void *data, ph_point *in_g1, ph_point *in_g2, size_t index)
{
    const equation *e = data;
    const ph_ratio *ratio = &e->ratios[index / 2];
    ph_scalar weight;
    ph_scalars_read(&e->weights, &weight, index / 2, 1);
    e->g1->combine_var(in_g1, &ratio->in_g1[index % 2], &weight, 1);
    if (index % 2 == 1)
        e->g1->negate(in_g1, in_g1);
    *in_g2 = ratio->in_g2[1 - index % 2];
}

static ph_status check_all(bool *hold, const ph_ratio *ratios, size_t count, const ph_curve *curve,
                           ph_job *job)
{
    static const ph_gt one = {{1}};
    ph_weights weights;
    PH_TRY(ph_weights_draw(&weights, &job->error));
    const equation e = {curve->group[PH_G1], ratios, ph_weights_source(&weights, count)};
    ph_gt product;
    PH_TRY(ph_multi_pairing(curve, &product, read_pair, &e, 2 * count, job));
    *hold = memcmp(&product, &one, sizeof one) == 0;
    return PH_OK;
}

ph_status ph_find_false_ratio(size_t *index, const ph_ratio *ratios, size_t count,
                              const ph_curve *curve, ph_job *job)
{
    bool hold = false;
    PH_TRY(check_all(&hold, ratios, count, curve, job));
    *index = hold ? count : 0;
    for (size_t end = count; end - *index > 1;) {
        const size_t middle = (*index + end) / 2;
        PH_TRY(check_all(&hold, ratios + *index, middle - *index, curve, job));
        if (hold)
            *index = middle;
        else
            end = middle;
    }
    return PH_OK;
}

uint64_t ph_ratios_bytes(size_t count, const ph_job *job)
{
    return ph_buffers_footprint(count * sizeof(ph_ratio) + ph_multi_pairing_bytes(2 * count, job),
                                2);
}

ph_status ph_admit_point(const ph_group *group, const ph_point *point, const char *name,
                         ph_error *error)
{
    if (ph_point_is_infinity_var(group, point))
        return ph_fail(error, PH_INVALID, "%s is the point at infinity", name);
    const ph_point_fault fault = group->check_var(point);
    return fault == PH_POINT_VALID
               ? PH_OK
               : ph_fail(error, PH_INVALID, "%s %s", name, ph_point_fault_text(fault));
}
