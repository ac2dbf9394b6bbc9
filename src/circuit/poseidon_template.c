/* ph_poseidon_kernel, for one instruction set.
 *
 * The witness is plain, so the state is kept plain too. The matrices are factors, which keep the
 * radix of what they multiply. An S-box brings one copy of its input into the lane radix, and each
 * power is then a plain value times a value in that radix, which is plain. */
#include "circuit/poseidon_kernel.h"
#include "field/lanes.h"

enum { WIDEST = PH_MOST_KERNEL_INPUTS + 1, MOST_WEIGHT = 12, MOST_ADDITIONS = MOST_WEIGHT - 1 };
_Static_assert(WIDEST <= MOST_WEIGHT, "a sum over the state needs no reduction on the way");

typedef struct {
    fv tag_output;
    fv keys[2 * PH_HALF_FULL_ROUNDS * WIDEST + PH_MOST_PARTIAL_ROUNDS];
    size_t width;
    size_t partial_rounds;
    fv_factor lane_radix;
    fv_factor mix[WIDEST * WIDEST];
    fv_factor mix_before_partial[WIDEST * WIDEST];
    fv_factor sparse[PH_MOST_PARTIAL_ROUNDS * (2 * WIDEST - 1)];
} constants;

_Static_assert(sizeof(constants) <= PH_POSEIDON_TABLE_BYTES, "the table has room");

typedef struct {
    fv state[WIDEST];
    const constants *of;
    fp *copies[FV_LANES];
    uint32_t next_wire;
    const fv *next_key;
} sponge;

static void splat_plain(fv *r, const ph_mont_scalar *value)
{
    fp plain;
    fp_from_montgomery(&plain, (const fp *)value);
    fv_load(r, &plain, 1);
}

static void make_factors(fv_factor *factors, const ph_mont_scalar *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        fv_factor_init(&factors[i], (const fp *)&values[i]);
}

/* The factor that turns 1 into these words. */
static void make_radix_factor(fv_factor *factor, const fp *one)
{
    fp radix;
    fp_to_montgomery(&radix, one);
    fv_factor_init(factor, &radix);
}

static void prepare(void *table, const ph_poseidon_parameters *of)
{
    assert(of->width <= WIDEST && of->partial_rounds <= PH_MOST_PARTIAL_ROUNDS);
    constants *c = table;
    c->width = of->width;
    c->partial_rounds = of->partial_rounds;
    splat_plain(&c->tag_output, &of->tag_output);
    for (size_t i = 0; i < of->width * 2 * PH_HALF_FULL_ROUNDS + of->partial_rounds; i++)
        splat_plain(&c->keys[i], &of->keys[i]);
    make_factors(c->mix, of->mix, of->width * of->width);
    make_factors(c->mix_before_partial, of->mix_before_partial, of->width * of->width);
    make_factors(c->sparse, of->sparse, of->partial_rounds * (2 * of->width - 1));

    fp one = FP_ONE;
    fv ones;
    fv_splat(&ones, &one);
    fv_store(&one, &ones, 1);
    make_radix_factor(&c->lane_radix, &one);
}

static void load_wire(fv *r, const sponge *s, uint32_t wire)
{
    const fp *sources[FV_LANES];
    PH_UNROLL
    for (size_t lane = 0; lane < FV_LANES; lane++)
        sources[lane] = s->copies[lane] + wire;
    fv_gather(r, sources);
}

/* `a` is tight. */
static void append_wire(sponge *s, const fv *a)
{
    fp *targets[FV_LANES];
    PH_UNROLL
    for (size_t lane = 0; lane < FV_LANES; lane++)
        targets[lane] = s->copies[lane] + s->next_wire;
    fv_scatter(targets, a);
    s->next_wire++;
}

/* Replaces `x` by its fifth power plus the key, which may be null. The result is tight. */
static void apply_sbox(sponge *s, fv *x, const fv *key)
{
    fv scaled;
    fv scaled_square;
    fv square;
    fv fourth;
    fv_mul_factor(&scaled, x, &s->of->lane_radix);
    fv_mul(&square, x, &scaled);
    fv_sqr(&scaled_square, &scaled);
    fv_mul(&fourth, &square, &scaled_square);
    fv_mul(x, &fourth, &scaled);
    if (key) {
        fv_add(x, x, key);
        fv_reduce(x, x);
    }
    append_wire(s, &square);
    append_wire(s, &fourth);
    append_wire(s, x);
}

