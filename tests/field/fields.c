/* Runs every copy of the test templates. */
#include "field/instance_tests.h"

#define ON_CURVES(X, name, field, isa)                                                             \
    X(name##_bn254_##field##_##isa) X(name##_bls12_381_##field##_##isa)
#define ON_FIELDS(X, name, isa) ON_CURVES(X, name, fq, isa) ON_CURVES(X, name, fr, isa)
#define ONE_LANE(X, isa)                                                                           \
    ON_FIELDS(X, fp_tests, isa) ON_CURVES(X, fp2_tests, fq, isa) ON_FIELDS(X, lanes_tests, isa)

#ifdef __x86_64__
#define LANES(X, isa) ON_FIELDS(X, lanes_tests, isa)
#define VECTORS(X) LANES(X, avx2) LANES(X, ifma) LANES(X, emulated)
#define INSTANCES(X) ONE_LANE(X, portable) ONE_LANE(X, adx) VECTORS(X)
#else
#define INSTANCES(X) ONE_LANE(X, portable)
#endif

#define DECLARE(name) extern const instance_tests name;
#define ADDRESS(name) &(name),

INSTANCES(DECLARE)

int main(void)
{
    static const instance_tests *const instances[] = {INSTANCES(ADDRESS) NULL};
    int failures = 0;
    for (const instance_tests *const *each = instances; *each; each++)
        failures += run_requiring((*each)->backend, (*each)->title, (*each)->table);
    return failures != 0;
}
