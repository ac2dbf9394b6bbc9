#include "support/big.h"

#include "support/random.h"
#include "support/testing.h"

#include <gmp.h>

/* A read-only integer that lasts to the end of the block. */
#define VIEW(a) mpz_roinit_n((mpz_t){{0}}, (a).word, BIG_WORDS)

/* Kept between calls, since allocating would cost more than the arithmetic. */
static mpz_ptr scratch(void)
{
    static mpz_t value;
    static bool is_ready;
    if (!is_ready)
        mpz_init(value);
    is_ready = true;
    return value;
}

static big result(void)
{
    assert_true(mpz_sgn(scratch()) >= 0);
    return big_from_words(mpz_limbs_read(scratch()), mpz_size(scratch()));
}

static big result_modulo(big modulus)
{
    mpz_mod(scratch(), scratch(), VIEW(modulus));
    return result();
}

big big_from_words(const void *words, size_t count)
{
    assert_true(count <= BIG_WORDS);
    big a = {{0}};
    memcpy(a.word, words, count * sizeof(uint64_t));
    return a;
}

big big_from_scalar(ph_scalar scalar)
{
    return big_from_words(scalar.word, PH_SCALAR_WORDS);
}

big big_from_text(const char *text)
{
    assert_int_equal(mpz_set_str(scratch(), text, 0), 0);
    return result();
}

void big_to_words(void *words, size_t count, big a)
{
    assert_true(big_bit_length(a) <= 64 * count);
    memcpy(words, a.word, count * sizeof(uint64_t));
}

big big_from_mont(ph_mont_scalar scalar, big r)
{
    const big words = big_from_words(scalar.word, PH_SCALAR_WORDS);
    assert_true(big_less(words, r));
    return mod_div(words, big_power_of_two(256), r);
}

ph_mont_scalar big_to_mont(big a, big r)
{
    ph_mont_scalar scalar;
    big_to_words(scalar.word, PH_SCALAR_WORDS, mod_mul(a, big_power_of_two(256), r));
    return scalar;
}

ph_scalar big_to_scalar(big a)
{
    ph_scalar scalar;
    big_to_words(scalar.word, PH_SCALAR_WORDS, a);
    return scalar;
}

big big_add(big a, big b)
{
    mpz_add(scratch(), VIEW(a), VIEW(b));
    return result();
}

big big_sub(big a, big b)
{
    mpz_sub(scratch(), VIEW(a), VIEW(b));
    return result();
}

big big_mul(big a, big b)
{
    mpz_mul(scratch(), VIEW(a), VIEW(b));
    return result();
}

big big_shift_up(big a, size_t bits)
{
    mpz_mul_2exp(scratch(), VIEW(a), bits);
    return result();
}

big big_shift_down(big a, size_t bits)
{
    mpz_fdiv_q_2exp(scratch(), VIEW(a), bits);
    return result();
}

big big_power_of_two(size_t exponent)
{
    return big_shift_up(BIG(1), exponent);
}

size_t big_bit_length(big a)
{
    return big_is_zero(a) ? 0 : mpz_sizeinbase(VIEW(a), 2);
}

bool big_less(big a, big b)
{
    return mpn_cmp(a.word, b.word, BIG_WORDS) < 0;
}

bool big_equal(big a, big b)
{
    return mpn_cmp(a.word, b.word, BIG_WORDS) == 0;
}

bool big_is_zero(big a)
{
    return big_equal(a, BIG(0));
}

big mod_reduce(big a, big modulus)
{
    mpz_set(scratch(), VIEW(a));
    return result_modulo(modulus);
}

big mod_add(big a, big b, big modulus)
{
    mpz_add(scratch(), VIEW(a), VIEW(b));
    return result_modulo(modulus);
}

big mod_sub(big a, big b, big modulus)
{
    mpz_sub(scratch(), VIEW(a), VIEW(b));
    return result_modulo(modulus);
}

big mod_neg(big a, big modulus)
{
    return mod_sub(BIG(0), a, modulus);
}

big mod_mul(big a, big b, big modulus)
{
    mpz_mul(scratch(), VIEW(a), VIEW(b));
    return result_modulo(modulus);
}

big mod_div(big a, big b, big modulus)
{
    if (!mpz_invert(scratch(), VIEW(b), VIEW(modulus)))
        return BIG(0);
    return mod_mul(a, result(), modulus);
}

big mod_pow(big base, big exponent, big modulus)
{
    mpz_powm(scratch(), VIEW(base), VIEW(exponent), VIEW(modulus));
    return result();
}

big big_uniform_below(big bound)
{
    big a;
    random_bytes(&a, sizeof a);
    return mod_reduce(a, bound);
}

static big landmark_below(big bound)
{
    const size_t bits = big_bit_length(bound);
    big runs;
    switch (random_below(8)) {
    case 0:
    case 1:
        return BIG(0);
    case 2:
        return big_shift_down(bound, 1);
    case 3:
        return big_power_of_two(random_below(bits));
    case 4:
        return big_uniform_below(bound);
    default:
        random_runs(runs.word, BIG_WORDS);
        return mod_reduce(runs, big_power_of_two(bits - random_below(2)));
    }
}

big big_awkward_below(big bound)
{
    const big above = big_add(landmark_below(bound), BIG(random_below(3)));
    return mod_sub(above, BIG(random_below(3)), bound);
}

void check_big_equal(big actual, big expected, const char *file, int line)
{
    if (big_equal(actual, expected))
        return;
    char message[512];
    gmp_snprintf(message, sizeof message, "%#Zx != %#Zx", VIEW(actual), VIEW(expected));
    mock_assert(false, message, file, line);
}
