#include "kernel/short_sums.h"

enum {
    DIGIT_BITS = 5,
    MULTIPLES = 1 << (DIGIT_BITS - 2), /* P, 3P and so on, up to 15P. */
    TABLE_SIZE = 2 * MULTIPLES,        /* Those, and then the same rotated. */
    POSITIONS = PH_HALF_BITS + 1,
};

typedef struct ph_product {
    const ph_scalar *scalar;
    uint16_t sum;
    uint8_t multiples; /* How many its digits need. */
    bool is_split;
} product;

typedef struct {
    uint16_t sum;
    uint16_t entry : 15; /* Among all the tables. */
    uint16_t negate : 1;
} digit;

/* The nonzero digits at each position. Each list has room for both halves of every product. */
typedef struct ph_digit_lists {
    size_t counts[POSITIONS];
    digit digits[];
} digit_lists;

/* The adder's buckets are the sums, then each product's point doubled, and then the tables. */
static uint32_t double_of(const ph_short_sums *s, size_t index)
{
    return (uint32_t)(s->capacity + index);
}

static uint32_t table_of(const ph_short_sums *s, size_t index)
{
    return (uint32_t)(2 * s->capacity + index * TABLE_SIZE);
}

static digit *list_at(const ph_short_sums *s, size_t position)
{
    return s->digits->digits + position * 2 * s->capacity;
}

void ph_short_sums_lay_out(ph_short_sums *sums, ph_arena *arena, const ph_group *group,
                           const ph_affine_kernel *kernel, size_t capacity)
{
    assert(capacity * TABLE_SIZE <= 1 << 15);
    *sums = (ph_short_sums){.group = group, .capacity = capacity};
    ph_buckets buckets;
    buckets.points = ph_arena_take(arena, table_of(sums, capacity), kernel->point_bytes);
    buckets.states = ph_arena_take(arena, table_of(sums, capacity), sizeof *buckets.states);
    sums->ids = ph_arena_take(arena, capacity, sizeof *sums->ids);
    sums->products = ph_arena_take(arena, capacity, sizeof *sums->products);
    sums->digits =
        ph_arena_take(arena, 1, sizeof(digit_lists) + 2 * capacity * POSITIONS * sizeof(digit));
    void *adder = ph_arena_take(arena, 1, ph_adder_bytes(kernel));
    sums->adder = adder ? ph_adder_start(adder, kernel, buckets) : NULL;
}

static void add_bucket(ph_adder *adder, uint32_t target, uint32_t source, bool negate)
{
    if (adder->buckets.states[source] != PH_BUCKET_EMPTY)
        ph_adder_add(adder, target, ph_adder_bucket(adder, source), negate);
}

/* Puts each product's point first in its table. Returns the number of terms taken. */
static size_t merge_terms(ph_short_sums *s, size_t *product_count, const ph_sum_term *terms,
                          size_t count, const uint8_t *points)
{
    size_t products = 0;
    size_t taken = 0;
    for (s->count = 0; taken < count; taken++) {
        const ph_sum_term *term = &terms[taken];
        const bool starts_sum = taken == 0 || term->sum != term[-1].sum;
        if (starts_sum || !ph_scalar_equal(&term->scalar, &term[-1].scalar)) {
            if (products == s->capacity)
                break;
            if (starts_sum)
                s->ids[s->count++] = term->sum;
            s->products[products++] = (product){&term->scalar, .sum = (uint16_t)(s->count - 1)};
        }
        ph_adder_add(s->adder, table_of(s, products - 1),
                     points + term->point * s->adder->kernel->point_bytes, term->negate);
    }
    ph_adder_finish(s->adder);
    *product_count = products;
    return taken;
}

