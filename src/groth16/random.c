#include "groth16/random.h"

#include "base/declassify.h"
#include "base/entropy.h"

#include <sodium.h>

/* The answer is public: a rejected draw tells nothing about the one that replaces it. */
static bool is_in_range(const ph_scalar_field *field, const ph_scalar *value)
{
    ph_scalar difference;
    const uint64_t is_reduced =
        ph_words_sub(difference.word, value->word, field->modulus.word, PH_SCALAR_WORDS);
    sodium_memzero(&difference, sizeof difference);
    bool answer = is_reduced & !ph_scalar_is_zero(value);
    ph_declassify(&answer, sizeof answer);
    return answer;
}

ph_status ph_random_scalars(const ph_scalar_field *field, ph_scalar *out, size_t count,
                            ph_error *error)
{
    const int spare_bits = __builtin_clzll(field->modulus.word[PH_SCALAR_WORDS - 1]);
    for (size_t i = 0; i < count; i++) {
        do {
            PH_TRY(ph_random_bytes(&out[i], sizeof out[i], error));
            out[i].word[PH_SCALAR_WORDS - 1] &= UINT64_MAX >> spare_bits;
        } while (!is_in_range(field, &out[i]));
    }
    return PH_OK;
}
