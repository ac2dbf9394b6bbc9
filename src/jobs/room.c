/* Whether there is room for another job: in the queue, among the descriptors, and on the disk. Jobs
 * with a later deadline never take all of any of these. */
#include "jobs/internal.h"

#include "base/text.h"

/* The reserve always has the first, for the write-ahead log and for deleting jobs. The second is
 * for a job's rows, with their indexes and a failure's message. */
enum { LEAST_RESERVE = 2 << 20, RECORD_BYTES = 8 << 10 };

static uint64_t count_live(const ph_jobs *jobs, ph_deadline deadline)
{
    uint64_t live = 0;
    for (const ph_scheme *const *scheme = jobs->host->schemes; *scheme; scheme++) {
        if ((*scheme)->deadline == deadline)
            live += ph_tally_live(ph_jobs_scheme_tally(jobs, *scheme));
    }
    return live;
}

static uint64_t places_per_deadline(const ph_jobs *jobs)
{
    const uint64_t descriptors = jobs->settings.descriptors;
    return descriptors ? ph_min(PH_PLACES_PER_DEADLINE, descriptors / 8) : PH_PLACES_PER_DEADLINE;
}

bool ph_jobs_has_descriptors(const ph_jobs *jobs, uint64_t inputs)
{
    const uint64_t descriptors = jobs->settings.descriptors;
    return descriptors == 0 || inputs == 0 ||
           inputs + ph_engine_inspect(jobs->host->engine).busy_keys +
                   2 * places_per_deadline(jobs) <
               descriptors;
}

ph_status ph_jobs_check_room_locked(ph_jobs *jobs, const ph_scheme *scheme, ph_error *error)
{
    const uint64_t live = count_live(jobs, scheme->deadline);
    const bool has_deadline = scheme->deadline != PH_NO_DEADLINE;
    PH_TRY(ph_jobs_check_not_draining(jobs, error));
    if (live >= (has_deadline ? places_per_deadline(jobs) : jobs->settings.max_queue))
        return ph_fail(error, PH_NO_SPACE, "the queue is full, with %s job%s%s. Try again later.",
                       PH_COUNT(live), PH_PLURAL(live), has_deadline ? " of this kind" : "");
    if (!has_deadline && !ph_jobs_has_descriptors(jobs, live))
        return ph_fail(error, PH_NO_SPACE,
                       "the queue is full, because the service's limit on open files allows only "
                       "%s job%s. Try again later.",
                       PH_COUNT(live), PH_PLURAL(live));
    return PH_OK;
}

ph_status ph_jobs_check_room(ph_jobs *jobs, const ph_scheme *scheme, ph_error *error)
{
    pthread_mutex_lock(&jobs->lock);
    const ph_status status = ph_jobs_check_room_locked(jobs, scheme, error);
    pthread_mutex_unlock(&jobs->lock);
    return status;
}

static ph_disk_margin margin_of(ph_deadline deadline)
{
    if (deadline == PH_NO_DEADLINE)
        return PH_LEAVE_FOR_DEADLINES;
    return deadline == PH_DEADLINE_IN_MINUTES ? PH_LEAVE_FOR_SECONDS : PH_LEAVE_NOTHING;
}

/* A farm's front does not look for keys with a deadline, but a scheme's family may have some. */
ph_disk_margin ph_jobs_margin(const ph_jobs *jobs, const ph_scheme *scheme)
{
    return jobs->host->has_deadline_keys || scheme->family ? margin_of(scheme->deadline)
                                                           : PH_LEAVE_NOTHING;
}

ph_status ph_jobs_begin_spool(ph_jobs *jobs, int file, uint64_t size, ph_disk_margin margin,
                              ph_error *error)
{
    const ph_disk_need need = {.margin = margin, .alone = size};
    jobs->uploads++;
    const ph_status status = ph_disk_allocate(&jobs->disk, file, 0, size, need, error);
    jobs->uploads -= status != PH_OK;
    return status;
}

void ph_jobs_end_spool(ph_jobs *jobs)
{
    jobs->uploads--;
}

/* SQLite's pages and the log's frames have small headers. */
static uint64_t claim_for(uint64_t result_bytes)
{
    return RECORD_BYTES + result_bytes + result_bytes / 64;
}

/* Results are stored one at a time, and each is in the log and in the database for a moment. */
static uint64_t reserve_with(const ph_claims *claims, uint64_t claim)
{
    return LEAST_RESERVE + claims->sum + claim + ph_max(claims->largest, claim);
}

ph_disk_need ph_jobs_disk_need(ph_jobs *jobs, ph_disk_margin margin, uint64_t result_bytes)
{
    if (!jobs->claims.by_id)
        return (ph_disk_need){.margin = margin};
    const uint64_t claim = claim_for(result_bytes);
    pthread_mutex_lock(&jobs->lock);
    const uint64_t growth = reserve_with(&jobs->claims, claim) - reserve_with(&jobs->claims, 0);
    pthread_mutex_unlock(&jobs->lock);
    return (ph_disk_need){margin, growth, reserve_with(&(ph_claims){0}, claim)};
}

static void count_largest(ph_claims *claims, uint64_t claim)
{
    if (claim > claims->largest)
        claims->largest_count = 0;
    claims->largest = ph_max(claims->largest, claim);
    claims->largest_count += claim == claims->largest;
}

static void remove_claim(ph_claims *claims, const char *id)
{
    const uint64_t claim = (uint64_t)json_integer_value(json_object_get(claims->by_id, id));
    if (json_object_del(claims->by_id, id) != 0)
        return;
    claims->sum -= claim;
    if (claim < claims->largest || --claims->largest_count > 0)
        return;
    claims->largest = 0;
    for (void *entry = json_object_iter(claims->by_id); entry;
         entry = json_object_iter_next(claims->by_id, entry))
        count_largest(claims, (uint64_t)json_integer_value(json_object_iter_value(entry)));
}

void ph_jobs_drop_claim(ph_jobs *jobs, const char *id)
{
    remove_claim(&jobs->claims, id);
    jobs->disk.wanted = reserve_with(&jobs->claims, 0);
}

void ph_jobs_reclaim(ph_jobs *jobs, const char *id, uint64_t result_bytes)
{
    ph_claims *claims = &jobs->claims;
    const uint64_t claim = claim_for(result_bytes);
    remove_claim(claims, id);
    if (json_object_set_new(claims->by_id, id, json_integer((json_int_t)claim)) == 0) {
        claims->sum += claim;
        count_largest(claims, claim);
    }
    jobs->disk.wanted = reserve_with(claims, 0);
}

ph_status ph_jobs_claim(ph_jobs *jobs, const ph_job_record *record, ph_error *error)
{
    const uint64_t claim = claim_for(record->result_bytes);
    const ph_disk_need need = {.margin = ph_jobs_margin(jobs, record->scheme),
                               .alone = reserve_with(&(ph_claims){0}, claim)};
    PH_TRY(ph_disk_grow(&jobs->disk, reserve_with(&jobs->claims, claim), need, error));
    ph_jobs_reclaim(jobs, record->id, record->result_bytes);
    return PH_OK;
}

void ph_jobs_restore_reserve(ph_jobs *jobs)
{
    const uint64_t least = LEAST_RESERVE / 8 + 2 * jobs->claims.largest;
    jobs->disk.wanted = reserve_with(&jobs->claims, 0);
    while (ph_disk_adjust(&jobs->disk) < least && ph_state_move_input(jobs->state))
        continue;
}
