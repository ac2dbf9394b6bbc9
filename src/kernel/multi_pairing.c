#include "kernel/multi_pairing.h"

#include "base/memory.h"

enum { PAIRS_PER_LOOP = 8 }; /* They share one run of squarings. */

typedef struct {
    const ph_pairing *pairing;
    ph_pair_reader *read;
    const void *data;
    size_t count;
    ph_lines *lines; /* For each worker's loop. */
    ph_gt *miller_values;
} pairer;

static size_t lay_out(pairer *p, void *memory, const ph_job *job)
{
    ph_arena arena = {.base = memory};
    p->lines = ph_arena_take(&arena, ph_job_threads(job), PAIRS_PER_LOOP * sizeof *p->lines);
    p->miller_values =
        ph_arena_take(&arena, ph_divide_up(p->count, PAIRS_PER_LOOP), sizeof *p->miller_values);
    return arena.used;
}

static ph_status run_loop(void *context, uint64_t index, unsigned worker, ph_error *error)
{
    (void)error;
    const pairer *p = context;
    const size_t count = ph_min(PAIRS_PER_LOOP, p->count - index * PAIRS_PER_LOOP);
    ph_point in_g1[PAIRS_PER_LOOP];
    ph_pair pairs[PAIRS_PER_LOOP];
    for (size_t i = 0; i < count; i++) {
        ph_point in_g2;
        ph_lines *lines = &p->lines[(size_t)worker * PAIRS_PER_LOOP + i];
        p->read(p->data, &in_g1[i], &in_g2, index * PAIRS_PER_LOOP + i);
        p->pairing->find_lines(lines, &in_g2);
        pairs[i] = (ph_pair){&in_g1[i], lines};
    }
    p->pairing->miller_loop(&p->miller_values[index], pairs, count);
    return PH_OK;
}

ph_status ph_multi_pairing(const ph_curve *curve, ph_gt *product, ph_pair_reader *read,
                           const void *data, size_t count, ph_job *job)
{
    pairer p = {curve->pairing, read, data, .count = count};
    ph_buffer memory;
    PH_TRY(ph_buffer_create(&memory, lay_out(&p, NULL, job), 1, &job->error));
    lay_out(&p, memory.data, job);
    const size_t loops = ph_divide_up(count, PAIRS_PER_LOOP);
    ph_job_expect(job, loops);
    const ph_status status = ph_job_run(job, loops, run_loop, &p);
    if (status == PH_OK)
        curve->pairing->finish(product, p.miller_values, loops);
    ph_buffer_free(&memory);
    return status;
}

size_t ph_multi_pairing_bytes(size_t count, const ph_job *job)
{
    return lay_out(&(pairer){.count = count}, NULL, job);
}
