#include "kernel/msm_plan.h"

#include <assert.h>
#include <math.h>

/* In batched additions. Every bit of a window's width costs a round of summing, with its own
 * inversion. */
#define ROUND_COST 40.0
/* Of splitting a scalar, and loading its second point. */
#define SPLIT_COST 1.5
/* Of a bucket in a table that is too large for the cache. */
#define UNCACHED_BUCKET_COST 2.6

/* Buckets that miss a thread's share of the cache take memory bandwidth from all the threads. That
 * cost nothing measurable on two cores. With this many, it is estimated to double the time. */
#define THREADS_THAT_SATURATE_MEMORY 256.0
enum { CACHE_BYTES_PER_THREAD = 4 << 20 };

/* A batch seldom hits one of so many buckets twice. */
enum { BUCKETS_PER_TEAM = 16384 };

/* With these, the buckets of a proof's largest MSM fit in what its quotient has just given back. */
enum { BUCKET_BYTES_PER_POINT = 14, LEAST_LEAN_BYTES = 6 << 20, LEAST_BYTES = 256 << 20 };

typedef struct {
    uint64_t at_least[PH_LONGEST_FOLDED + 2]; /* How many scalars have this length or more. */
    unsigned longest;
    unsigned threads;
    size_t cached_buckets;
} workload;

static workload summarise(const ph_length_counts *counts, ph_msm_setting setting)
{
    assert(setting.threads >= 1);
    workload work = {.threads = setting.threads,
                     .cached_buckets = CACHE_BYTES_PER_THREAD / setting.point_bytes};
    for (unsigned length = PH_LONGEST_FOLDED; length > 0; length--) {
        work.at_least[length] = work.at_least[length + 1] + counts->of_length[length];
        if (work.longest == 0 && work.at_least[length] > 0)
            work.longest = length;
    }
    work.at_least[0] = work.at_least[1];
    return work;
}