/* The first `count` elements are tight. Each gets a wire before its S-box. */
static void substitute(sponge *s, size_t count, bool has_keys)
{
    for (size_t i = 0; i < count; i++) {
        append_wire(s, &s->state[i]);
        apply_sbox(s, &s->state[i], has_keys ? s->next_key++ : NULL);
    }
}

/* The result is tight. */
static void dot_state(fv *r, const sponge *s, const fv_factor *row)
{
    fv sum;
    fv_mul_factor(&sum, &s->state[0], &row[0]);
    for (size_t i = 1; i < s->of->width; i++) {
        fv product;
        fv_mul_factor(&product, &s->state[i], &row[i]);
        fv_add(&sum, &sum, &product);
    }
    fv_reduce(r, &sum);
}

static void mix(sponge *s, const fv_factor *matrix)
{
    const size_t width = s->of->width;
    fv mixed[WIDEST];
    for (size_t i = 0; i < width; i++)
        dot_state(&mixed[i], s, matrix + i * width);
    memcpy(s->state, mixed, width * sizeof *mixed);
}

/* Element 0 comes out tight. The others do only every few rounds, and after the last. */
static void mix_sparsely(sponge *s, size_t round)
{
    const size_t width = s->of->width;
    const fv_factor *entries = s->of->sparse + round * (2 * width - 1);
    const bool reduces = (s->of->partial_rounds - 1 - round) % MOST_ADDITIONS == 0;
    fv first;
    dot_state(&first, s, entries);
    for (size_t i = 1; i < width; i++) {
        fv product;
        fv_mul_factor(&product, &s->state[0], &entries[width + i - 1]);
        fv_add(&s->state[i], &s->state[i], &product);
        if (reduces)
            fv_reduce(&s->state[i], &s->state[i]);
    }
    s->state[0] = first;
}

static void hash_lanes(sponge *s, const uint32_t *inputs)
{
    const constants *c = s->of;
    s->next_key = c->keys + 2 * c->width;
    s->state[0] = c->tag_output;
    for (size_t i = 1; i < c->width; i++) {
        load_wire(&s->state[i], s, inputs[i - 1]);
        fv_add(&s->state[i], &s->state[i], &c->keys[i]);
        apply_sbox(s, &s->state[i], &c->keys[c->width + i]);
    }
    for (size_t round = 1; round < PH_HALF_FULL_ROUNDS; round++) {
        mix(s, c->mix);
        substitute(s, c->width, true);
    }
    mix(s, c->mix_before_partial);
    for (size_t round = 0; round < c->partial_rounds; round++) {
        substitute(s, 1, true);
        mix_sparsely(s, round);
    }
    for (size_t round = 1; round < PH_HALF_FULL_ROUNDS; round++) {
        substitute(s, c->width, true);
        mix(s, c->mix);
    }
    substitute(s, c->width, false);
    dot_state(&s->state[0], s, c->mix + c->width);
    append_wire(s, &s->state[0]);
}

/* Spare lanes repeat the last copy, and so write the same values to the same place. */
static uint32_t hash(ph_scalar *const *copies, size_t count, uint32_t first, const uint32_t *inputs,
                     const void *table)
{
    assert(count >= 1);
    sponge s = {.of = table};
    for (size_t done = 0; done < count; done += FV_LANES) {
        for (size_t lane = 0; lane < FV_LANES; lane++)
            s.copies[lane] = (fp *)copies[ph_min(done + lane, count - 1)];
        s.next_wire = first;
        hash_lanes(&s, inputs);
    }
    explicit_bzero(s.state, sizeof s.state);
    return s.next_wire - 1;
}

static void to_montgomery(ph_mont_scalar *out, const ph_scalar *plain, size_t count)
{
    const fp one = FP_ONE;
    fv_factor radix;
    make_radix_factor(&radix, &one);
    for (size_t done = 0; done < count; done += FV_LANES) {
        fv values;
        fv_load(&values, (const fp *)plain + done, count - done);
        fv_mul_factor(&values, &values, &radix);
        fv_store((fp *)out + done, &values, count - done);
    }
}

const ph_poseidon_kernel PH_INSTANCE(ph_poseidon_kernel) = {prepare, hash, to_montgomery};
