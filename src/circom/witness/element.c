#include "circom/witness/element.h"

#include "field/divide.h"

enum { WORDS = PH_SCALAR_WORDS };

PH_INLINE bool has_montgomery(const ph_element *element)
{
    return element->header & PH_MONTGOMERY;
}

PH_INLINE bool is_only_montgomery(const ph_element *element)
{
    return element->header >= (PH_WIDE | PH_MONTGOMERY);
}

PH_INLINE void load_words(uint64_t *words, const ph_element *element)
{
    PH_UNROLL
    for (size_t i = 0; i < WORDS; i++)
        words[i] = element->word[i];
}

PH_INLINE void store_words(ph_element *element, uint64_t header, const uint64_t *words)
{
    element->header = header;
    PH_UNROLL
    for (size_t i = 0; i < WORDS; i++)
        element->word[i] = words[i];
}

PH_INLINE void set_montgomery(ph_element *element, const ph_mont_scalar *value)
{
    store_words(element, PH_WIDE | PH_MONTGOMERY, value->word);
}

/* The result is small whenever it can be, because later operators are then far quicker. */
PH_INLINE void set_plain(const ph_scalar_field *field, ph_element *element, const ph_scalar *plain)
{
    const uint64_t *words = plain->word, *modulus = field->modulus.word;
    if ((words[1] | words[2] | words[3]) == 0 && words[0] < PH_SMALL_LIMIT)
        ph_set_small(element, (int64_t)words[0]);
    else if (words[3] == modulus[3] && words[2] == modulus[2] && words[1] == modulus[1] &&
             words[0] < modulus[0] && modulus[0] - words[0] <= PH_SMALL_LIMIT)
        ph_set_small(element, -(int64_t)(modulus[0] - words[0]));
    else
        store_words(element, PH_WIDE, words);
}

PH_INLINE ph_scalar plain_of(const ph_scalar_field *field, ph_element *element)
{
    ph_scalar plain;
    if (ph_is_small(element)) {
        const int64_t value = ph_small_value(element);
        plain = (ph_scalar){{value < 0 ? -(uint64_t)value : (uint64_t)value}};
        if (value < 0)
            ph_words_sub(plain.word, field->modulus.word, plain.word, WORDS);
    } else if (has_montgomery(element)) {
        ph_mont_scalar value;
        load_words(value.word, element);
        field->from_montgomery(&plain, &value);
        set_plain(field, element, &plain);
    } else {
        load_words(plain.word, element);
    }
    return plain;
}

PH_INLINE ph_mont_scalar montgomery_of(const ph_scalar_field *field, ph_element *element)
{
    ph_mont_scalar value;
    if (has_montgomery(element)) {
        load_words(value.word, element);
    } else {
        const ph_scalar plain = plain_of(field, element);
        field->to_montgomery(&value, &plain);
        store_words(element, element->header | PH_MONTGOMERY, value.word);
    }
    return value;
}

void ph_element_set(const ph_scalar_field *field, ph_element *element, const ph_scalar *plain)
{
    set_plain(field, element, plain);
}

ph_scalar ph_element_plain(const ph_scalar_field *field, ph_element *element)
{
    return plain_of(field, element);
}

ph_mont_scalar ph_element_montgomery(const ph_scalar_field *field, ph_element *element)
{
    return montgomery_of(field, element);
}

/* Replaces a value above r/2 by its distance from r, and returns whether it did. */
static bool take_sign(const ph_scalar_field *field, ph_scalar *value)
{
    ph_scalar distance;
    ph_words_sub(distance.word, field->modulus.word, value->word, WORDS);
    const bool is_negative = ph_words_less_var(distance.word, value->word, WORDS);
    if (is_negative)
        *value = distance;
    return is_negative;
}

uint32_t ph_element_index(const ph_scalar_field *field, ph_element *element)
{
    ph_scalar value = ph_element_plain(field, element);
    return take_sign(field, &value) ? -(uint32_t)value.word[0] : (uint32_t)value.word[0];
}

PH_INLINE void add_or_subtract(const ph_scalar_field *field, ph_element *result, ph_element *a,
                               ph_element *b, bool subtracts)
{
    if (ph_equals_small(b, 0)) {
        ph_element_copy(result, a);
    } else if (!subtracts && ph_equals_small(a, 0)) {
        ph_element_copy(result, b);
    } else if (is_only_montgomery(a) || is_only_montgomery(b)) {
        ph_mont_scalar x = montgomery_of(field, a), y = montgomery_of(field, b);
        (subtracts ? field->mont_sub : field->mont_add)(&x, &x, &y);
        set_montgomery(result, &x);
    } else {
        ph_scalar x = plain_of(field, a), y = plain_of(field, b);
        (subtracts ? field->sub : field->add)(&x, &x, &y);
        set_plain(field, result, &x);
    }
}

static void add(const ph_scalar_field *field, ph_element *result, ph_element *a, ph_element *b)
{
    add_or_subtract(field, result, a, b, false);
}

static void subtract(const ph_scalar_field *field, ph_element *result, ph_element *a, ph_element *b)
{
    add_or_subtract(field, result, a, b, true);
}

