#include "assay/measure/order.h"

#include "assay/stats/random.h"

#include <stdio.h>

/* Fisher and Yates's shuffle. For two members it is one toss of a coin. */
static void shuffle(size_t *order, size_t count, uint64_t random)
{
    for (size_t i = 0; i < count; i++)
        order[i] = i;
    for (size_t i = 0; i + 1 < count; i++, random = as_draw(random, i)) {
        const size_t other = i + random % (count - i);
        const size_t moved = order[other];
        order[other] = order[i];
        order[i] = moved;
    }
}

as_round_draw as_draw_round(uint64_t seed, size_t round, bool is_warmup, size_t member_count)
{
    as_round_draw draw = {.random = as_draw(seed, is_warmup ? ~round : round)};
    snprintf(draw.padding, sizeof draw.padding, "ASSAY_PADDING=%0*d",
             (int)(draw.random >> 1) & (AS_MOST_PADDING - 1), 0);
    shuffle(draw.order, member_count, draw.random);
    return draw;
}
