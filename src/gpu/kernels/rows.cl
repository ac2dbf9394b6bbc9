/* Expands the compact rows of kernel/sources.h into the vectors a, b and c. */

/* `planes` points at the word of a side's low bits that has this row. Its high bits follow 64 bits
 * later. */
FUNCTION fp small_side(IN_GLOBAL const u32 *planes, u32 bit)
{
    const u32 low = planes[0] >> bit & 1;
    const u32 high = planes[2] >> bit & 1;
    if (!high)
        return low ? fp_one() : fp_small(0);
    return low ? fp_sub(fp_small(0), fp_one()) : fp_add(fp_one(), fp_one());
}

/* Writes `count` rows from row `first`, at which `groups` starts. */
KERNEL expand_rows(IN_GLOBAL fp *a, IN_GLOBAL fp *b, IN_GLOBAL fp *c, IN_GLOBAL const u32 *groups,
                   u32 first, u32 count)
{
    const u32 i = GLOBAL_INDEX;
    if (i >= count)
        return;
    IN_GLOBAL const u32 *planes = groups + i / 64 * PH_ROW_GROUP_WORDS + i / 32 % 2;
    a[first + i] = small_side(planes, i % 32);
    b[first + i] = small_side(planes + 4, i % 32);
    c[first + i] = small_side(planes + 8, i % 32);
}

/* A wide row's sides are not aligned as `fp` is. */
FUNCTION fp wide_side(IN_GLOBAL const u32 *row, u32 side)
{
    fp value;
    FOR_EACH_LIMB (i)
        value.limb[i] = row[2 + side * LIMBS + i];
    return value;
}

KERNEL place_wide_rows(IN_GLOBAL fp *a, IN_GLOBAL fp *b, IN_GLOBAL fp *c,
                       IN_GLOBAL const u32 *wide_rows, u32 count)
{
    if (GLOBAL_INDEX >= count)
        return;
    IN_GLOBAL const u32 *row = wide_rows + GLOBAL_INDEX * PH_WIDE_ROW_WORDS;
    const u32 index = row[0];
    a[index] = wide_side(row, 0);
    b[index] = wide_side(row, 1);
    c[index] = wide_side(row, 2);
}
