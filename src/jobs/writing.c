/* Writing to the store on a disk that may be full, and deleting from it. */
#include "jobs/internal.h"

#include "base/clock.h"
#include "base/log.h"

/* About the most that a transaction writes beside a result. */
enum { SMALL_WRITE_BYTES = 256 << 10 };

void ph_jobs_note_store(ph_jobs *jobs, ph_status status, const ph_error *error)
{
    const bool is_failing = status != PH_OK;
    if (is_failing != jobs->is_store_failing)
        ph_log_at(is_failing ? PH_LOG_ERROR : PH_LOG_INFO, "%s",
                  is_failing ? error->message : "the job store works again");
    jobs->is_store_failing = is_failing;
    if (is_failing)
        jobs->store_failed_at = ph_monotonic_seconds();
}

/* The reserve is freed in growing steps, because another program may take whatever is left over. */
static bool free_space(ph_jobs *jobs, uint64_t *step)
{
    const uint64_t bytes = *step;
    *step += bytes < INT64_MAX ? bytes : 0;
    return ph_disk_spend(&jobs->disk, bytes) ||
           (jobs->is_starting && ph_state_move_input(jobs->state));
}

ph_status ph_jobs_open_store(ph_jobs *jobs, ph_error *error)
{
    uint64_t step = SMALL_WRITE_BYTES;
    ph_status status = PH_OK;
    ph_disk_begin_spending(&jobs->disk);
    do {
        status = ph_store_open(&jobs->store, jobs->state->database, jobs->host->schemes, error);
    } while (status == PH_NO_SPACE && free_space(jobs, &step));
    ph_disk_end_spending(&jobs->disk);
    if (status == PH_NO_SPACE)
        ph_error_prefix(
            error, "the disk is full. Free a few megabytes, or point TMPDIR at another disk. ");
    return status;
}

/* Between ph_disk_begin_spending and ph_disk_end_spending. */
static void empty_log(ph_jobs *jobs, uint64_t *step)
{
    ph_error ignored;
    while (ph_store_checkpoint(&jobs->store, true, &ignored) == PH_NO_SPACE &&
           free_space(jobs, step))
        continue;
}

ph_status ph_jobs_write(ph_jobs *jobs, ph_store_change *change, void *user, uint64_t bytes,
                        ph_error *error)
{
    ph_store *store = &jobs->store;
    ph_error ignored;
    ph_jobs_suspend_reads(jobs);
    ph_status status = change(store, user, error);
    const bool is_full =
        status == PH_NO_SPACE || (ph_store_has_long_log(store) &&
                                  ph_store_checkpoint(store, false, &ignored) == PH_NO_SPACE);
    if (is_full) {
        uint64_t step = SMALL_WRITE_BYTES + bytes;
        ph_disk_begin_spending(&jobs->disk);
        empty_log(jobs, &step);
        for (bool has_more = true; status == PH_NO_SPACE && has_more;) {
            has_more = free_space(jobs, &step);
            status = change(store, user, error);
            empty_log(jobs, &step);
        }
        ph_disk_end_spending(&jobs->disk);
    }
    ph_jobs_note_store(jobs, status, error);
    return status == PH_NO_SPACE ? PH_IO_ERROR : status;
}

static ph_status trim(ph_store *store, void *user, ph_error *error)
{
    const ph_jobs *jobs = user;
    return ph_store_trim(store, jobs->settings.result_bytes, ph_jobs_largest_open_result(jobs),
                         error);
}

void ph_jobs_trim(ph_jobs *jobs)
{
    ph_error error;
    if (jobs->settings.result_bytes)
        ph_jobs_write(jobs, trim, jobs, 0, &error);
}

static ph_status expire(ph_store *store, void *ended_before, ph_error *error)
{
    return ph_store_expire(store, *(const double *)ended_before, error);
}

static ph_status shrink(ph_store *store, void *user, ph_error *error)
{
    (void)user;
    return ph_store_shrink(store, error);
}

static ph_status touch(ph_store *store, void *user, ph_error *error)
{
    (void)user;
    return ph_store_touch(store, error);
}

/* It reads before it writes, so that an idle service takes no write lock. A load balancer sends no
 * jobs to an unhealthy service, so only a test write can show that the store works again. */
static ph_status maintain(ph_jobs *jobs, ph_error *error)
{
    const double probe_seconds = 1;
    jobs->expired_before = ph_wall_seconds() - jobs->settings.result_lifetime;
    double ended_before = ph_jobs_spare_open_results(jobs, jobs->expired_before);
    bool has_expired = false, can_shrink = false;
    PH_TRY(ph_store_has_expired(&jobs->store, &has_expired, ended_before, error));
    if (has_expired)
        PH_TRY(ph_jobs_write(jobs, expire, &ended_before, 0, error));
    PH_TRY(ph_store_can_shrink(&jobs->store, &can_shrink, error));
    if (can_shrink)
        PH_TRY(ph_jobs_write(jobs, shrink, NULL, 0, error));
    if (jobs->is_store_failing && ph_monotonic_seconds() - jobs->store_failed_at > probe_seconds)
        PH_TRY(ph_jobs_write(jobs, touch, NULL, 0, error));
    return PH_OK;
}

void ph_jobs_maintain_store(ph_jobs *jobs)
{
    ph_error error;
    pthread_mutex_lock(&jobs->lock);
    const ph_status status = maintain(jobs, &error);
    if (status != PH_OK)
        ph_jobs_note_store(jobs, status, &error);
    pthread_mutex_unlock(&jobs->lock);
    ph_disk_adjust(&jobs->disk);
}