static workload halve(const workload *work)
{
    workload halved = *work;
    halved.longest = PH_HALF_BITS;
    for (unsigned length = 0; length <= PH_LONGEST_FOLDED; length++)
        halved.at_least[length] =
            length > PH_HALF_BITS ? 0 : work->at_least[length] + work->at_least[PH_HALF_BITS + 1];
    return halved;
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

/* Cuts the windows of the last wave, so that they leave fewer threads idle. */
static void fill_last_wave(ph_msm_plan *plan, const workload *work)
{
    if (work->threads < 2 || plan->slice_count > plan->window_count)
        return;
    const unsigned rest = plan->window_count % work->threads;
    for (unsigned i = 0; i < rest; i++)
        plan->slices[plan->window_count - 1 - i] = work->threads / rest;
}

/* Of one of a window's slices, without the rounds of its sum. */
static double slice_cost(const ph_msm_plan *plan, const workload *work, unsigned window)
{
    const size_t buckets = ph_window_buckets(plan->windows[window]);
    const bool is_cached = buckets <= work->cached_buckets;
    const double slowdown = is_cached ? 0 : work->threads / THREADS_THAT_SATURATE_MEMORY;
    return (double)load_of(plan, work, window) / plan->slices[window] * (1 + slowdown) +
           (is_cached ? PH_BUCKET_COST : UNCACHED_BUCKET_COST) * (double)buckets;
}

/* Divides the slices into about so many teams of equal cost, and returns the highest cost. */
static double form_teams(ph_msm_plan *plan, const workload *work, size_t wanted, double total)
{
    const double share = total / (double)wanted;
    double before = 0; /* The cost of the finished teams. */
    double own = 0;
    double slowest = 0;
    uint8_t end = 0;
    plan->team_count = 1;
    for (unsigned i = 0; i < plan->window_count; i++) {
        const double cost = slice_cost(plan, work, i);
        for (unsigned k = 0; k < plan->slices[i]; k++) {
            if (own > 0 && before + own + cost / 2 > share * (double)plan->team_count) {
                before += own;
                own = 0;
                plan->team_count++;
            }
            own += cost;
            slowest = own > slowest ? own : slowest;
            plan->team_ends[plan->team_count - 1] = ++end;
        }
    }
    return slowest;
}

/* Fills in the plan's totals and teams, and returns its cost for one thread. Teams run in waves,
 * each of which lasts as long as its slowest. */
static double assess(ph_msm_plan *plan, const workload *work)
{
    double total = 0;
    double in_waves = 0;
    double slowest = 0;
    size_t wave_end = 0;
    unsigned width = 0;
    plan->slice_count = plan->bucket_count = 0;
    for (unsigned i = 0; i < plan->window_count; i++) {
        const double cost = slice_cost(plan, work, i);
        slowest = plan->slice_count < wave_end && cost > slowest ? cost : slowest;
        plan->slice_count += plan->slices[i];
        for (; wave_end < plan->slice_count; wave_end += work->threads) {
            in_waves += slowest;
            slowest = cost;
        }
        plan->bucket_count += plan->slices[i] * ph_window_buckets(plan->windows[i]);
        total += cost * plan->slices[i];
        width = plan->windows[i].width;
    }
    in_waves += slowest;
    const size_t teams =
        ph_round_up(ph_max(plan->bucket_count / BUCKETS_PER_TEAM, 1), work->threads);
    plan->team_count = plan->slice_count;
    if (2 * teams <= plan->slice_count && plan->slice_count <= PH_MOST_WINDOWS) {
        slowest = form_teams(plan, work, teams, total);
        in_waves = total / work->threads > slowest ? total / work->threads : slowest;
    }
    const double waves = (double)ph_divide_up(plan->team_count, work->threads);
    return in_waves + waves * ROUND_COST * width;
}

/* Fills in a plan with this many windows, and returns its cost. It gives up with infinity if even
 * perfect sharing would cost more than `bound`. */
static double draft(ph_msm_plan *plan, const workload *work, unsigned window_count, double bound)
{
    assert(window_count >= 1 && window_count <= PH_MOST_WINDOWS);
    *plan = (ph_msm_plan){.window_count = window_count};
    double unsliced = 0;
    for (unsigned i = 0; i < window_count; i++) {
        plan->windows[i] = ph_window_at(i, window_count, work->longest);
        plan->slices[i] = 1;
        unsliced += slice_cost(plan, work, i);
        if (unsliced > bound * work->threads)
            return INFINITY;
    }
    cut_by_share(plan, work);
    const double cost = assess(plan, work);
    ph_msm_plan full_waves = *plan;
    if (window_count > work->threads)
        fill_last_wave(&full_waves, work);
    else
        cut_to_one_wave(&full_waves, work);
    const double full_waves_cost = assess(&full_waves, work);
    if (full_waves_cost >= cost)
        return cost;
    *plan = full_waves;
    return full_waves_cost;
}

/* With many windows, one more or fewer changes little, so the candidates thin out. The last, with
 * two-bit windows, always fits. */
static double choose(ph_msm_plan *plan, const workload *work, size_t most_buckets)
{
    *plan = (ph_msm_plan){0};
    if (work->longest == 0)
        return 0;
    const unsigned most_windows = (work->longest + 2) / 2;
    double best_cost = INFINITY;
    unsigned count = (unsigned)ph_divide_up(work->longest + 1, PH_WIDEST_WINDOW);
    for (bool is_last = false; !is_last; count += 1 + count / 32 * 3) {
        ph_msm_plan candidate;
        is_last = count >= most_windows;
        const double cost = draft(&candidate, work, is_last ? most_windows : count, best_cost);
        if (cost < best_cost && (is_last || candidate.bucket_count <= most_buckets)) {
            *plan = candidate;
            best_cost = cost;
        }
    }
    return best_cost;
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

void ph_msm_plan_choose(ph_msm_plan *plan, const ph_length_counts *counts, ph_msm_setting setting)
{
    const workload work = summarise(counts, setting);
    const uint64_t count = work.at_least[0] + counts->of_length[0];
    const size_t most_buckets = ph_msm_most_buckets(count, setting);
    const double cost = choose(plan, &work, most_buckets);
    assert(is_consistent(plan, work.longest));
    const uint64_t long_count = work.at_least[PH_HALF_BITS + 1];
    if (long_count > 0 && !setting.is_lean) {
        const workload halved = halve(&work);
        const double splitting = SPLIT_COST * (double)long_count / setting.threads;
        ph_msm_plan split;
        if (choose(&split, &halved, most_buckets) + splitting < cost) {
            assert(is_consistent(&split, PH_HALF_BITS));
            *plan = split;
            plan->splits = true;
        }
    }
    assert(plan->slice_count <= ph_msm_most_slices(setting.threads));
    assert(plan->bucket_count <= most_buckets);
}

size_t ph_msm_most_slices(unsigned threads)
{
    return PH_MOST_WINDOWS + threads;
}

static double choose_for_dense(ph_msm_plan *plan, uint64_t count, ph_msm_setting setting)
{
    const ph_length_counts counts = {.of_length[PH_LONGEST_FOLDED] = count};
    const workload work = summarise(&counts, setting);
    return choose(plan, &work, SIZE_MAX);
}

double ph_msm_dense_cost(uint64_t count, ph_msm_setting setting)
{
    ph_msm_plan plan;
    return choose_for_dense(&plan, count, setting);
}

/* Room for the plan with two-bit windows, and for more than full-width scalars would like. */
size_t ph_msm_most_buckets(uint64_t count, ph_msm_setting setting)
{
    ph_msm_plan plan;
    choose_for_dense(&plan, count, setting);
    const uint64_t bytes =
        ph_max(count * BUCKET_BYTES_PER_POINT, setting.is_lean ? LEAST_LEAN_BYTES : LEAST_BYTES);
    const size_t spare = plan.bucket_count / (setting.is_lean ? 4 : 1);
    return ph_min(plan.bucket_count + spare + 2 * ph_msm_most_slices(setting.threads),
                  bytes / setting.point_bytes);
}
