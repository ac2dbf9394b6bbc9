/* Whether this process can take jobs and finish them. Each check looks at the present, so health
 * returns as soon as the cause has gone. */
#include "jobs/internal.h"

#include "base/clock.h"
#include "base/temporary.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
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
                                         : jobs->runner->check_health(jobs->runner).problem;
    if (cause)
        return ph_fail(error, PH_IO_ERROR, "%s", cause);
    PH_TRY(check_descriptors(error));
    return check_disks(jobs, has_jobs, error);
}

/* A file that cannot be opened or that no scheme recognises is no key, but a damaged one may be. */
static bool is_key(const ph_host *host, DIR *folder, const char *name)
{
    const ph_scheme *const *scheme = host->schemes;
    while (*scheme && !ph_has_key_extension(*scheme, name))
        scheme++;
    struct stat about;
    if (!*scheme || name[0] == '.' || fstatat(dirfd(folder), name, &about, 0) != 0 ||
        !S_ISREG(about.st_mode))
        return false;
    const int descriptor = openat(dirfd(folder), name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return false;
    ph_input file;
    ph_error ignored;
    const bool is_recognised = ph_input_share(&file, name, descriptor, &ignored) == PH_OK &&
                               ph_scheme_of_key(host->schemes, &file);
    ph_input_close(&file);
    close(descriptor);
    return is_recognised;
}

/* Anyone may ask for this check, so it stops at the first key and does not list them all. */
static ph_status check_keys(const ph_host *host, ph_error *error)
{
    DIR *folder = opendir(host->settings->keys);
    if (!folder)
        return ph_fail_system(error, errno, "read", "the folder of keys");
    bool has_key = false;
    for (const struct dirent *file; !has_key && (file = readdir(folder));)
        has_key = is_key(host, folder, file->d_name);
    closedir(folder);
    return has_key ? PH_OK
                   : ph_fail(error, PH_IO_ERROR, "the folder of keys has no key that can be read");
}

ph_status ph_jobs_check_readiness(ph_jobs *jobs, ph_error *error)
{
    PH_TRY(ph_jobs_check_health(jobs, error));
    PH_TRY(check_keys(jobs->host, error));
    return ph_jobs_check_workers(jobs, error);
}

ph_status ph_jobs_check_liveness(ph_jobs *jobs, ph_error *error)
{
    const ph_runner_health health = jobs->runner->check_health(jobs->runner);
    return health.needs_restart ? ph_fail(error, PH_IO_ERROR, "%s", health.problem) : PH_OK;
}
