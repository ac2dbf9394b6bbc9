/* Points of the program's group. Any two can be added: equal, opposite or at infinity. */

/* As the host packs them. Infinity is all zero. */
typedef struct {
    coord x;
    coord y;
} affine;

/* The point (x/zz, y/zzz), with zz^3 = zzz^2. At infinity zz is zero. */
typedef struct {
    coord x;
    coord y;
    coord zz;
    coord zzz;
} point;

FUNCTION point point_at_infinity(void)
{
    const point r = {coord_zero(), coord_zero(), coord_zero(), coord_zero()};
    return r;
}

/* Adds (x, y), which has the denominators of `a`. A tangent differs from a chord only in its slope
 * and in one term. For opposite points `run` stays zero, and so becomes zz. */
FUNCTION point add_over_same_denominators(point a, coord x, coord y)
{
    coord run = coord_sub(x, a.x);
    coord rise = coord_sub(y, a.y);
    const bool is_doubling = coord_is_zero(run) && coord_is_zero(rise);
    if (is_doubling) {
        const coord square = coord_sqr(a.x);
        run = coord_add(a.y, a.y);
        rise = coord_add(square, coord_add(square, square));
    }
    const coord run_squared = coord_sqr(run);
    const coord run_cubed = coord_mul(run_squared, run);
    a.zz = coord_mul(a.zz, run_squared);
    a.zzz = coord_mul(a.zzz, run_cubed);
    const coord old_x = coord_mul(a.x, run_squared);
    const coord old_y = coord_mul(a.y, run_cubed);
    a.x = coord_sub(coord_sqr(rise), coord_add(old_x, old_x));
    if (!is_doubling)
        a.x = coord_sub(a.x, run_cubed);
    a.y = coord_sub(coord_mul(rise, coord_sub(old_x, a.x)), old_y);
    return a;
}

/* Takes eight products and two squarings. */
FUNCTION point point_add_affine(point a, affine b)
{
    if (coord_is_zero(b.x) && coord_is_zero(b.y))
        return a;
    if (coord_is_zero(a.zz)) {
        const point r = {b.x, b.y, coord_one(), coord_one()};
        return r;
    }
    return add_over_same_denominators(a, coord_mul(b.x, a.zz), coord_mul(b.y, a.zzz));
}

/* Takes 12 products and two squarings. `b` is read a coordinate at a time, which saves registers.
 */
FUNCTION point point_add(point a, IN_GLOBAL const point *b)
{
    if (coord_is_zero(b->zz))
        return a;
    if (coord_is_zero(a.zz))
        return *b;
    const coord x = coord_mul(b->x, a.zz);
    a.x = coord_mul(a.x, b->zz);
    a.zz = coord_mul(a.zz, b->zz);
    const coord y = coord_mul(b->y, a.zzz);
    a.y = coord_mul(a.y, b->zzz);
    a.zzz = coord_mul(a.zzz, b->zzz);
    return add_over_same_denominators(a, x, y);
}

FUNCTION affine point_to_affine(point a)
{
    if (coord_is_zero(a.zz)) {
        const affine infinity = {coord_zero(), coord_zero()};
        return infinity;
    }
    const coord inverse = coord_invert(coord_mul(a.zz, a.zzz));
    const affine r = {coord_mul(a.x, coord_mul(a.zzz, inverse)),
                      coord_mul(a.y, coord_mul(a.zz, inverse))};
    return r;
}
