#include "assay/plan/service.h"

#include "assay/plan/options.h"
#include "base/integer.h"

#include <math.h>
#include <string.h>

static ph_status refuse_service_options(const json_t *options, ph_error *error)
{
    for (const as_option *option = AS_OPTIONS; option->name; option++) {
        const size_t offset = option->offset - offsetof(as_plan, service);
        if (offset < sizeof(as_service_plan) && json_object_get(options, option->name))
            return ph_fail(error, PH_BAD_ARGUMENT, "--%s is for a service, so it needs --url",
                           option->name);
    }
    return PH_OK;
}

static ph_status check_arrivals(const as_service_plan *service, const json_t *options,
                                ph_error *error)
{
    static const char *const of_rate[] = {"rate", "duration", "arrivals", "latency-target",
                                          "preheat"};
    if (json_object_get(options, "concurrency") && service->concurrency == 0)
        return ph_fail(error, PH_BAD_ARGUMENT, "--concurrency must be at least 1");
    if (service->preloaded)
        PH_TRY(as_refuse_options(options, of_rate, PH_LENGTH(of_rate), "a preloaded batch", error));
    else if (service->rate == 0 || service->duration == 0)
        return ph_fail(error, PH_BAD_ARGUMENT,
                       "a load needs --rate and --duration, or --preloaded with a count");
    else if (service->concurrency)
        return ph_fail(
            error, PH_BAD_ARGUMENT,
            "--concurrency is for --preloaded. At a rate, no request waits for another.");
    const double count = service->rate * fmax(service->duration, service->preheat);
    if (fmax(count, (double)service->preloaded) > AS_MOST_REQUESTS)
        return ph_fail(error, PH_BAD_ARGUMENT, "a load may have at most 50 million requests");
    return PH_OK;
}

ph_status as_check_service(const as_plan *plan, const json_t *options, ph_error *error)
{
    static const char *const of_process[] = {"lifecycle", "work", "output-file"};
    if (!as_plan_is_service(plan))
        return refuse_service_options(options, error);
    PH_TRY(as_refuse_options(options, of_process, PH_LENGTH(of_process), "a service", error));
    PH_TRY(check_arrivals(&plan->service, options, error));
    if (plan->workload_grows)
        return ph_fail(error, PH_BAD_ARGUMENT,
                       "every arm of a service gets the same schedule, so its workload is fixed");
    if (plan->service.target.seconds == 0 && strcmp(as_plan_metric(plan), AS_SUSTAINED_RATE) == 0)
        return ph_fail(error, PH_BAD_ARGUMENT, "sustained-rate needs a --latency-target");
    if (plan->service.target.seconds > 0 &&
        (strcmp(as_plan_metric(plan), AS_SUSTAINED_RATE) != 0 || plan->claim == AS_CLAIM_MEMORY))
        return ph_fail(error, PH_BAD_ARGUMENT,
                       "with --latency-target the arms end at different rates, so only "
                       "sustained-rate can be judged");
    return PH_OK;
}
