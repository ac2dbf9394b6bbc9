#include "backend/cpu_self_test.h"

enum { COUNT = 11 }; /* A whole vector, and part of another. */

static bool scalars_agree(const ph_cpu *cpu)
{
    const ph_scalar_field *field = cpu->backend.curve->fr;
    ph_mont_scalar values[COUNT + 1] = {field->one};
    ph_mont_scalar products[COUNT];
    ph_scalar found[COUNT];
    const ph_mont_scalar step = ph_mont_from_u64(field, UINT64_MAX);
    for (size_t i = 0; i < COUNT; i++)
        field->mont_mul(&values[i + 1], &values[i], &step);
    cpu->ntt->multiply(products, values, values + 1, COUNT);
    cpu->ntt->subtract_to_plain(found, products, values, COUNT);
    for (size_t i = 0; i < COUNT; i++) {
        ph_mont_scalar expected;
        field->mont_mul(&expected, &values[i], &values[i + 1]);
        field->mont_sub(&expected, &expected, &values[i]);
        ph_scalar plain;
        field->from_montgomery(&plain, &expected);
        if (!ph_scalar_equal(&found[i], &plain))
            return false;
    }
    return true;
}

/* Doubles the generator, which runs in C, and then adds it again, which runs in assembly. */
static bool points_agree(const ph_cpu *cpu)
{
    const ph_group *group = cpu->backend.curve->group[PH_G1];
    const ph_affine_kernel *kernel = cpu->affine[PH_G1];
    _Alignas(PH_CACHE_LINE) uint8_t scratch[PH_ONE_G1_ADDITION_SCRATCH];
    const ph_point generator = ph_generator(group);
    ph_point expected = generator;
    ph_kernel_point entered[2];
    kernel->enter(&entered[0], &generator, 1);
    entered[1] = entered[0];
    ph_batch batch = {.sum = {&entered[0]}, .addend = {&entered[1]}, .count = 1};
    for (size_t i = 0; i < 2; i++) {
        ph_point_add_var(group, &expected, &expected, &generator);
        kernel->add(&batch, NULL, scratch);
    }
    ph_point sum;
    kernel->leave(&sum, &entered[0], 1);
    return memcmp(&sum, &expected, group->point_bytes) == 0;
}

bool ph_cpu_self_test(const ph_cpu *cpu)
{
    return scalars_agree(cpu) && points_agree(cpu);
}
