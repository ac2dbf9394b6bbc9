#include "circom/ceremony/stray_point.h"

#include "field/inverse.h"

/* Words in Montgomery form, which may exceed the modulus. Each operation corrects its result by the
 * modulus at most once, and drops any overflow. */
typedef struct {
    uint64_t word[PH_MOST_WORDS];
} element;

typedef struct {
    const uint64_t *modulus;
    size_t words;
    uint64_t negated_inverse;
} field;

static element correct(const field *f, element a, bool has_overflowed)
{
    if (has_overflowed || !ph_words_less_var(a.word, f->modulus, f->words))
        ph_words_sub(a.word, a.word, f->modulus, f->words);
    return a;
}

static element add(const field *f, element a, element b)
{
    const bool has_overflowed = ph_words_add(a.word, a.word, b.word, f->words);
    return correct(f, a, has_overflowed);
}

static element twice(const field *f, element a)
{
    return add(f, a, a);
}

static element sub(const field *f, element a, element b)
{
    if (ph_words_sub(a.word, a.word, b.word, f->words))
        ph_words_add(a.word, a.word, f->modulus, f->words);
    return a;
}

/* `sum` has room for the carry. */
static void add_multiple(const field *f, uint64_t *sum, const uint64_t *a, uint64_t factor)
{
    ph_u128 column = 0;
    for (size_t i = 0; i < f->words || column != 0; i++, column >>= 64) {
        column += (ph_u128)(i < f->words ? a[i] : 0) * factor + sum[i];
        sum[i] = (uint64_t)column;
    }
}

static element mul(const field *f, element a, element b)
{
    uint64_t sum[2 * PH_MOST_WORDS + 1] = {0};
    for (size_t i = 0; i < f->words; i++) {
        add_multiple(f, sum + i, a.word, b.word[i]);
        add_multiple(f, sum + i, f->modulus, sum[i] * f->negated_inverse);
    }
    memcpy(a.word, sum + f->words, f->words * sizeof *sum);
    return correct(f, a, sum[2 * f->words] != 0);
}

static element coordinate(const field *f, const ph_point *point, size_t axis)
{
    element value = {{0}};
    memcpy(value.word, point->word + axis * f->words, f->words * sizeof(uint64_t));
    return value;
}

/* The result is reduced, and so is its product with any element. */
static element invert(const field *f, const ph_group *g1, element a)
{
    ph_point inverse = {{0}};
    const element plain = mul(f, a, (element){{1}});
    ph_invert_var(inverse.word, plain.word, f->modulus, f->words, f->negated_inverse);
    g1->from_plain(&inverse, &inverse);
    return coordinate(f, &inverse, 0);
}

/* The addition is mmadd-2007-bl, with its names. The order of operands matters here. */
ph_point ph_subtract_from_stray(const ph_curve *curve, const ph_point *stray, const ph_point *point)
{
    const ph_group *g1 = curve->group[PH_G1];
    uint64_t negated_inverse = 1;
    for (int i = 0; i < 6; i++) /* Each of Newton's steps doubles the bits that are right. */
        negated_inverse *= 2 + negated_inverse * g1->modulus[0];
    const field *f = &(field){g1->modulus, curve->base_words, negated_inverse};

    const element x1 = coordinate(f, stray, 0);
    const element y1 = coordinate(f, stray, 1);
    const element y2 = sub(f, (element){{0}}, coordinate(f, point, 1));
    const element h = sub(f, coordinate(f, point, 0), x1);
    const element i = twice(f, twice(f, mul(f, h, h)));
    const element j = mul(f, h, i);
    const element r = twice(f, sub(f, y2, y1));
    const element v = mul(f, x1, i);
    const element x3 = sub(f, sub(f, mul(f, r, r), j), twice(f, v));
    const element y3 = sub(f, mul(f, sub(f, v, x3), r), twice(f, mul(f, y1, j)));

    const element inverse = invert(f, g1, twice(f, h));
    const element square = mul(f, inverse, inverse);
    const element affine[2] = {mul(f, square, x3), mul(f, square, mul(f, inverse, y3))};
    ph_point difference = {{0}};
    for (size_t axis = 0; axis < 2; axis++)
        memcpy(difference.word + axis * f->words, affine[axis].word, f->words * sizeof(uint64_t));
    return difference;
}
