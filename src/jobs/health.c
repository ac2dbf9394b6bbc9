/* Whether this process can take jobs and finish them. Each check looks at the present, so health
 * returns as soon as the cause has gone. */
#include "jobs/internal.h"

#include "base/clock.h"
#include "base/temporary.h"

#include <sys/eventfd.h>
#include <unistd.h>

/* A disk with less than this free counts as full. The second is what one request may need. */
enum { SMALL_JOB_BYTES = 1 << 20, DESCRIPTORS_FOR_A_JOB = 4 };

/* An input's space is freed when its runner closes it, a moment after its job has ended. */
static const double CLOSING_SECONDS = 1;

static ph_status check_descriptors(ph_error *error)
{
    int opened[DESCRIPTORS_FOR_A_JOB];
    size_t count = 0;
    while (count < DESCRIPTORS_FOR_A_JOB && (opened[count] = eventfd(0, EFD_CLOEXEC)) >= 0)
        count++;
    const ph_status status = count == DESCRIPTORS_FOR_A_JOB
                                 ? PH_OK
                                 : ph_fail_system(error, errno, "open", "another file");
    while (count > 0)
        close(opened[--count]);
    return status;
}

static bool has_room(ph_jobs *jobs, int file)
{
    const ph_disk_need need = {.more_now = SMALL_JOB_BYTES};
    ph_error ignored;
    return ph_disk_allocate(&jobs->disk, file, 0, 0, need, &ignored) == PH_OK;
}

static ph_status check_tmpdir(ph_jobs *jobs, bool has_jobs, ph_error *error)
{
    int file = -1;
    PH_TRY(ph_open_temporary(&file, error));
    const bool holds_inputs = !jobs->state->database || ph_disk_has_file(&jobs->disk, file);
    const bool is_full = !(has_jobs && holds_inputs) && jobs->uploads == 0 && !has_room(jobs, file);
    close(file);
    return is_full ? ph_fail(error, PH_IO_ERROR, "the disk of TMPDIR is full") : PH_OK;
}

/* A disk that is full of work under way only delays new jobs, as a full queue does. */
static ph_status check_disks(ph_jobs *jobs, bool has_jobs, ph_error *error)
{
    const ph_state *state = jobs->state;
    if (state->database && !has_jobs && jobs->uploads == 0 && !has_room(jobs, state->reserve))
        return ph_fail(error, PH_IO_ERROR, "the disk of --state is full");
    return !state->database || jobs->settings.needs_tmpdir ? check_tmpdir(jobs, has_jobs, error)
                                                           : PH_OK;
}

ph_status ph_jobs_check_health(ph_jobs *jobs, ph_error *error)
{
    pthread_mutex_lock(&jobs->lock);
    const ph_status status = ph_jobs_check_not_draining(jobs, error);
    const bool is_store_failing = jobs->is_store_failing;
    const bool has_jobs = ph_tally_live(&jobs->tally) > 0 ||
                          ph_monotonic_seconds() - jobs->last_ended_at < CLOSING_SECONDS;
    pthread_mutex_unlock(&jobs->lock);
    PH_TRY(status);
    const char *cause = is_store_failing ? "the job store cannot be written"
                                         : jobs->runner->check_health(jobs->runner);
    if (cause)
        return ph_fail(error, PH_IO_ERROR, "%s", cause);
    PH_TRY(check_descriptors(error));
    return check_disks(jobs, has_jobs, error);
}
