/* Adds sorted entries into buckets, and sums the buckets.
 *
 * Every thread adds equally many entries, however they fall among the buckets. A bucket belongs to
 * the thread in which its run begins. A thread that starts inside a run keeps the sum of that part
 * as its "leftover". The leftovers are then added in the same way, level by level. */
#define NO_BUCKET 0xffffffffU

KERNEL accumulate(IN_GLOBAL point *buckets, IN_GLOBAL u32 *leftover_buckets,
                  IN_GLOBAL point *leftovers, IN_GLOBAL const entry *entries,
                  IN_GLOBAL const u32 *entry_count, IN_GLOBAL const affine *points, u32 threads)
{
    const u32 thread = GLOBAL_INDEX;
    const u32 first = thread * PH_ENTRY_SPAN;
    const u32 end = min(first + PH_ENTRY_SPAN, *entry_count);
    if (thread >= threads)
        return;
    u32 bucket = first < end ? entries[first].bucket : NO_BUCKET;
    const bool is_inside_run = first > 0 && first < end && entries[first - 1].bucket == bucket;
    leftover_buckets[thread] = is_inside_run ? bucket : NO_BUCKET;
    if (first >= end)
        return;
    IN_GLOBAL point *target = is_inside_run ? &leftovers[thread] : &buckets[bucket];
    point sum = point_at_infinity();
    if (!is_inside_run)
        sum = *target;
    KEEP_ROLLED
    for (u32 i = first; i < end; i++) {
        const entry next = entries[i];
        if (next.bucket != bucket) {
            *target = sum;
            bucket = next.bucket;
            target = &buckets[bucket];
            sum = *target;
        }
        affine addend = points[next.point / 2];
        if (next.point & 1)
            addend.y = coord_sub(coord_zero(), addend.y);
        sum = point_add_affine(sum, addend);
    }
    *target = sum;
}

/* One level: the `count` leftovers from `start`. Those of the next level follow them. */
KERNEL collect(IN_GLOBAL point *buckets, IN_GLOBAL u32 *leftover_buckets,
               IN_GLOBAL point *leftovers, u32 start, u32 count)
{
    const u32 first = start + GLOBAL_INDEX * PH_LEFTOVER_SPAN;
    const u32 end = min(first + PH_LEFTOVER_SPAN, start + count);
    const u32 own = start + count + GLOBAL_INDEX;
    if (first >= end)
        return;
    const u32 inherited = first > start && leftover_buckets[first - 1] == leftover_buckets[first]
                              ? leftover_buckets[first]
                              : NO_BUCKET;
    leftover_buckets[own] = inherited;
    if (inherited != NO_BUCKET)
        leftovers[own] = point_at_infinity();
    KEEP_ROLLED
    for (u32 i = first; i < end; i++) {
        const u32 bucket = leftover_buckets[i];
        if (bucket == NO_BUCKET)
            continue;
        IN_GLOBAL point *target = bucket == inherited ? &leftovers[own] : &buckets[bucket];
        *target = point_add(*target, &leftovers[i]);
    }
}

/* One round of summing, as on the CPU: the runs at 0, 2 * half, 4 * half and so on each add their
 * upper half to their lower. In the end a window's bucket 0 holds the sum of all, and bucket 2^j
 * the sum of those whose index has bit j. */
KERNEL fold_buckets(IN_GLOBAL point *buckets, u32 window_count, u32 log_buckets, u32 log_half)
{
    const u32 runs = log_buckets - log_half;
    const u32 run = (GLOBAL_INDEX >> log_half) % runs;
    const u32 window = (GLOBAL_INDEX >> log_half) / runs;
    if (window >= window_count)
        return;
    const u32 within = GLOBAL_INDEX & ((1U << log_half) - 1);
    IN_GLOBAL point *lower =
        &buckets[(window << log_buckets) + (run == 0 ? 0 : 1U << (log_half + run)) + within];
    *lower = point_add(*lower, lower + (1U << log_half));
}

/* Writes each window's buckets 0, 1, 2, 4 and so on, for the host to combine. */
KERNEL read_sums(IN_GLOBAL affine *sums, IN_GLOBAL const point *buckets, u32 window_count,
                 u32 log_buckets)
{
    const u32 window = GLOBAL_INDEX / (log_buckets + 1);
    const u32 bit = GLOBAL_INDEX % (log_buckets + 1);
    if (window < window_count)
        sums[GLOBAL_INDEX] = point_to_affine(buckets[(window << log_buckets) + (1U << bit) / 2]);
}