static void negate(const ph_scalar_field *field, ph_element *result, ph_element *a, ph_element *b)
{
    (void)b;
    ph_apply(field, PH_SUB, result, &(ph_element){.header = PH_MONTGOMERY}, a);
}

/* Circuits for big integers multiply limbs whose product needs no reduction. */
PH_INLINE bool multiply_limbs(const ph_scalar_field *field, ph_scalar *product, const uint64_t *a,
                              const uint64_t *b)
{
    if (a[2] | a[3] | b[2] | b[3])
        return false;
    const ph_u128 low = (ph_u128)a[0] * b[0];
    const ph_u128 first = (ph_u128)a[0] * b[1] + (uint64_t)(low >> 64);
    const ph_u128 second = (ph_u128)a[1] * b[0] + (uint64_t)first;
    const ph_u128 high = (ph_u128)a[1] * b[1] + (uint64_t)(first >> 64) + (uint64_t)(second >> 64);
    *product =
        (ph_scalar){{(uint64_t)low, (uint64_t)second, (uint64_t)high, (uint64_t)(high >> 64)}};
    return ph_scalar_is_reduced_var(field, product);
}

static void multiply(const ph_scalar_field *field, ph_element *result, ph_element *a, ph_element *b)
{
    if (ph_equals_small(a, 0) || ph_equals_small(b, 1)) {
        ph_element_copy(result, a);
    } else if (ph_equals_small(b, 0) || ph_equals_small(a, 1)) {
        ph_element_copy(result, b);
    } else if (is_only_montgomery(a) || is_only_montgomery(b)) {
        ph_element *other = is_only_montgomery(a) ? b : a;
        ph_mont_scalar x = montgomery_of(field, other == a ? b : a);
        if (has_montgomery(other)) {
            const ph_mont_scalar y = montgomery_of(field, other);
            field->mont_mul(&x, &x, &y);
            set_montgomery(result, &x);
        } else {
            ph_scalar y = plain_of(field, other);
            field->mixed_mul(&y, &y, &x);
            set_plain(field, result, &y);
        }
    } else {
        const ph_scalar x = plain_of(field, a), y = plain_of(field, b);
        ph_scalar product;
        if (!multiply_limbs(field, &product, x.word, y.word)) {
            const bool converts_a = has_montgomery(a);
            const ph_mont_scalar factor = montgomery_of(field, converts_a ? a : b);
            field->mixed_mul(&product, converts_a ? &y : &x, &factor);
        }
        set_plain(field, result, &product);
    }
}

static void divide(const ph_scalar_field *field, ph_element *result, ph_element *a, ph_element *b)
{
    if (!ph_is_true(a) || !ph_is_true(b)) {
        ph_set_small(result, 0);
    } else if (ph_equals_small(b, 1) || ph_equals_small(b, -1)) {
        ph_apply(field, PH_MUL, result, a, b);
    } else {
        const ph_mont_scalar divisor = ph_element_montgomery(field, b);
        const ph_mont_scalar inverse = ph_mont_inverse_var(field, &divisor);
        ph_element factor;
        set_montgomery(&factor, &inverse);
        multiply(field, result, a, &factor);
    }
}

/* The result is plain, because most powers are of two, and many are small. */
static void power(const ph_scalar_field *field, ph_element *result, ph_element *a, ph_element *b)
{
    const ph_scalar exponent = ph_element_plain(field, b);
    ph_mont_scalar value = ph_element_montgomery(field, a);
    field->pow(&value, &value, &exponent);
    set_montgomery(result, &value);
    ph_element_plain(field, result);
}

static void divide_integers(const ph_scalar_field *field, ph_element *result, ph_element *a,
                            ph_element *b, bool wants_quotient)
{
    const ph_scalar x = ph_element_plain(field, a), y = ph_element_plain(field, b);
    ph_scalar quotient = {{0}}, remainder = {{0}};
    if (!ph_scalar_is_zero(&y))
        ph_divide_var(&quotient, &remainder, &x, &y);
    set_plain(field, result, wants_quotient ? &quotient : &remainder);
}

static void quotient(const ph_scalar_field *field, ph_element *result, ph_element *a, ph_element *b)
{
    divide_integers(field, result, a, b, true);
}

static void modulo(const ph_scalar_field *field, ph_element *result, ph_element *a, ph_element *b)
{
    divide_integers(field, result, a, b, false);
}

/* circom keeps as many bits as r has, and then reduces. */
static void set_bits(const ph_scalar_field *field, ph_element *result, ph_scalar value)
{
    value.word[WORDS - 1] &= UINT64_MAX >> __builtin_clzll(field->modulus.word[WORDS - 1]);
    if (!ph_scalar_is_reduced_var(field, &value))
        ph_words_sub(value.word, value.word, field->modulus.word, WORDS);
    set_plain(field, result, &value);
}

