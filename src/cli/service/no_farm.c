/* Takes the farm's place in a build that has no libnats. */
#include "farm/farm.h"
#include "generated/parts.h"

#if !PROOFHOUSE_FARM
static ph_status refuse(ph_error *error)
{
    return ph_fail(error, PH_BAD_ARGUMENT,
                   "--nats needs the farm, which this build of proofhouse lacks. Build it again "
                   "with libnats 3.4 or later.");
}

ph_status ph_farm_runner_create(ph_runner **runner, const ph_farm_settings *settings,
                                bool is_durable, ph_error *error)
{
    (void)settings;
    (void)is_durable;
    *runner = NULL;
    return refuse(error);
}

ph_status ph_run_worker(const ph_host *host, const ph_farm_settings *settings, double drain_timeout,
                        ph_error *error)
{
    (void)host;
    (void)settings;
    (void)drain_timeout;
    return refuse(error);
}
#endif
