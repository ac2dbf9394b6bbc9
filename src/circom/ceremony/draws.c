#include "circom/ceremony/draws.h"

#include "base/declassify.h"
#include "base/entropy.h"

enum { LOG_HASHES_PER_POLL = 16 };

/* The key is the seed's first eight words, each with its bytes reversed. */
static void start(ph_draws *draws, const uint8_t *seed)
{
    *draws = (ph_draws){0};
    for (size_t i = 0; i < sizeof draws->key; i++)
        draws->key[i] = seed[i ^ 3];
}

ph_status ph_draws_from_system(ph_draws *draws, const void *entropy, size_t size, ph_error *error)
{
    uint8_t random[crypto_generichash_KEYBYTES_MAX];
    uint8_t seed[sizeof draws->key];
    PH_TRY(ph_random_bytes(random, sizeof random, error));
    crypto_generichash(seed, sizeof seed, entropy, size, random, sizeof random);
    start(draws, seed);
    explicit_bzero(random, sizeof random);
    explicit_bzero(seed, sizeof seed);
    return PH_OK;
}

ph_status ph_draws_from_beacon(ph_draws *draws, const ph_origin *origin, ph_job *job)
{
    if (origin->exponent > PH_MOST_BEACON_EXPONENT)
        return ph_fail(&job->error, PH_BAD_INPUT,
                       "a beacon is hashed 2^%u times, and the limit is 2^%u", origin->exponent,
                       PH_MOST_BEACON_EXPONENT);
    const uint64_t count = ph_power_of_two(origin->exponent);
    ph_job_phase(job, "beacon");
    ph_job_expect(job, count >> LOG_HASHES_PER_POLL);
    uint8_t hash[crypto_hash_sha256_BYTES];
    crypto_hash_sha256(hash, origin->beacon, origin->beacon_size);
    for (uint64_t done = 1; done < count; done++) {
        crypto_hash_sha256(hash, hash, sizeof hash);
        if (done % ph_power_of_two(LOG_HASHES_PER_POLL) == 0)
            PH_TRY(ph_job_advance(job, 1));
    }
    start(draws, hash);
    return PH_OK;
}

static uint32_t draw_word(ph_draws *draws)
{
    static const uint8_t nonce[crypto_stream_chacha20_NONCEBYTES];
    const size_t index = draws->words_drawn % PH_LENGTH(draws->block);
    if (index == 0) {
        uint8_t *block = memset(draws->block, 0, sizeof draws->block);
        crypto_stream_chacha20_xor_ic(block, block, sizeof draws->block, nonce,
                                      draws->words_drawn / PH_LENGTH(draws->block), draws->key);
    }
    draws->words_drawn++;
    return draws->block[index];
}

/* Draws words below the modulus, which are then taken to be in Montgomery form. */
static void draw_element(ph_draws *draws, uint64_t *words, const uint64_t *modulus, size_t count)
{
    for (bool is_reduced = false; !is_reduced;) {
        for (size_t i = 0; i < count; i++) {
            words[i] = (uint64_t)draw_word(draws) << 32;
            words[i] |= draw_word(draws);
        }
        words[count - 1] &= UINT64_MAX >> __builtin_clzll(modulus[count - 1]);
        uint64_t difference[PH_MOST_WORDS];
        is_reduced = ph_words_sub(difference, words, modulus, count);
        explicit_bzero(difference, sizeof difference);
        ph_declassify(&is_reduced, sizeof is_reduced); /* It tells nothing of the next draw. */
    }
}

void ph_draw_scalar(ph_draws *draws, ph_mont_scalar *scalar, const ph_scalar_field *field)
{
    draw_element(draws, scalar->word, field->modulus.word, PH_SCALAR_WORDS);
}

/* Whether y exceeds its negative. In G2 the imaginary parts decide, unless they are zero. */
static bool has_high_y(const ph_group *group, const ph_point *point)
{
    const size_t words = group->point_bytes / 2 / sizeof(uint64_t);
    ph_point plain;
    ph_point negated;
    group->to_plain(&plain, point);
    group->negate(&negated, &plain);
    return ph_words_less_var(negated.word + words, plain.word + words, words);
}

ph_point ph_draw_point(ph_draws *draws, const ph_curve *curve, ph_group_id group_id)
{
    const ph_group *group = curve->group[group_id];
    ph_point point = {{0}};
    bool wants_high_y = false;
    do {
        for (size_t part = 0; part < (group_id == PH_G1 ? 1 : 2); part++)
            draw_element(draws, point.word + part * curve->base_words, group->modulus,
                         curve->base_words);
        wants_high_y = draw_word(draws) & 1;
        ph_declassify(&point, sizeof point);
        ph_declassify(&wants_high_y, sizeof wants_high_y);
    } while (!group->solve_for_y_var(&point));
    if (has_high_y(group, &point) != wants_high_y)
        group->negate(&point, &point);
    group->multiply_by_cofactor_var(&point);
    return point;
}

ph_point ph_hash_to_g2(const ph_ceremony_hash *hash, const ph_curve *curve)
{
    ph_draws draws;
    start(&draws, hash->bytes);
    return ph_draw_point(&draws, curve, PH_G2);
}

void ph_start_knowledge_proof(ph_knowledge_proof *proof, ph_draws *draws, const ph_scalar *secret,
                              const ph_curve *curve)
{
    proof->s = ph_draw_point(draws, curve, PH_G1);
    curve->group[PH_G1]->combine(&proof->xs, &proof->s, secret, 1);
    ph_declassify(&proof->xs, sizeof proof->xs);
}
