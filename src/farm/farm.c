#include "farm/farm.h"

ph_status ph_farm_runner_create(ph_runner **runner, const ph_host *host, const char *front,
                                ph_runner_events events, ph_error *error)
{
    (void)runner, (void)host, (void)front, (void)events;
    return ph_fail(error, PH_BAD_ARGUMENT, "this build has no farm");
}

ph_status ph_run_worker(const ph_host *host, ph_error *error)
{
    (void)host;
    return ph_fail(error, PH_BAD_ARGUMENT, "this build has no farm");
}