/* Each digit is odd and below 16 in size, and is followed by at least four zeros. */
static void list_digits(ph_short_sums *s, size_t index, size_t which, const ph_half_scalar *half)
{
    product *p = &s->products[index];
    ph_u128 rest = (ph_u128)half->magnitude[1] << 64 | half->magnitude[0];
    for (size_t position = 0; rest != 0;) {
        const int zeros = (uint64_t)rest ? __builtin_ctzll((uint64_t)rest) : 64;
        rest >>= zeros;
        position += (size_t)zeros;
        if (rest % 2 == 0)
            continue;
        const unsigned window = (unsigned)rest % (1U << DIGIT_BITS);
        const bool is_negative = window >> (DIGIT_BITS - 1);
        const unsigned size = is_negative ? (1U << DIGIT_BITS) - window : window;
        rest = is_negative ? rest + size : rest - size;
        assert(position < POSITIONS);
        list_at(s, position)[s->digits->counts[position]++] =
            (digit){p->sum, (index * TABLE_SIZE + which * MULTIPLES + size / 2) & 0x7fff,
                    is_negative != half->is_negative};
        p->multiples = (uint8_t)ph_max(p->multiples, size / 2 + 1);
    }
}

static void recode(ph_short_sums *s, size_t index)
{
    product *p = &s->products[index];
    ph_half_scalar halves[2] = {{{p->scalar->word[0], p->scalar->word[1]}, false}};
    p->is_split = ph_scalar_bit_length_var(p->scalar) > PH_HALF_BITS;
    if (p->is_split)
        s->group->split_scalar(halves, p->scalar);
    for (size_t which = 0; which < 2; which++)
        list_digits(s, index, which, &halves[which]);
}

static void fill_tables(const ph_short_sums *s, size_t product_count)
{
    ph_adder *adder = s->adder;
    for (size_t i = 0; i < product_count; i++) {
        if (s->products[i].multiples > 1)
            add_bucket(adder, double_of(s, i), table_of(s, i), false);
    }
    ph_adder_double(adder, double_of(s, 0), product_count);
    for (uint32_t k = 1; k < MULTIPLES; k++) {
        for (size_t i = 0; i < product_count; i++) {
            if (k >= s->products[i].multiples)
                continue;
            add_bucket(adder, table_of(s, i) + k, table_of(s, i) + k - 1, false);
            add_bucket(adder, table_of(s, i) + k, double_of(s, i), false);
        }
        ph_adder_finish(adder);
    }
    for (size_t i = 0; i < product_count; i++) {
        if (!s->products[i].is_split)
            continue;
        const uint32_t table = table_of(s, i);
        uint16_t *states = &adder->buckets.states[table];
        adder->kernel->rotate(ph_adder_bucket(adder, table + MULTIPLES),
                              ph_adder_bucket(adder, table), s->products[i].multiples);
        memcpy(states + MULTIPLES, states, MULTIPLES * sizeof *states);
    }
}

size_t ph_short_sums_find(ph_short_sums *sums, const ph_sum_term *terms, size_t count,
                          const uint8_t *points)
{
    ph_adder *adder = sums->adder;
    memset(adder->buckets.states, PH_BUCKET_EMPTY,
           table_of(sums, sums->capacity) * sizeof *adder->buckets.states);
    memset(sums->digits->counts, 0, sizeof sums->digits->counts);
    size_t product_count = 0;
    const size_t taken = merge_terms(sums, &product_count, terms, count, points);
    for (size_t i = 0; i < product_count; i++)
        recode(sums, i);
    fill_tables(sums, product_count);

    bool has_started = false;
    for (size_t position = POSITIONS; position-- > 0;) {
        const digit *list = list_at(sums, position);
        const digit *end = list + sums->digits->counts[position];
        if (has_started)
            ph_adder_double(adder, 0, sums->count);
        for (const digit *d = list; d < end; d++)
            add_bucket(adder, d->sum, table_of(sums, 0) + d->entry, d->negate);
        ph_adder_finish(adder);
        has_started |= list < end;
    }
    return taken;
}
