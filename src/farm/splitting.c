/* How a job's partitions are divided into tasks.
 *
 * Partitions that share work are cheapest on one worker, so their job starts as a single task,
 * which is split for workers that would otherwise be idle. The worker of a task that has been split
 * is not told. It proves in order and reports each partition, so it is stopped once its part is
 * stored. */
#include "farm/front.h"

#include "base/integer.h"

static bool shares_work(const ph_front_job *job)
{
    return ph_key_describe(job->key)->scheme->share != NULL;
}

static unsigned count_missing(const ph_front_job *job, ph_partition_range range)
{
    unsigned missing = 0;
    for (unsigned k = range.first; k < range.first + range.count; k++)
        missing += !job->is_proved[k];
    return missing;
}

void ph_plan_front_tasks(ph_front_job *job)
{
    const unsigned size = shares_work(job) ? job->plan.partitions : job->plan.task_size;
    for (unsigned first = 0; first < job->plan.partitions; first += size) {
        ph_front_task *task = &job->tasks[first / job->plan.task_size];
        task->partitions =
            (ph_partition_range){first, (unsigned)ph_min(size, job->plan.partitions - first)};
        task->missing = count_missing(job, task->partitions);
    }
}

ph_front_task *ph_task_with(ph_front_job *job, unsigned partition)
{
    ph_front_task *task = &job->tasks[partition / job->plan.task_size];
    while (task->partitions.count == 0)
        task--;
    return task;
}

/* The job shares work, and no task starts at the partition. Returns the one that now does. */
static ph_front_task *split_at(ph_front_job *job, unsigned partition)
{
    ph_front_task *head = ph_task_with(job, partition), *tail = &job->tasks[partition];
    const unsigned kept = partition - head->partitions.first;
    tail->partitions = (ph_partition_range){partition, head->partitions.count - kept};
    tail->missing = count_missing(job, tail->partitions);
    head->partitions.count = kept;
    head->missing -= tail->missing;
    job->due_at = 0;
    return tail;
}

ph_front_task *ph_find_named_task(ph_front_job *job, unsigned first)
{
    if (ph_find_task(job, first) && shares_work(job) && job->tasks[first].partitions.count == 0)
        split_at(job, first);
    return ph_find_task(job, first);
}

bool ph_has_proved_start(const ph_front_job *job, const ph_front_task *task)
{
    return shares_work(job) && job->is_proved[task->partitions.first];
}

void ph_split_off_proved_start(ph_front_job *job, ph_front_task *task)
{
    unsigned first = task->partitions.first;
    while (job->is_proved[first])
        first++;
    ph_front_task *rest = split_at(job, first);
    rest->tries = task->tries;
    rest->has_wrong_proof = task->has_wrong_proof;
    task->tries = (ph_tries){0};
}

static ph_front_task *largest_task(ph_front_job *job)
{
    ph_front_task *largest = job->tasks;
    for (ph_front_task *task = job->tasks; task < job->tasks + job->task_count; task++)
        largest = task->missing > largest->missing ? task : largest;
    return largest;
}

/* The idle workers that could take the task, less those that waiting tasks will occupy. */
static unsigned count_spare_workers(const ph_farm_front *front, const ph_front_job *own,
                                    const ph_front_task *own_task)
{
    unsigned spare = ph_survey_task(front, own, own_task).idle;
    for (const ph_front_job *job = front->jobs; job && spare > 0; job = job->next) {
        for (unsigned i = 0; i < job->task_count && spare > 0 && !job->has_ended; i++) {
            const ph_survey survey = job->tasks[i].missing > 0
                                         ? ph_survey_task(front, job, &job->tasks[i])
                                         : (ph_survey){0};
            spare -= survey.holders == 0 && survey.idle > 0;
        }
    }
    return spare;
}

void ph_split_for_idle_workers(const ph_farm_front *front, ph_front_job *job)
{
    if (job->has_ended || !shares_work(job))
        return;
    unsigned spare = count_spare_workers(front, job, largest_task(job));
    unsigned workers = spare, missing = 0;
    for (unsigned i = 0; i < job->task_count; i++) {
        workers += job->tasks[i].missing > 0;
        missing += job->tasks[i].missing;
    }
    const uint64_t fair = ph_divide_up(missing, ph_max(workers, 1));
    for (const ph_front_task *task; spare > 0 && (task = largest_task(job))->missing > fair;
         spare--) {
        unsigned first = task->partitions.first + task->partitions.count;
        for (uint64_t moved = ph_min(fair, task->missing - fair); moved > 0;)
            moved -= !job->is_proved[--first];
        split_at(job, first);
    }
}
