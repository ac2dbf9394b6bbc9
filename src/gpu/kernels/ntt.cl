/* The NTT, in passes as on the CPU, and arithmetic on whole vectors.
 *
 * A pass sees the vector as matrices of 2^log_rows rows, and transforms each column. A group takes
 * a tile of neighbouring columns through all its levels in shared memory. */
#define TILE (1U << PH_LOG_TILE)

/* Each table has two levels: x^i for i below 2^log_low, and then x^(i * 2^log_low). */
typedef struct {
    IN_GLOBAL const fp *low;
    IN_GLOBAL const fp *high;
    u32 log_low;
    u32 log_high;
} powers;

FUNCTION powers powers_in(IN_GLOBAL const fp *tables, u32 which, u32 log_size, u32 log_low)
{
    IN_GLOBAL const fp *low = tables + which * ((1U << log_low) + (1U << (log_size - log_low)));
    const powers found = {low, low + (1U << log_low), log_low, log_size - log_low};
    return found;
}

FUNCTION fp times_power(fp value, powers of, u32 exponent)
{
    return fp_mul(fp_mul(value, of.low[exponent & ((1U << of.log_low) - 1)]),
                  of.high[exponent >> of.log_low]);
}

FUNCTION u32 reverse_bits(u32 value, u32 bits)
{
    return bits == 0 ? 0 : reverse_word(value) >> (32 - bits);
}

/* A tile is stored limb by limb, so that neighbouring threads use different banks. */
FUNCTION fp tile_read(IN_SHARED const u32 *tile, u32 slot)
{
    fp value;
    FOR_EACH_LIMB (i)
        value.limb[i] = tile[i * TILE + slot];
    return value;
}

FUNCTION void tile_write(IN_SHARED u32 *tile, u32 slot, fp value)
{
    FOR_EACH_LIMB (i)
        tile[i * TILE + slot] = value.limb[i];
}

/* The butterflies between rows that are 2^(level - 1) apart. A split decimates in frequency, and a
 * merge in time. */
FUNCTION void run_level(IN_SHARED u32 *tile, u32 slots, u32 log_columns, u32 level, powers root,
                        bool is_splitting)
{
    const u32 distance = 1U << (log_columns + level - 1);
    KEEP_ROLLED
    for (u32 pair = LOCAL_INDEX; pair < slots / 2; pair += PH_GROUP_THREADS) {
        const u32 within = pair & (distance - 1);
        const u32 slot = 2 * pair - within;
        const fp twiddle = root.high[within >> log_columns << (root.log_high - level)];
        const fp upper = tile_read(tile, slot);
        fp lower = tile_read(tile, slot + distance);
        if (!is_splitting && level > 1)
            lower = fp_mul(lower, twiddle);
        tile_write(tile, slot, fp_add(upper, lower));
        lower = fp_sub(upper, lower);
        if (is_splitting && level > 1)
            lower = fp_mul(lower, twiddle);
        tile_write(tile, slot + distance, lower);
    }
}

/* Where a tile is. `values` may hold only a chunk of the vector: whole matrices, or some columns of
 * one. Either way the chunk's first element has the index `origin` in the vector. */
typedef struct {
    u32 log_size;
    u32 log_rows;
    u32 log_columns;
    u32 log_stride;
    u32 log_chunk_stride;
    u32 origin;
} layout;

FUNCTION u32 index_in_chunk(layout at, u32 slot)
{
    const u32 column = (GROUP_INDEX << at.log_columns) + (slot & ((1U << at.log_columns) - 1));
    const u32 row = (column >> at.log_chunk_stride << at.log_rows) + (slot >> at.log_columns);
    return (row << at.log_chunk_stride) + (column & ((1U << at.log_chunk_stride) - 1));
}

/* Between passes, frequency k of column c is multiplied by root^(c * k), for the root of the
 * matrix's order. */
FUNCTION fp twist(fp value, layout at, u32 slot, powers root)
{
    if (at.log_stride == 0)
        return value;
    const u32 in_chunk = index_in_chunk(at, slot) & ((1U << at.log_chunk_stride) - 1);
    const u32 column = (at.origin & ((1U << at.log_stride) - 1)) + in_chunk;
    const u32 frequency = reverse_bits(slot >> at.log_columns, at.log_rows);
    return times_power(value, root,
                       column * frequency << (at.log_size - at.log_rows - at.log_stride));
}

