#include "groth16/blind.h"

#include "base/declassify.h"
#include "groth16/random.h"

typedef struct {
    const ph_group *group;
    ph_point *out;
    ph_point points[PH_MOST_COMBINED];
    ph_scalar scalars[PH_MOST_COMBINED];
    size_t count;
} combination;

typedef struct {
    ph_scalar t_and_u[2];
    ph_mont_scalar factor; /* t, and then its inverse. */
    ph_scalar t_inverse;
    ph_scalar tu;
    combination combinations[3];
} secrets;

static ph_status combine(void *context, uint64_t index, unsigned worker, ph_error *error)
{
    (void)worker, (void)error;
    const combination *c = (const combination *)context + index;
    c->group->combine(c->out, c->points, c->scalars, c->count);
    ph_wipe_stack();
    return PH_OK;
}

static ph_status blind(secrets *s, ph_proof *blinded, const ph_proof *secret,
                       const ph_verifying_key *key, ph_job *job)
{
    const ph_curve *curve = key->backend->curve;
    const ph_scalar_field *field = curve->fr;
    PH_TRY(ph_random_scalars(field, s->t_and_u, 2, &job->error));
    const ph_scalar *t = &s->t_and_u[0];
    const ph_scalar *u = &s->t_and_u[1];
    field->to_montgomery(&s->factor, t);
    field->mixed_mul(&s->tu, u, &s->factor);
    field->invert(&s->factor, &s->factor);
    field->from_montgomery(&s->t_inverse, &s->factor);

    const ph_group *g1 = curve->group[PH_G1];
    const ph_group *g2 = curve->group[PH_G2];
    s->combinations[0] = (combination){g2, &blinded->b, {secret->b, key->delta}, {*t, s->tu}, 2};
    s->combinations[1] = (combination){g1, &blinded->c, {secret->c, secret->a}, {{{1}}, *u}, 2};
    s->combinations[2] = (combination){g1, &blinded->a, {secret->a}, {s->t_inverse}, 1};
    return ph_job_run(job, PH_LENGTH(s->combinations), combine, s->combinations);
}

ph_status ph_groth16_blind(ph_proof *blinded, const ph_proof *secret, const ph_verifying_key *key,
                           ph_job *job)
{
    const ph_group *g1 = key->backend->curve->group[PH_G1];
    const ph_group *g2 = key->backend->curve->group[PH_G2];
    if (ph_point_is_infinity_var(g2, &key->delta))
        return ph_fail(&job->error, PH_UNSAFE_KEY,
                       "the key's delta is infinity, so a proof could reveal the witness");
    /* Off the curve, the formulas are no group law, and blinding would promise nothing. */
    bool are_on_curve = (int)g1->is_on_curve(&secret->a) & (int)g2->is_on_curve(&secret->b) &
                        (int)g1->is_on_curve(&secret->c);
    ph_declassify(&are_on_curve, sizeof are_on_curve); /* The status shows it anyway. */
    if (!are_on_curve)
        return ph_fail(&job->error, PH_INVALID, "a point is not on the curve");
    secrets s;
    const ph_status status = blind(&s, blinded, secret, key, job);
    explicit_bzero(&s, sizeof s);
    PH_TRY(status);
    ph_declassify(&blinded->a, sizeof blinded->a); /* It is uniform, whatever the witness. */
    /* Checked afterwards, this also catches an A of small order that t happened to annihilate. */
    if (ph_point_is_infinity_var(g1, &blinded->a))
        return ph_fail(&job->error, PH_UNSAFE_KEY,
                       "the key makes point A infinity, so a proof could reveal the witness");
    return PH_OK;
}
