#include "circom/key_trust.h"

/* A ceremony starts with every secret at one, and so with each of these points at its generator. */
const char *ph_verifying_key_warning(const ph_curve *curve, const ph_point *alpha,
                                     const ph_point *gamma, const ph_point *delta)
{
    const ph_group *g1 = curve->group[PH_G1];
    if (memcmp(alpha, g1->generator, g1->point_bytes) == 0)
        return "this key's .ptau had no contribution, so anyone can forge proofs under it. Make "
               "the key again, from a published .ptau.";
    if (memcmp(gamma, delta, sizeof *gamma) == 0)
        return "gamma equals delta, so anyone can forge proofs under this key. It has no "
               "contribution yet, and `proofhouse zkey contribute` adds one.";
    return NULL;
}

ph_key_trust ph_judge_key(const ph_zkey_file *key, const ph_key_history *history)
{
    const ph_key_constants *constants = &key->constants;
    const char *warning =
        ph_verifying_key_warning(&ph_curves_portable[key->shape.curve], &constants->alpha_g1,
                                 &constants->gamma_g2, &constants->delta_g2);
    if (warning)
        return (ph_key_trust){warning, true};
    if (!history)
        return (ph_key_trust){"this key's record of contributions is missing or unreadable, so "
                              "nothing shows who can forge proofs under it.",
                              true};
    /* No ceremony changes gamma, so a key that has lost its hash is not taken for one of these. */
    const ph_group *g2 = ph_curves_portable[key->shape.curve].group[PH_G2];
    if (ph_is_zero(&history->circuit_hash, sizeof history->circuit_hash) &&
        memcmp(&constants->gamma_g2, g2->generator, g2->point_bytes) != 0)
        return (ph_key_trust){"this key records no ceremony, so it is for development only. "
                              "Whoever drew its secrets could forge proofs.",
                              false};
    for (size_t i = 0; i < history->count; i++) {
        if (!history->records[i].origin.is_beacon)
            return (ph_key_trust){0};
    }
    return (ph_key_trust){
        "this key has no secret contribution, so anyone can forge proofs under "
        "it. A beacon is public, and does not count. `proofhouse zkey contribute` adds one.",
        true};
}

ph_status ph_read_key_trust(ph_key_trust *trust, const ph_zkey_file *key, ph_error *error)
{
    ph_key_history history;
    const ph_status status = ph_key_history_read(&history, key, error);
    *trust = ph_judge_key(key, status == PH_OK ? &history : NULL);
    ph_key_history_free(&history);
    return status == PH_BAD_INPUT ? PH_OK : status;
}
