/* Tests that many points are in the subgroup, at about a tenth of the cost of testing each.
 *
 * A round sums the points with random digits, from 2^12 consecutive ones, and tests the sum. If a
 * point has a component outside the subgroup, the order of that component has only the cofactor's
 * primes. Where all of those exceed 2^12, at most one digit can cancel it, whatever the other
 * points are. So a bad point survives eleven rounds with a probability of at most 2^-132.
 *
 * Only BN254's G2 has such a cofactor. On BLS12-381 a component may have order 3 or 13. */
#ifndef PH_KERNEL_SUBGROUP_SUMS_H
#define PH_KERNEL_SUBGROUP_SUMS_H

#include "kernel/cpu.h"

/* Whether the test is sound in this group, and is the quicker way for so many points. */
bool ph_can_test_together(const ph_cpu *cpu, ph_group_id group, uint64_t count);

/* The points may be any bytes. The answer is false if one is off the curve, too. */
ph_status ph_test_subgroup_together(bool *are_all_inside, const ph_cpu *cpu, ph_group_id group,
                                    const ph_point_source *points, ph_job *job);
size_t ph_test_together_bytes(const ph_cpu *cpu, ph_group_id group, const ph_job *job);

#endif
