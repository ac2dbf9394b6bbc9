/* Claims that two points of G1 and two of G2 differ by the same factor. */
#ifndef PH_CIRCOM_CEREMONY_RATIOS_H
#define PH_CIRCOM_CEREMONY_RATIOS_H

#include "base/job.h"
#include "curve/curve.h"

/* The second point of each pair is x times the first, for one x. All are in their subgroups. */
typedef struct {
    ph_point in_g1[2];
    ph_point in_g2[2];
} ph_ratio;

/* Sets `index` to that of the first false claim, or to `count`. All are checked in one pairing
 * equation, with random weights. If that fails, halves of them are checked in turn. */
ph_status ph_find_false_ratio(size_t *index, const ph_ratio *ratios, size_t count,
                              const ph_curve *curve, ph_job *job);

/* The memory of so many claims, and of checking them. */
uint64_t ph_ratios_bytes(size_t count, const ph_job *job);

/* A point in a claim about a secret must not be infinity, which would satisfy any such claim. If it
 * is that or is not in the subgroup, this returns PH_INVALID, with a message that starts `name`. */
ph_status ph_admit_point(const ph_group *group, const ph_point *point, const char *name,
                         ph_error *error);

#endif
