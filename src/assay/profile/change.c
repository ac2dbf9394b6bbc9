#include "assay/profile/change.h"

#include "assay/judge/evidence.h"
#include "assay/profile/view.h"
#include "assay/support/alloc.h"
#include "assay/support/fields.h"

#include <stdlib.h>
#include <string.h>

/* The arms are profiled one after the other, so drift is never ruled out. */
#define LEAST_VARIATION 0.02

typedef struct {
    const char *name;
    double samples[AS_ARM_COUNT];
} function_pair;

static const json_t *view_of(const as_case *c, as_arm_id arm)
{
    return c->arms[arm].views[AS_PROFILE_VIEW];
}

as_profile_noise as_find_profile_noise(const as_case *c, size_t count)
{
    const as_comparison cpu = as_case_compare(c, as_case_find_metric(c, AS_CPU), AS_ALPHA);
    as_profile_noise noise = {.critical = as_normal_critical(AS_ALPHA / fmax(1, (double)count))};
    for (as_arm_id arm = 0; arm < AS_ARM_COUNT; arm++) {
        const double variation = cpu.mean[arm] > 0 ? cpu.deviation[arm] / cpu.mean[arm] : 0;
        noise.speed_variation = hypot(noise.speed_variation, fmax(LEAST_VARIATION, variation));
        noise.seconds_per_sample[arm] = as_seconds_per_sample(view_of(c, arm));
    }
    return noise;
}

/* A count has Poisson's variance, and one more sample keeps a zero from seeming exact. The
 * machine's speed scales the work that both arms do, and cannot make any vanish. */
as_time_change as_weigh_change(const as_profile_noise *noise, const char *name,
                               const double samples[AS_ARM_COUNT])
{
    as_time_change change = {.name = name};
    double error = 0;
    for (as_arm_id arm = 0; arm < AS_ARM_COUNT; arm++) {
        change.seconds[arm] = samples[arm] * noise->seconds_per_sample[arm];
        error = hypot(error, sqrt(samples[arm] + 1) * noise->seconds_per_sample[arm]);
    }
    const double shared = fmin(change.seconds[AS_BASELINE], change.seconds[AS_CANDIDATE]);
    change.error = noise->critical * hypot(error, shared * noise->speed_variation);
    return change;
}

bool as_is_beyond_noise(const as_time_change *change)
{
    return fabs(as_seconds_added(change)) > change->error;
}

static size_t pair_functions(function_pair *pairs, const as_case *c)
{
    size_t count = 0;
    for (as_arm_id arm = 0; arm < AS_ARM_COUNT; arm++) {
        const json_t *functions = json_object_get(view_of(c, arm), "functions");
        for (size_t i = 0; i < json_array_size(functions) && i < AS_MOST_STORED_FUNCTIONS; i++) {
            const char *name = as_text_in(json_array_get(functions, i), "name");
            const double samples = as_number_in(json_array_get(functions, i), "self_samples");
            if (!(samples > 0))
                continue;
            size_t place = 0;
            while (place < count && strcmp(pairs[place].name, name) != 0)
                place++;
            count += place == count;
            pairs[place].name = name;
            pairs[place].samples[arm] += samples;
        }
    }
    return count;
}

/* A function that was too small for an arm's list has not vanished. */
static double unlisted_seconds(const as_case *c, const function_pair *pair, as_arm_id arm)
{
    const double most = as_number_in(view_of(c, arm), "unlisted_self_samples");
    return pair->samples[arm] == 0 && most > 0 ? most * as_seconds_per_sample(view_of(c, arm)) : 0;
}

static int by_size(const void *left, const void *right)
{
    const as_time_change *a = left;
    const as_time_change *b = right;
    const double sizes[] = {fabs(as_seconds_added(a)), fabs(as_seconds_added(b))};
    return sizes[0] > sizes[1] ? -1 : sizes[0] < sizes[1] ? 1 : strcmp(a->name, b->name);
}

as_time_change *as_compare_functions(const as_case *c, size_t *count)
{
    function_pair *pairs =
        as_allocate((size_t)AS_ARM_COUNT * AS_MOST_STORED_FUNCTIONS, sizeof *pairs);
    *count = pair_functions(pairs, c);
    const as_profile_noise noise = as_find_profile_noise(c, *count);
    as_time_change *changes = as_allocate(*count, sizeof *changes);
    for (size_t i = 0; i < *count; i++) {
        changes[i] = as_weigh_change(&noise, pairs[i].name, pairs[i].samples);
        for (as_arm_id arm = 0; arm < AS_ARM_COUNT; arm++)
            changes[i].error += unlisted_seconds(c, &pairs[i], arm);
    }
    qsort(changes, *count, sizeof *changes, by_size);
    free(pairs);
    return changes;
}
