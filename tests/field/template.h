/* Shared by the tests that are compiled once for each field and instruction set. */
#ifndef PH_TESTS_TEMPLATE_H
#define PH_TESTS_TEMPLATE_H

#include "field/fp.h"
#include "field/instance_tests.h"

#define QUOTE_EXPANDED(text) #text
#define QUOTE(text) QUOTE_EXPANDED(text)
#define BACKEND_NAME                                                                               \
    (!PH_USE_ADX ? "portable" : PH_USE_IFMA ? "ifma" : PH_USE_AVX2 ? "avx2" : "adx")
#define EXPORT_TESTS(name, tests)                                                                  \
    const instance_tests PH_INSTANCE(name) = {                                                     \
        BACKEND_NAME, QUOTE(PH_INSTANCE(name)), {(tests), PH_LENGTH(tests)}}

#define P big_from_fp(FP_MODULUS)
#define RADIX big_power_of_two((size_t)64 * FP_WORDS)

/* The conversions keep the words as they are, without minding Montgomery form. */
static inline big big_from_fp(fp a)
{
    return big_from_words(a.word, FP_WORDS);
}

static inline fp fp_from_big(big a)
{
    fp result;
    big_to_words(result.word, FP_WORDS, a);
    return result;
}

static inline fp awkward_fp(void)
{
    return fp_from_big(big_awkward_below(P));
}

static inline fp awkward_nonzero_fp(void)
{
    return fp_from_big(big_add(big_awkward_below(big_sub(P, BIG(1))), BIG(1)));
}

static inline big montgomery_product(big a, big b, big radix)
{
    return mod_div(mod_mul(a, b, P), radix, P);
}

static inline big montgomery_inverse(big a, big radix)
{
    return mod_div(mod_mul(radix, radix, P), a, P);
}

#define assert_fp_equal(actual, expected) assert_big_equal(big_from_fp(actual), (expected))

#endif
