#include "kernel/known_points.h"

static known_point multiple(const reference_group *group, big logarithm)
{
    return (known_point){reference_multiple(group, logarithm), logarithm};
}

static known_point sum(const reference_group *group, known_point a, known_point b)
{
    return (known_point){reference_add(group, a.point, b.point),
                         mod_add(a.logarithm, b.logarithm, group->r)};
}

/* Each ordinary point is the sum of the two before it, which soon leaves no pattern. */
static known_point next_entry(const reference_group *group, const known_point *table, size_t index)
{
    const big half = big_shift_down(group->r, 1);
    const big awkward[] = {BIG(0), BIG(1), BIG(2), half, big_sub(half, BIG(1))};
    const size_t pair = index / 2;
    if (pair < PH_LENGTH(awkward))
        return multiple(group, awkward[pair]);
    if (index < KNOWN_FIRST_ORDINARY)
        return multiple(group, big_sub(big_power_of_two(pair * 16), BIG(pair % 2)));
    if (index == KNOWN_FIRST_ORDINARY)
        return multiple(group, mod_pow(BIG(3), BIG(1000), group->r));
    return sum(group, table[index - 2], table[index - 4]);
}

const known_point *known_points(const subject *s)
{
    static known_point tables[PH_CURVE_COUNT][PH_GROUP_COUNT][KNOWN_COUNT];
    const reference_group *group = &s->reference;
    known_point *table = tables[s->curve->id][s->group_id];
    if (!big_is_zero(table[KNOWN_COUNT - 1].logarithm))
        return table;
    for (size_t i = 0; i < KNOWN_COUNT; i += 2) {
        table[i] = next_entry(group, table, i);
        table[i + 1] = (known_point){reference_negate(group, table[i].point),
                                     mod_neg(table[i].logarithm, group->r)};
    }
    return table;
}

size_t varied_points(uint64_t position)
{
    (void)position;
    return KNOWN_FIRST_ORDINARY + random_below(KNOWN_COUNT - KNOWN_FIRST_ORDINARY);
}

size_t one_point(uint64_t position)
{
    (void)position;
    return KNOWN_FIRST_ORDINARY;
}

size_t opposite_points(uint64_t position)
{
    return KNOWN_FIRST_ORDINARY + position % (KNOWN_COUNT - KNOWN_FIRST_ORDINARY);
}

size_t clashing_points(uint64_t position)
{
    return one_point(position) + random_below(2);
}

size_t often_infinity(uint64_t position)
{
    return random_below(3) ? varied_points(position) : KNOWN_INFINITY;
}

size_t only_infinity(uint64_t position)
{
    (void)position;
    return KNOWN_INFINITY;
}
