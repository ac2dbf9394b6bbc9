#include "grpc/call.h"

#include "base/clock.h"

#include <math.h>

void ph_rpc_init(ph_rpc *call, ph_grpc_service *service)
{
    *call = (ph_rpc){.service = service};
    pthread_mutex_init(&call->lock, NULL);
    ph_monotonic_condition_init(&call->changed);
}

void ph_rpc_destroy(ph_rpc *call)
{
    call->service->slow_calls -= call->is_slow;
    ph_rpc_drop_message(call);
    ph_proto_writer_free(&call->reply);
    pthread_cond_destroy(&call->changed);
    pthread_mutex_destroy(&call->lock);
}

void ph_rpc_drop_message(ph_rpc *call)
{
    ph_input_close(&call->message);
    ph_spool_close(&call->spool);
    if (call->has_disk_space)
        ph_jobs_end_spool(call->service->jobs);
    call->has_disk_space = false;
}

static void raise_flag(ph_rpc *call, bool *flag)
{
    pthread_mutex_lock(&call->lock);
    *flag = true;
    pthread_cond_signal(&call->changed);
    pthread_mutex_unlock(&call->lock);
}

void ph_rpc_wake(void *call)
{
    raise_flag(call, &((ph_rpc *)call)->is_woken);
}

void ph_rpc_abandon(ph_rpc *call)
{
    raise_flag(call, &call->is_abandoned);
}

ph_status ph_rpc_sleep(ph_rpc *call, double deadline)
{
    const double longest_wait = 3600; /* A later time might not fit a timespec. */
    pthread_mutex_lock(&call->lock);
    while (!call->is_woken && !call->is_abandoned && ph_monotonic_seconds() < deadline)
        ph_await_until(&call->changed, &call->lock,
                       fmin(deadline, ph_monotonic_seconds() + longest_wait));
    const bool is_abandoned = call->is_abandoned;
    pthread_mutex_unlock(&call->lock);
    return is_abandoned ? ph_fail(&call->error, PH_CANCELLED, "the client has gone") : PH_OK;
}

ph_status ph_rpc_mark_slow(ph_rpc *call)
{
    const unsigned most = call->service->settings.most_calls / 4 * 3;
    call->is_slow = ++call->service->slow_calls <= most;
    if (call->is_slow)
        return PH_OK;
    call->service->slow_calls--;
    return ph_fail(&call->error, PH_NO_SPACE,
                   "%u calls are already waiting for seals and updates, and the other places are "
                   "kept for PoSts. Try again later.",
                   most);
}
