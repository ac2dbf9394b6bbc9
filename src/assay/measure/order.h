/* What is drawn at random for each round. */
#ifndef AS_MEASURE_ORDER_H
#define AS_MEASURE_ORDER_H

#include "assay/record/record.h"

enum { AS_MOST_PADDING = 4096 };

typedef struct {
    uint64_t random;
    size_t order[AS_MOST_CONFIGURATIONS];
    /* NAME=VALUE. The size of the environment moves the stack, and with it the timing. So it
     * changes from round to round, and is the same within one. */
    char padding[AS_MOST_PADDING + 32];
} as_round_draw;

/* The same arguments give the same draw. */
as_round_draw as_draw_round(uint64_t seed, size_t round, bool is_warmup, size_t member_count);

#endif
