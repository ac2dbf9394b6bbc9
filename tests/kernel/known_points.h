/* Points whose discrete logarithms are known, so that GMP can say what any sum of them must be. */
#ifndef PH_TESTS_KNOWN_POINTS_H
#define PH_TESTS_KNOWN_POINTS_H

#include "support/testing.h"

enum { KNOWN_COUNT = 512, KNOWN_INFINITY = 0, KNOWN_FIRST_ORDINARY = 32 };

/* Entries 2i and 2i + 1 are opposite. Those before the ordinary ones have awkward logarithms. */
typedef struct {
    ph_point point;
    big logarithm;
} known_point;

/* Made on first use, without disturbing the random sequence. */
const known_point *known_points(const subject *s);

/* A way to choose the entry for each position of an input. */
typedef size_t point_pattern(uint64_t position);

size_t varied_points(uint64_t position);
size_t one_point(uint64_t position);
size_t opposite_points(uint64_t position);
/* One point or its negative, at random. */
size_t clashing_points(uint64_t position);
size_t often_infinity(uint64_t position);
size_t only_infinity(uint64_t position);

#endif
