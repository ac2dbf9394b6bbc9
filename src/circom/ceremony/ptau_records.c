#include "circom/ceremony/ptau_records.h"

#include "circom/ceremony/draws.h"
#include "circom/ceremony/knowledge.h"

#include <blake2.h>

/* A record's claims, in the order in which claim_record makes them. */
static const char *const FAILURES[] = {
    "the proof of knowledge of tau is false",
    "tau in G1 is not the previous one times the secret",
    "the proof of knowledge of alpha is false",
    "alpha is not the previous one times the secret",
    "the proof of knowledge of beta is false",
    "beta in G1 is not the previous one times the secret",
    "tau in G2 is not the previous one times the secret",
    "beta in G2 is not the previous one times the secret",
};
enum { CLAIMS = PH_LENGTH(FAILURES) };

static ph_status hash_generators(ph_point_hasher *hasher, const ph_group *group, uint64_t count,
                                 ph_job *job)
{
    enum { BLOCK = 128 };
    uint8_t block[BLOCK * sizeof(ph_point)];
    for (size_t i = 0; i < BLOCK; i++)
        ph_encode_for_hash(
            group, memcpy(block + i * group->point_bytes, group->generator, group->point_bytes));
    for (uint64_t done = 0; done < count; done += BLOCK) {
        const size_t size = ph_min(BLOCK, count - done) * group->point_bytes;
        ph_hash_bytes(hasher, block, size);
        PH_TRY(ph_job_advance(job, size));
    }
    return PH_OK;
}

ph_status ph_first_challenge(ph_ceremony_hash *challenge, const ph_curve *curve, unsigned power,
                             ph_job *job)
{
    /* The code below gives this for the Perpetual Powers of Tau, after hashing 96 GiB. Most
     * published files come from that ceremony. */
    static const char of_bn254_28[] =
        "93da91920d5a54a8a0fde55cd9dc3a10c4f3eef768b62c0948741370864254b4"
        "c1920f3f29d4ebc0ef3acecf2e2db63a755713d77e1ed77347a56fbc317c7a93";
    if (curve->id == PH_BN254 && power == 28) {
        sodium_hex2bin(challenge->bytes, sizeof *challenge, of_bn254_28, sizeof of_bn254_28 - 1,
                       NULL, NULL, NULL);
        return PH_OK;
    }
    const ph_group *g1 = curve->group[PH_G1];
    const ph_group *g2 = curve->group[PH_G2];
    const uint64_t size = ph_power_of_two(power);
    ph_point_hasher hasher;
    ph_hash_start(&hasher);
    const ph_ceremony_hash of_nothing = ph_hash_so_far(&hasher);
    ph_hash_bytes(&hasher, &of_nothing, sizeof of_nothing);
    ph_job_expect(job, size * (4 * g1->point_bytes + g2->point_bytes));
    PH_TRY(hash_generators(&hasher, g1, 2 * size - 1, job));
    PH_TRY(hash_generators(&hasher, g2, size, job));
    PH_TRY(hash_generators(&hasher, g1, 2 * size, job));
    PH_TRY(hash_generators(&hasher, g2, 1, job));
    *challenge = ph_hash_so_far(&hasher);
    return PH_OK;
}

ph_point ph_ptau_proof_point(const ph_knowledge_proof *proof, ph_ptau_secret secret,
                             const ph_ceremony_hash *challenge, const ph_curve *curve)
{
    ph_point_hasher hasher;
    ph_hash_start(&hasher);
    ph_hash_bytes(&hasher, &(uint8_t){(uint8_t)secret}, 1);
    ph_hash_bytes(&hasher, challenge, sizeof *challenge);
    ph_hash_point(&hasher, curve->group[PH_G1], &proof->s);
    ph_hash_point(&hasher, curve->group[PH_G1], &proof->xs);
    const ph_ceremony_hash hash = ph_hash_so_far(&hasher);
    return ph_hash_to_g2(&hash, curve);
}

static void absorb(blake2b_state *state, const ph_group *group, ph_point point)
{
    ph_encode_for_hash(group, &point);
    blake2b_update(state, (const uint8_t *)&point, group->point_bytes);
}

