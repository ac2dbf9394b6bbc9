/* An index is a row, a tile and a column, from its highest bits to its lowest. Reversing it
 * exchanges two tiles and transposes both, so memory is read and written a tile's row at a time. */
#include "kernel/reversal.h"

enum { MOST_LOG_SIDE = 4, MOST_SIDE = 1 << MOST_LOG_SIDE, TILES_PER_TASK = 16 };

typedef ph_mont_scalar tile[MOST_SIDE][MOST_SIDE];

typedef struct {
    ph_mont_scalar *values;
    unsigned log_side;
    unsigned log_tiles;
} reversal;

static reversal describe(unsigned log_size)
{
    const unsigned log_side = (unsigned)ph_min(MOST_LOG_SIDE, log_size / 2);
    return (reversal){.log_side = log_side, .log_tiles = log_size - 2 * log_side};
}

/* Rows are taken in bit-reversed order. */
static ph_mont_scalar *row_at(const reversal *r, uint64_t index, size_t row)
{
    return r->values + ((ph_reverse_bits(row, r->log_side) << r->log_tiles | index) << r->log_side);
}

static void load(tile copy, const reversal *r, uint64_t index)
{
    for (size_t row = 0; row < ph_power_of_two(r->log_side); row++)
        memcpy(copy[row], row_at(r, index, row), sizeof(ph_mont_scalar) << r->log_side);
}

static void store_transposed(const reversal *r, uint64_t index, tile copy)
{
    for (size_t row = 0; row < ph_power_of_two(r->log_side); row++) {
        ph_mont_scalar *target = row_at(r, index, row);
        for (size_t column = 0; column < ph_power_of_two(r->log_side); column++)
            target[column] = copy[column][row];
    }
}

/* Each pair of tiles is swapped by the task that has the lower one. */
static ph_status swap_tiles(void *context, uint64_t task, unsigned worker, ph_error *error)
{
    (void)worker, (void)error;
    const reversal *r = context;
    const uint64_t end = ph_min((task + 1) * TILES_PER_TASK, ph_power_of_two(r->log_tiles));
    tile copies[2];
    for (uint64_t index = task * TILES_PER_TASK; index < end; index++) {
        const uint64_t partner = ph_reverse_bits(index, r->log_tiles);
        if (partner < index)
            continue;
        load(copies[0], r, index);
        load(copies[1], r, partner);
        store_transposed(r, partner, copies[0]);
        store_transposed(r, index, copies[1]);
    }
    explicit_bzero(copies, sizeof copies);
    return PH_OK;
}

uint64_t ph_reversal_steps(unsigned log_size)
{
    return ph_divide_up(ph_power_of_two(describe(log_size).log_tiles), TILES_PER_TASK);
}

ph_status ph_reverse_order(ph_mont_scalar *values, unsigned log_size, ph_job *job)
{
    reversal r = describe(log_size);
    r.values = values;
    return ph_job_run(job, ph_reversal_steps(log_size), swap_tiles, &r);
}
