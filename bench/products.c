/* Gives the time of one product in the template's field, in nanoseconds: independent products on
 * full lanes, in the first-level cache. That is the arithmetic limit of the kernels. */
#include "base/clock.h"
#include "field/lanes.h"

enum { VECTORS = 32, ROUNDS = 20000 };

double PH_INSTANCE(time_product)(void);

double PH_INSTANCE(time_product)(void)
{
    static fv values[VECTORS];
    for (size_t i = 0; i < VECTORS; i++)
        fv_splat(&values[i], &FP_ONE);
    const double start = ph_monotonic_seconds();
    for (size_t i = 0; i < (size_t)VECTORS * ROUNDS; i++) {
        fv_mul(&values[i % VECTORS], &values[i % VECTORS], &values[(i + VECTORS / 2) % VECTORS]);
        __asm__ volatile("" : : "r"(values) : "memory");
    }
    return 1e9 * (ph_monotonic_seconds() - start) / ((double)VECTORS * ROUNDS * FV_LANES);
}