/* libb2 can resume a hash from its state, and libsodium cannot. */
ph_ceremony_hash ph_response_hash(const ph_ptau_record *record, const ph_curve *curve)
{
    ph_ceremony_hash hash;
    blake2b_state state;
    blake2b_init(&state, sizeof hash);
    memcpy(state.h, record->response.chain, sizeof state.h);
    state.t[0] = record->response.compressed_bytes;
    blake2b_update(&state, record->response.buffer, record->response.buffered_bytes);
    for (size_t i = 0; i < PH_PTAU_SECRET_COUNT; i++) {
        absorb(&state, curve->group[PH_G1], record->proofs[i].s);
        absorb(&state, curve->group[PH_G1], record->proofs[i].xs);
    }
    for (size_t i = 0; i < PH_PTAU_SECRET_COUNT; i++)
        absorb(&state, curve->group[PH_G2], record->proofs[i].xr);
    blake2b_final(&state, hash.bytes, sizeof hash);
    return hash;
}

typedef struct {
    const ph_ptau_record *records;
    const ph_curve *curve;
    ph_ptau_record start; /* The state before the first contribution. */
    ph_ratio *claims;
} chain;

static ph_status claim(const chain *c, size_t index, ph_error *error)
{
    const ph_ptau_record *record = &c->records[index];
    const ph_ptau_record *before = index > 0 ? record - 1 : &c->start;
    ph_ratio *claims = c->claims + index * CLAIMS;
    for (ph_ptau_secret i = 0; i < PH_PTAU_SECRET_COUNT; i++, claims += 2) {
        const ph_knowledge_proof *proof = &record->proofs[i];
        const ph_point r = ph_ptau_proof_point(proof, i, &before->next_challenge, c->curve);
        PH_TRY(ph_claim_knowledge(claims, proof, &r, &before->in_g1[i], &record->in_g1[i], c->curve,
                                  error));
    }
    PH_TRY(ph_admit_point(c->curve->group[PH_G2], &record->tau_g2, "tau in G2", error));
    PH_TRY(ph_admit_point(c->curve->group[PH_G2], &record->beta_g2, "beta in G2", error));
    const ph_knowledge_proof *tau = &record->proofs[PH_TAU];
    const ph_knowledge_proof *beta = &record->proofs[PH_BETA];
    claims[0] = (ph_ratio){{tau->s, tau->xs}, {before->tau_g2, record->tau_g2}};
    claims[1] = (ph_ratio){{beta->s, beta->xs}, {before->beta_g2, record->beta_g2}};
    return PH_OK;
}

static ph_status claim_record(void *context, uint64_t index, unsigned worker, ph_error *error)
{
    (void)worker;
    const chain *c = context;
    return ph_blame_contribution(claim(c, index, error), index, &c->records[index].origin, error);
}

static ph_status check_chain(chain *c, size_t count, ph_job *job)
{
    ph_job_expect(job, count);
    PH_TRY(ph_job_run(job, count, claim_record, c));
    size_t failed = 0;
    PH_TRY(ph_find_false_ratio(&failed, c->claims, count * CLAIMS, c->curve, job));
    if (failed < count * CLAIMS) {
        ph_error_set(&job->error, "%s", FAILURES[failed % CLAIMS]);
        return ph_blame_contribution(PH_INVALID, failed / CLAIMS,
                                     &c->records[failed / CLAIMS].origin, &job->error);
    }
    for (size_t i = 0; i < count; i++) {
        const ph_ptau_record *record = &c->records[i];
        const ph_status status =
            ph_replay_beacon(&record->origin, record->proofs, PH_PTAU_SECRET_COUNT, c->curve, job);
        PH_TRY(ph_blame_contribution(status, i, &record->origin, &job->error));
    }
    return PH_OK;
}

ph_status ph_check_ptau_records(const ph_ptau *ptau, const ph_curve *curve, ph_job *job)
{
    const ph_point g1 = ph_generator(curve->group[PH_G1]);
    const ph_point g2 = ph_generator(curve->group[PH_G2]);
    chain c = {ptau->history.records, curve,
               .start = {.in_g1 = {g1, g1, g1}, .tau_g2 = g2, .beta_g2 = g2}};
    ph_job_phase(job, "records");
    PH_TRY(ph_first_challenge(&c.start.next_challenge, curve, ptau->ceremony_power, job));
    ph_buffer claims;
    PH_TRY(ph_buffer_create(&claims, ptau->history.count * CLAIMS, sizeof(ph_ratio), &job->error));
    c.claims = claims.data;
    const ph_status status = check_chain(&c, ptau->history.count, job);
    ph_buffer_free(&claims);
    return status;
}

uint64_t ph_ptau_records_bytes(const ph_ptau *ptau, const ph_job *job)
{
    return ph_ratios_bytes(ptau->history.count * CLAIMS, job);
}