/* Splits use the inverse root, and merges the root. A turn is at stride 1. */
KERNEL transform(IN_GLOBAL fp *values, IN_GLOBAL const fp *tables, u32 steps, u32 log_size,
                 u32 log_low, u32 log_rows, u32 log_columns, u32 log_stride, u32 log_chunk_stride,
                 u32 origin)
{
    SHARED u32 tile[LIMBS * TILE];
    const layout at = {log_size, log_rows, log_columns, log_stride, log_chunk_stride, origin};
    const powers inverse = powers_in(tables, PH_POWERS_OF_INVERSE_ROOT, log_size, log_low);
    const powers forward = powers_in(tables, PH_POWERS_OF_ROOT, log_size, log_low);
    const powers shift = powers_in(tables, PH_POWERS_OF_SHIFT, log_size, log_low);
    const u32 slots = 1U << (log_rows + log_columns);
    KEEP_ROLLED
    for (u32 slot = LOCAL_INDEX; slot < slots; slot += PH_GROUP_THREADS) {
        const fp value = values[index_in_chunk(at, slot)];
        tile_write(tile, slot, steps & PH_PASS_SPLITS ? value : twist(value, at, slot, forward));
    }
    SYNCHRONISE();
    for (u32 level = steps & PH_PASS_SPLITS ? log_rows : 0; level > 0; level--) {
        run_level(tile, slots, log_columns, level, inverse, true);
        SYNCHRONISE();
    }
    KEEP_ROLLED
    for (u32 slot = LOCAL_INDEX; slot < (steps & PH_PASS_TURNS ? slots : 0);
         slot += PH_GROUP_THREADS) {
        const u32 coefficient = reverse_bits(origin + index_in_chunk(at, slot), log_size);
        tile_write(tile, slot, times_power(tile_read(tile, slot), shift, coefficient));
    }
    SYNCHRONISE();
    for (u32 level = 1; level <= (steps & PH_PASS_MERGES ? log_rows : 0); level++) {
        run_level(tile, slots, log_columns, level, forward, false);
        SYNCHRONISE();
    }
    KEEP_ROLLED
    for (u32 slot = LOCAL_INDEX; slot < slots; slot += PH_GROUP_THREADS) {
        const fp value = tile_read(tile, slot);
        values[index_in_chunk(at, slot)] =
            steps & PH_PASS_MERGES ? value : twist(value, at, slot, inverse);
    }
}

KERNEL multiply(IN_GLOBAL fp *products, IN_GLOBAL const fp *a, IN_GLOBAL const fp *b, u32 count)
{
    if (GLOBAL_INDEX < count)
        products[GLOBAL_INDEX] = fp_mul(a[GLOBAL_INDEX], b[GLOBAL_INDEX]);
}

/* a = ab - c, made plain. */
KERNEL combine_rows(IN_GLOBAL fp *a, IN_GLOBAL const fp *b, IN_GLOBAL const fp *c, u32 count)
{
    const u32 i = GLOBAL_INDEX;
    if (i < count)
        a[i] = fp_mul(fp_sub(fp_mul(a[i], b[i]), c[i]), fp_small(1));
}

/* Finds H, plain and in natural order, from two inverse transforms: that of ab on the coset, whose
 * powers of the shift it divides out, and that of c on the domain. */
KERNEL read_coefficients(IN_GLOBAL fp *coefficients, IN_GLOBAL const fp *ab, IN_GLOBAL const fp *c,
                         IN_GLOBAL const fp *tables, u32 log_size, u32 log_low)
{
    const u32 i = GLOBAL_INDEX;
    if (i >= 1U << log_size)
        return;
    const powers scale = powers_in(tables, PH_POWERS_OF_INVERSE_SHIFT, log_size, log_low);
    const u32 place = reverse_bits(i, log_size);
    const fp difference = fp_sub(times_power(ab[place], scale, i), fp_mul(c[place], scale.low[0]));
    coefficients[i] = fp_mul(difference, fp_small(1));
}

/* Zeroes any buffer, 32 bytes to a thread. */
KERNEL clear(IN_GLOBAL fp *memory, u32 count)
{
    if (GLOBAL_INDEX < count)
        memory[GLOBAL_INDEX] = fp_small(0);
}
