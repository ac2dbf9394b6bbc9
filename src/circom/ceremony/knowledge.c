#include "circom/ceremony/knowledge.h"

#include "circom/ceremony/draws.h"

ph_status ph_claim_knowledge(ph_ratio claims[2], const ph_knowledge_proof *proof, const ph_point *r,
                             const ph_point *before, const ph_point *after, const ph_curve *curve,
                             ph_error *error)
{
    const ph_point *const in_g1[] = {&proof->s, &proof->xs, after};
    for (size_t i = 0; i < PH_LENGTH(in_g1); i++)
        PH_TRY(ph_admit_point(curve->group[PH_G1], in_g1[i], "a point in G1", error));
    PH_TRY(ph_admit_point(curve->group[PH_G2], &proof->xr, "a point in G2", error));
    claims[0] = (ph_ratio){{proof->s, proof->xs}, {*r, proof->xr}};
    claims[1] = (ph_ratio){{*before, *after}, {*r, proof->xr}};
    return PH_OK;
}

ph_status ph_replay_beacon(const ph_origin *origin, const ph_knowledge_proof *proofs, size_t count,
                           const ph_curve *curve, ph_job *job)
{
    assert(count <= PH_MOST_BEACON_SECRETS);
    if (!origin->is_beacon)
        return PH_OK;
    ph_draws draws;
    PH_TRY(ph_draws_from_beacon(&draws, origin, job));
    ph_scalar secrets[PH_MOST_BEACON_SECRETS];
    for (size_t i = 0; i < count; i++) {
        ph_mont_scalar drawn;
        ph_draw_scalar(&draws, &drawn, curve->fr);
        curve->fr->from_montgomery(&secrets[i], &drawn);
    }
    for (size_t i = 0; i < count; i++) {
        ph_knowledge_proof expected = proofs[i];
        ph_start_knowledge_proof(&expected, &draws, &secrets[i], curve);
        if (memcmp(&expected, &proofs[i], sizeof expected) != 0)
            return ph_fail(&job->error, PH_INVALID,
                           "the secret is not the one that its beacon gives");
    }
    return PH_OK;
}

ph_status ph_blame_contribution(ph_status status, size_t index, const ph_origin *origin,
                                ph_error *error)
{
    if (status == PH_INVALID && origin->name[0])
        ph_error_prefix(error, "in contribution %zu (%s), ", index + 1, origin->name);
    else if (status == PH_INVALID)
        ph_error_prefix(error, "in contribution %zu, ", index + 1);
    return status;
}
