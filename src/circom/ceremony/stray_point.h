/* The one point of a circuit's hash that snarkjs computes from bytes that are not a point.
 *
 * From a domain of 2^15, it hashes one difference of powers too many. In a .ptau of just that size,
 * the higher power lies past the end of its section. Every published hash of such a key includes
 * the result, so we repeat the arithmetic exactly, with its overflows. */
#ifndef PH_CIRCOM_CEREMONY_STRAY_POINT_H
#define PH_CIRCOM_CEREMONY_STRAY_POINT_H

#include "curve/curve.h"

/* What snarkjs gives for `stray` minus `point`, in G1. `stray` may be any bytes. */
ph_point ph_subtract_from_stray(const ph_curve *curve, const ph_point *stray,
                                const ph_point *point);

#endif
