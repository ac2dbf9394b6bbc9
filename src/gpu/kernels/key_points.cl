/* Prepares a key's points for the buckets. */
CONSTANT u32 SQUARED_RADIX[LIMBS] = SQUARED_RADIX_INIT;

/* Puts plain points into Montgomery form, an element of the base field to a thread. */
KERNEL enter_points(IN_GLOBAL fp *elements, u32 count)
{
    fp factor;
    FOR_EACH_LIMB (i)
        factor.limb[i] = SQUARED_RADIX[i];
    if (GLOBAL_INDEX < count)
        elements[GLOBAL_INDEX] = fp_mul(elements[GLOBAL_INDEX], factor);
}

/* Copies `count` points to `gathered`, from place `first` on. */
KERNEL gather_points(IN_GLOBAL affine *gathered, IN_GLOBAL const affine *points,
                     IN_GLOBAL const u32 *indices, u32 first, u32 count)
{
    if (GLOBAL_INDEX < count)
        gathered[first + GLOBAL_INDEX] = points[indices[GLOBAL_INDEX]];
}
