/* The pass needs only the wires, so each assignment drops its rows as soon as it is made, and the
 * partition is synthesised again for its proof. */
#include "filecoin/sharing.h"

#include <assert.h>

enum {
    BUILDER_BYTES = 16 << 20, /* For its templates. */
    MOST_TOGETHER = 16,
};

/* Partitions that are summed in one pass. */
typedef struct {
    const ph_filecoin_key *key;
    const ph_vanilla *vanilla;
    ph_job *job;
    size_t count;
    unsigned partitions[MOST_TOGETHER];
    ph_assignment assignments[MOST_TOGETHER];
    size_t running[MOST_TOGETHER]; /* Which of those are being synthesised side by side. */
    atomic_bool is_cancelled;
} group;

uint64_t ph_synthesis_bytes(const ph_filecoin_key *key)
{
    return ph_assignment_bytes(&key->size) + BUILDER_BYTES;
}

/* Only the job's own thread may poll it, and that thread waits there during a pause. */
static bool poll_job(void *context, double fraction)
{
    (void)fraction;
    group *g = context;
    if (ph_job_poll(g->job) != PH_OK)
        g->is_cancelled = true;
    return !g->is_cancelled;
}

/* The pool's threads may not wait during a pause, so they drop their partition instead. */
static bool may_go_on(void *context, double fraction)
{
    (void)fraction;
    const group *g = context;
    return !g->is_cancelled && !(g->job->is_paused && *g->job->is_paused);
}

/* It leaves the assignment empty if it was interrupted by a pause. */
static ph_status synthesize_one(void *context, uint64_t index, unsigned worker, ph_error *error)
{
    group *g = context;
    const size_t member = g->running[index];
    ph_job step = {.watcher = {.progress = worker == 0 ? poll_job : may_go_on, .user = g}};
    const ph_status status = ph_partition_synthesize(
        &g->assignments[member], g->key, &(ph_partition){g->vanilla, g->partitions[member]}, &step);
    ph_assignment_drop_rows(&g->assignments[member]);
    *error = step.error;
    return status == PH_CANCELLED && !g->is_cancelled ? PH_OK : status;
}

static ph_status synthesize_all(group *g, size_t side_by_side)
{
    ph_job_phase(g->job, "check input");
    ph_job_expect(g->job, g->count);
    for (;;) {
        size_t count = 0;
        for (size_t i = 0; i < g->count && count < side_by_side; i++) {
            if (!g->assignments[i].witness.bits)
                g->running[count++] = i;
        }
        if (count == 0)
            return PH_OK;
        /* A job of its own keeps the other threads' errors apart from this thread's polls. */
        ph_job wave = ph_job_within(g->job);
        PH_TRY(ph_job_return(g->job, &wave, ph_job_run(&wave, count, synthesize_one, g)));
        PH_TRY(ph_job_advance(g->job, count));
    }
}

static ph_status sum_group(ph_partition_sums *sums, const group *g)
{
    ph_bit_values witnesses[MOST_TOGETHER];
    ph_wire_sums found[MOST_TOGETHER];
    for (size_t i = 0; i < g->count; i++)
        witnesses[i] = g->assignments[i].witness;
    const ph_status status =
        ph_groth16_sum_wires(found, &g->key->params.key, witnesses, g->count, g->job);
    for (size_t i = 0; i < g->count && status == PH_OK; i++)
        sums[g->partitions[i]] = (ph_partition_sums){true, found[i]};
    explicit_bzero(found, sizeof found);
    return status == PH_BAD_INPUT ? PH_BAD_KEY : status; /* Only the key was read. */
}

/* What the syntheses of so many partitions take beside the wires that they leave. */
static uint64_t transient_bytes(const ph_filecoin_key *key, size_t count)
{
    return count * (ph_synthesis_bytes(key) - ph_assignment_wire_bytes(&key->size));
}

static bool fit_together(const group *g, size_t count, uint64_t room)
{
    const ph_filecoin_key *key = g->key;
    const uint64_t summing = ph_groth16_summing_bytes(
        &key->params.key, (ph_shared_size){count, key->size.wide_wires}, g->job);
    return count <= MOST_TOGETHER && count * ph_assignment_wire_bytes(&key->size) +
                                             ph_max(summing, transient_bytes(key, 1)) <=
                                         room;
}

static ph_status share_group(ph_partition_sums *sums, group *g, uint64_t room)
{
    const uint64_t spare = room - g->count * ph_assignment_wire_bytes(&g->key->size);
    ph_status status = synthesize_all(g, spare / transient_bytes(g->key, 1));
    if (status == PH_OK && g->count > 1)
        status = sum_group(sums, g);
    for (size_t i = 0; i < g->count; i++)
        ph_assignment_free(&g->assignments[i]);
    return status;
}

ph_status ph_share_partitions(ph_partition_sums *sums, const ph_filecoin_key *key,
                              const ph_vanilla *vanilla, const bool *is_done, uint64_t room,
                              ph_job *job)
{
    assert(room >= ph_synthesis_bytes(key) && !key->size.copies);
    const unsigned partitions = key->kind->partitions(key->sector);
    for (unsigned k = 0; k < partitions;) {
        group g = {.key = key, .vanilla = vanilla, .job = job};
        for (; k < partitions && (g.count == 0 || fit_together(&g, g.count + 1, room)); k++) {
            if (!is_done[k])
                g.partitions[g.count++] = k;
        }
        if (g.count > 0)
            PH_TRY(share_group(sums, &g, room));
    }
    return PH_OK;
}
