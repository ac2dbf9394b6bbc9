/* Turns scalars into signed digits, or wires into patterns, and sorts those by bucket: count, scan,
 * place. */

/* `place` counts from the start of the bucket's tile. */
FUNCTION void place_entry(IN_GLOBAL entry *entries, IN_GLOBAL const u32 *tile_starts, u32 place,
                          entry found)
{
    entries[tile_starts[found.bucket / (PH_GROUP_THREADS * PH_SCAN_SPAN)] + place] = found;
}

/* Replaces a scalar above r/2 by its negative, and returns whether it did. */
FUNCTION u32 fold_scalar(fp *scalar)
{
    u32 is_negative;
    const fp negated = limbs_sub(fp_modulus(), *scalar, &is_negative);
    limbs_sub(negated, *scalar, &is_negative);
    if (is_negative)
        *scalar = negated;
    return is_negative & 1;
}

/* Shifting keeps the scalar in registers, where indexing its limbs would not. */
FUNCTION u32 take_low_bits(fp *scalar, u32 width)
{
    const u32 low = scalar->limb[0] & ((1U << width) - 1);
    FOR_EACH_LIMB (i) {
        const u32 above = i + 1 < LIMBS ? scalar->limb[(i + 1) % LIMBS] : 0;
        scalar->limb[i] = scalar->limb[i] >> width | above << (32 - width);
    }
    return low;
}

/* Advances the cursor of each digit's bucket. When placing, it also writes the entry there. A
 * witness can be mostly ones, so a group reserves places for all its ones in one step. */
KERNEL sort_digits(IN_GLOBAL u32 *cursors, IN_GLOBAL entry *entries,
                   IN_GLOBAL const u32 *tile_starts, IN_GLOBAL const fp *scalars, u32 is_placing,
                   u32 window_count, u32 log_buckets, u32 first, u32 count)
{
    SHARED u32 ones;
    SHARED u32 place_of_ones;
    const u32 index = GLOBAL_INDEX;
    fp scalar = fp_small(0);
    if (index < count)
        scalar = scalars[first + index];
    const u32 is_folded = fold_scalar(&scalar);
    const bool is_one = fp_equals_small(scalar, 1);
    if (LOCAL_INDEX == 0)
        ones = 0;
    SYNCHRONISE();
    const u32 rank = is_one ? ATOMIC_ADD(&ones, 1U) : 0;
    SYNCHRONISE();
    if (LOCAL_INDEX == 0 && ones > 0)
        place_of_ones = ATOMIC_ADD(&cursors[0], ones);
    SYNCHRONISE();

    u32 carry = 0;
    for (u32 window = 0; window < window_count && (carry || !fp_equals_small(scalar, 0));
         window++) {
        const u32 width =
            (window + 1) * PH_COVERED_BITS / window_count - window * PH_COVERED_BITS / window_count;
        const u32 bits = take_low_bits(&scalar, width) + carry;
        carry = bits > 1U << (width - 1);
        const u32 magnitude = carry ? (1U << width) - bits : bits;
        if (magnitude == 0)
            continue;
        const entry found = {(window << log_buckets) + magnitude - 1,
                             2 * index + (carry ^ is_folded)};
        const u32 place = is_one ? place_of_ones + rank : ATOMIC_ADD(&cursors[found.bucket], 1U);
        if (is_placing)
            place_entry(entries, tile_starts, place, found);
    }
}

/* The same for the shared pass, a wire to a thread. The bits that a team of witnesses gives a wire
 * are its pattern. Neighbouring wires take different copies of the patterns' buckets, so that they
 * seldom advance the same cursor. */
KERNEL sort_patterns(IN_GLOBAL u32 *cursors, IN_GLOBAL entry *entries,
                     IN_GLOBAL const u32 *tile_starts, IN_GLOBAL const u32 *records, u32 is_placing,
                     u32 team_count, u32 log_buckets, u32 witness_count, u32 record_count)
{
    const u32 bit = GLOBAL_INDEX % PH_RECORD_WIRES;
    if (GLOBAL_INDEX / PH_RECORD_WIRES >= record_count)
        return;
    IN_GLOBAL const u32 *record =
        records + GLOBAL_INDEX / PH_RECORD_WIRES * (PH_RECORD_BITS + witness_count);
    const u32 index =
        record[PH_RECORD_RANK] + COUNT_BITS(record[PH_RECORD_MASK] & ((1U << bit) - 1));
    const u32 team_size = (witness_count + team_count - 1) / team_count;
    const u32 copy = GLOBAL_INDEX << team_size & ((1U << log_buckets) - 1);
    for (u32 team = 0; team < team_count; team++) {
        const u32 first = team * team_size;
        u32 pattern = 0;
        for (u32 k = first; k < min(first + team_size, witness_count); k++)
            pattern |= (record[PH_RECORD_BITS + k] >> bit & 1) << (k - first);
        if (pattern == 0)
            continue;
        const entry found = {team << log_buckets | copy | pattern, 2 * index};
        const u32 place = ATOMIC_ADD(&cursors[found.bucket], 1U);
        if (is_placing)
            place_entry(entries, tile_starts, place, found);
    }
}

/* Each group replaces a tile of counts, `span` to a thread, by the sums of those before them. */
KERNEL scan_tiles(IN_GLOBAL u32 *counts, IN_GLOBAL u32 *totals, u32 count, u32 span)
{
    SHARED u32 sums[PH_GROUP_THREADS];
    const u32 first = GLOBAL_INDEX * span;
    const u32 end = min(first + span, count);
    u32 own = 0;
    for (u32 i = first; i < end; i++)
        own += counts[i];
    u32 sum = own;
    for (u32 distance = 1; distance < PH_GROUP_THREADS; distance *= 2) {
        sums[LOCAL_INDEX] = sum;
        SYNCHRONISE();
        sum += LOCAL_INDEX >= distance ? sums[LOCAL_INDEX - distance] : 0;
        SYNCHRONISE();
    }
    if (LOCAL_INDEX == PH_GROUP_THREADS - 1)
        totals[GROUP_INDEX] = sum;
    sum -= own;
    for (u32 i = first; i < end; i++) {
        const u32 before = sum;
        sum += counts[i];
        counts[i] = before;
    }
}
