#include "kernel/msm_plan.h"

#include <assert.h>
#include <math.h>

/* Costs, in batched additions. A bucket takes two to sum and saves one on its first point. Every
 * bit of a window's width costs a round of summing, with its own inversion. */
#define BUCKET_COST 1.6
#define ROUND_COST 40.0

enum { POINTS_PER_LEAN_BUCKET = 7, FEWEST_LEAN_BUCKETS = 1 << 16 };

typedef struct {
    uint64_t at_least[PH_LONGEST_FOLDED + 2]; /* How many scalars have this length or more. */
    unsigned longest;
    unsigned threads;
} workload;

static workload summarise(const ph_length_counts *counts, unsigned threads)
{
    assert(threads >= 1);
    workload work = {.threads = threads};
    for (unsigned length = PH_LONGEST_FOLDED; length > 0; length--) {
        work.at_least[length] = work.at_least[length + 1] + counts->of_length[length];
        if (work.longest == 0 && work.at_least[length] > 0)
            work.longest = length;
    }
    work.at_least[0] = work.at_least[1];
    return work;
}

static uint64_t load_of(const ph_msm_plan *plan, const workload *work, unsigned window)
{
    return work->at_least[plan->windows[window].position];
}

/* Gives each window its share of the threads, rounded up. */
static void cut_by_share(ph_msm_plan *plan, const workload *work)
{
    uint64_t additions = 0;
    for (unsigned i = 0; i < plan->window_count; i++)
        additions += load_of(plan, work, i);
    for (unsigned i = 0; i < plan->window_count; i++)
        plan->slices[i] = (unsigned)ph_divide_up(load_of(plan, work, i) * work->threads, additions);
}

/* Rounding up can leave a few slices for a second wave, which nearly doubles the time. This takes
 * slices away, each from the window that suffers least, until one wave holds them all. */
static void cut_to_one_wave(ph_msm_plan *plan, const workload *work)
{
    for (size_t count = plan->slice_count; count > work->threads; count--) {
        unsigned best = 0;
        double lightest = INFINITY;
        for (unsigned i = 0; i < plan->window_count; i++) {
            if (plan->slices[i] < 2)
                continue;
            const double load = (double)load_of(plan, work, i) / (plan->slices[i] - 1);
            best = load < lightest ? i : best;
            lightest = load < lightest ? load : lightest;
        }
        assert(plan->slices[best] >= 2);
        plan->slices[best]--;
    }
}

/* Fills in the plan's totals, and returns its cost for one thread. */
static double assess(ph_msm_plan *plan, const workload *work)
{
    double total = 0;
    double slowest = 0;
    plan->slice_count = plan->bucket_count = 0;
    for (unsigned i = 0; i < plan->window_count; i++) {
        const ph_window window = plan->windows[i];
        const double cost = (double)load_of(plan, work, i) / plan->slices[i] +
                            ROUND_COST * window.width +
                            BUCKET_COST * (double)ph_window_buckets(window);
        plan->slice_count += plan->slices[i];
        plan->bucket_count += plan->slices[i] * ph_window_buckets(window);
        total += cost * plan->slices[i];
        slowest = cost > slowest ? cost : slowest;
    }
    /* Slices run in waves, and threads that have none in the last wave stand idle. */
    const double waves = (double)ph_divide_up(plan->slice_count, work->threads);
    const double in_waves = waves * total / (double)plan->slice_count;
    return in_waves > slowest ? in_waves : slowest;
}

/* Fills in a plan with this many windows, and returns its cost. */
static double draft(ph_msm_plan *plan, const workload *work, unsigned window_count)
{
    assert(window_count >= 1 && window_count <= PH_MOST_WINDOWS);
    plan->window_count = window_count;
    for (unsigned i = 0; i < window_count; i++)
        plan->windows[i] = ph_window_at(i, window_count, work->longest);
    cut_by_share(plan, work);
    const double cost = assess(plan, work);
    if (window_count > work->threads)
        return cost;
    ph_msm_plan one_wave = *plan;
    cut_to_one_wave(&one_wave, work);
    const double one_wave_cost = assess(&one_wave, work);
    if (one_wave_cost >= cost)
        return cost;
    *plan = one_wave;
    return one_wave_cost;
}

static void choose(ph_msm_plan *plan, const workload *work, size_t most_buckets)
{
    *plan = (ph_msm_plan){0};
    if (work->longest == 0)
        return;
    const unsigned most_windows = (work->longest + 2) / 2;
    unsigned best = most_windows;
    double best_cost = draft(plan, work, best);
    for (unsigned count = (unsigned)ph_divide_up(work->longest + 1, PH_WIDEST_WINDOW);
         count < most_windows; count++) {
        const double cost = draft(plan, work, count);
        if (cost < best_cost && plan->bucket_count <= most_buckets) {
            best = count;
            best_cost = cost;
        }
    }
    draft(plan, work, best);
}

#ifndef NDEBUG
/* The windows tile the longest scalar and its carry, and the totals are theirs. */
static bool is_consistent(const ph_msm_plan *plan, unsigned longest)
{
    unsigned position = 0;
    size_t slices = 0;
    size_t buckets = 0;
    for (unsigned i = 0; i < plan->window_count; i++) {
        const ph_window window = plan->windows[i];
        if (window.position != position || window.width < 1 || window.width > PH_WIDEST_WINDOW ||
            plan->slices[i] < 1)
            return false;
        position += window.width;
        slices += plan->slices[i];
        buckets += plan->slices[i] * ph_window_buckets(window);
    }
    return position == (longest > 0 ? longest + 1 : 0) && slices == plan->slice_count &&
           buckets == plan->bucket_count;
}
#endif

void ph_msm_plan_choose(ph_msm_plan *plan, const ph_length_counts *counts, unsigned threads,
                        bool is_lean)
{
    const workload work = summarise(counts, threads);
    const uint64_t count = work.at_least[0] + counts->of_length[0];
    const size_t most_buckets = ph_msm_most_buckets(count, threads, is_lean);
    choose(plan, &work, most_buckets);
    assert(is_consistent(plan, work.longest));
    assert(plan->slice_count <= ph_msm_most_slices(threads));
    assert(plan->bucket_count <= most_buckets);
}

size_t ph_msm_most_slices(unsigned threads)
{
    return PH_MOST_WINDOWS + threads;
}

/* Room for the plan with two-bit windows, which is always on offer, and for twice what full-width
 * scalars would like. A lean job's buckets take no more than its quotient has just given back. */
size_t ph_msm_most_buckets(uint64_t count, unsigned threads, bool is_lean)
{
    const ph_length_counts counts = {.of_length[PH_LONGEST_FOLDED] = count};
    const workload work = summarise(&counts, threads);
    ph_msm_plan plan;
    choose(&plan, &work, SIZE_MAX);
    const size_t ample = 2 * (plan.bucket_count + ph_msm_most_slices(threads));
    return is_lean ? ph_min(ample, ph_max(count / POINTS_PER_LEAN_BUCKET, FEWEST_LEAN_BUCKETS))
                   : ample;
}
