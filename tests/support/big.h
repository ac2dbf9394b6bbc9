/* GMP's arithmetic on plain values, so that a test reads like its formula. For one thread. */
#ifndef PH_TESTS_BIG_H
#define PH_TESTS_BIG_H

#include "field/scalar.h"

enum { BIG_WORDS = 7 };

/* A result that is negative or does not fit fails the test. */
typedef struct {
    uint64_t word[BIG_WORDS];
} big;

#define BIG(small) ((big){{(small)}})

big big_from_words(const void *words, size_t count);
big big_from_scalar(ph_scalar scalar);
/* Decimal, or hexadecimal after 0x. */
big big_from_text(const char *text);
void big_to_words(void *words, size_t count, big a);
ph_scalar big_to_scalar(big a);
/* These two convert to and from Montgomery form, modulo r. */
big big_from_mont(ph_mont_scalar scalar, big r);
ph_mont_scalar big_to_mont(big a, big r);

big big_add(big a, big b);
big big_sub(big a, big b);
big big_mul(big a, big b);
big big_shift_up(big a, size_t bits);
big big_shift_down(big a, size_t bits);
big big_power_of_two(size_t exponent);
size_t big_bit_length(big a);
bool big_less(big a, big b);
bool big_equal(big a, big b);
bool big_is_zero(big a);

/* Operands need not be reduced. */
big mod_reduce(big a, big modulus);
big mod_add(big a, big b, big modulus);
big mod_sub(big a, big b, big modulus);
big mod_neg(big a, big modulus);
big mod_mul(big a, big b, big modulus);
/* Dividing by zero gives zero. */
big mod_div(big a, big b, big modulus);
big mod_pow(big base, big exponent, big modulus);

big big_uniform_below(big bound);
/* Mostly near 0, bound / 2, the bound or a power of two, or made of long runs of equal bits. */
big big_awkward_below(big bound);

#define assert_big_equal(actual, expected) check_big_equal((actual), (expected), __FILE__, __LINE__)
void check_big_equal(big actual, big expected, const char *file, int line);

#endif