static void shift(const ph_scalar_field *field, ph_element *result, ph_element *a, ph_element *b,
                  bool is_left)
{
    const ph_scalar value = ph_element_plain(field, a);
    ph_scalar count = ph_element_plain(field, b);
    is_left ^= take_sign(field, &count);
    if (count.word[1] | count.word[2] | count.word[3] | count.word[0] >> 8)
        ph_set_small(result, 0);
    else if (is_left)
        set_bits(field, result, ph_scalar_shift_left(&value, (unsigned)count.word[0]));
    else
        set_bits(field, result, ph_scalar_shift_right(&value, (unsigned)count.word[0]));
}

static void shift_left(const ph_scalar_field *field, ph_element *result, ph_element *a,
                       ph_element *b)
{
    shift(field, result, a, b, true);
}

static void shift_right(const ph_scalar_field *field, ph_element *result, ph_element *a,
                        ph_element *b)
{
    shift(field, result, a, b, false);
}

static bool are_equal(const ph_scalar_field *field, ph_element *a, ph_element *b)
{
    if (!ph_is_true(a) || !ph_is_true(b))
        return ph_is_true(a) == ph_is_true(b);
    if (has_montgomery(a) && has_montgomery(b)) {
        const ph_mont_scalar x = montgomery_of(field, a), y = montgomery_of(field, b);
        return ph_mont_equal(&x, &y);
    }
    const ph_scalar x = ph_element_plain(field, a), y = ph_element_plain(field, b);
    return ph_scalar_equal(&x, &y);
}

static bool is_less(const ph_scalar_field *field, ph_element *a, ph_element *b)
{
    ph_scalar x = ph_element_plain(field, a), y = ph_element_plain(field, b);
    const bool is_x_negative = take_sign(field, &x), is_y_negative = take_sign(field, &y);
    if (is_x_negative != is_y_negative)
        return is_x_negative;
    return is_x_negative ? ph_words_less_var(y.word, x.word, WORDS)
                         : ph_words_less_var(x.word, y.word, WORDS);
}

#define DEFINE_PREDICATE(name, condition)                                                          \
    static void name(const ph_scalar_field *field, ph_element *result, ph_element *a,              \
                     ph_element *b)                                                                \
    {                                                                                              \
        (void)field, (void)b;                                                                      \
        ph_set_small(result, (condition));                                                         \
    }

DEFINE_PREDICATE(equal, are_equal(field, a, b))
DEFINE_PREDICATE(unequal, !are_equal(field, a, b))
DEFINE_PREDICATE(less, is_less(field, a, b))
DEFINE_PREDICATE(greater, is_less(field, b, a))
DEFINE_PREDICATE(at_most, !is_less(field, b, a))
DEFINE_PREDICATE(at_least, !is_less(field, a, b))
DEFINE_PREDICATE(both, ph_is_true(a) && ph_is_true(b))
DEFINE_PREDICATE(either, ph_is_true(a) || ph_is_true(b))
DEFINE_PREDICATE(is_false, !ph_is_true(a))

#define DEFINE_BITWISE(name, expression)                                                           \
    static void name(const ph_scalar_field *field, ph_element *result, ph_element *a,              \
                     ph_element *b)                                                                \
    {                                                                                              \
        ph_scalar x = ph_element_plain(field, a);                                                  \
        const ph_scalar y = ph_element_plain(field, b);                                            \
        (void)y;                                                                                   \
        for (size_t i = 0; i < WORDS; i++)                                                         \
            x.word[i] = (expression);                                                              \
        set_bits(field, result, x);                                                                \
    }

DEFINE_BITWISE(bit_and, x.word[i] & y.word[i])
DEFINE_BITWISE(bit_or, x.word[i] | y.word[i])
DEFINE_BITWISE(bit_xor, x.word[i] ^ y.word[i])
DEFINE_BITWISE(bit_not, ~x.word[i])

static void when(const ph_scalar_field *field, ph_element *result, ph_element *a, ph_element *b)
{
    (void)field;
    ph_element_copy(result, ph_is_true(a) ? b : &(ph_element){0});
}

static void unless(const ph_scalar_field *field, ph_element *result, ph_element *a, ph_element *b)
{
    (void)field;
    ph_element_copy(result, ph_is_true(a) ? &(ph_element){0} : b);
}

ph_operation *const PH_OPERATIONS[PH_OPERATOR_COUNT] = {
    [PH_ADD] = add,
    [PH_SUB] = subtract,
    [PH_MUL] = multiply,
    [PH_DIV] = divide,
    [PH_POW] = power,
    [PH_QUOTIENT] = quotient,
    [PH_REMAINDER] = modulo,
    [PH_SHIFT_LEFT] = shift_left,
    [PH_SHIFT_RIGHT] = shift_right,
    [PH_EQUAL] = equal,
    [PH_UNEQUAL] = unequal,
    [PH_LESS] = less,
    [PH_GREATER] = greater,
    [PH_AT_MOST] = at_most,
    [PH_AT_LEAST] = at_least,
    [PH_BIT_AND] = bit_and,
    [PH_BIT_OR] = bit_or,
    [PH_BIT_XOR] = bit_xor,
    [PH_AND] = both,
    [PH_OR] = either,
    [PH_NEGATE] = negate,
    [PH_BIT_NOT] = bit_not,
    [PH_NOT] = is_false,
    [PH_WHEN] = when,
    [PH_UNLESS] = unless,
};
