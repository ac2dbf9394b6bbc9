/* Single operations on the rig's device, within its small budget, compared with the CPU's results.
 * They use no pool, so no self-test runs. */
#ifndef PH_TESTS_GPU_OPERATIONS_H
#define PH_TESTS_GPU_OPERATIONS_H

#include "gpu/rig.h"
#include "kernel/known_points.h"

typedef struct {
    size_t wires;
    size_t witnesses; /* With none, it is an ordinary MSM of one witness's wires. */
    point_pattern *points;
    unsigned wide_one_in; /* Zero if no wire is wide. */
    unsigned kept_one_in; /* Zero for no density. */
    size_t first_wire;
    bool is_plain; /* The source gives its points out of Montgomery form. */
    bool
        has_few_digits; /* Wide values are small, or small and negative, which takes little time. */
} sum_recipe;

typedef struct {
    unsigned log_size;
    ph_h_basis convention;
    uint64_t compact_count; /* Zero for a source that has neither compact rows nor c. */
    unsigned wide_one_in;
    bool is_streamed; /* The vectors stay on the host, and pass through in several chunks. */
} quotient_recipe;

/* These return false if the device failed, or if its result is not the CPU's. */
bool sums_agree(subject *s, sum_recipe from);
bool quotients_agree(subject *s, quotient_recipe from);
bool quotients_agree_on(subject *s, const ph_row_source *rows, ph_qap qap, bool is_streamed);

#endif
