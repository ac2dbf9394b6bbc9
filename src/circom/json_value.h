/* Numbers and points in snarkjs's JSON. Numbers are decimal strings; points are projective, with a
 * last coordinate of one, or of zero for infinity. */
#ifndef PH_CIRCOM_JSON_VALUE_H
#define PH_CIRCOM_JSON_VALUE_H

#include "base/json.h"
#include "curve/curve.h"

/* The readers return PH_BAD_INPUT for the wrong shape, and PH_INVALID for the right shape with a
 * value out of range. Their messages lack a subject: "is not a number". */

/* Also reads hexadecimal strings, and bare integers, which the parser reads exactly or not at all.
 */
ph_status ph_json_read_scalar(ph_scalar *plain, const ph_curve *curve, const json_t *value,
                              ph_error *error);

/* Leaves the curve and subgroup checks to the caller. */
ph_status ph_json_read_point(ph_point *point, const ph_curve *curve, ph_group_id group,
                             const json_t *value, ph_error *error);

/* The writers return null when out of memory. */
json_t *ph_json_number(const uint64_t *words, size_t count);
json_t *ph_json_fp2(const uint64_t *plain, const ph_curve *curve);
json_t *ph_json_point(const void *point, const ph_curve *curve, ph_group_id group);

#endif
