#include "grpc/methods.h"

#include "base/integer.h"

static const ph_grpc_method METHODS[] = {
    {"SubmitProof", ph_grpc_submit_proof, true},
    {"AwaitProof", ph_grpc_await_proof, false},
    {"Prove", ph_grpc_prove, true},
    {"CancelProof", ph_grpc_cancel_proof, false},
    {"GetStatus", ph_grpc_get_status, false},
    {"GetMetrics", ph_grpc_get_metrics, false},
    {"PreloadSRS", ph_grpc_preload_srs, false},
    {"EvictSRS", ph_grpc_evict_srs, false},
};

const ph_grpc_method *ph_grpc_method_at(const char *path)
{
    static const char SERVICE[] = "/cuzk.v1.ProvingEngine/";
    if (strncmp(path, SERVICE, strlen(SERVICE)) != 0)
        return NULL;
    for (size_t i = 0; i < PH_LENGTH(METHODS); i++) {
        if (strcmp(path + strlen(SERVICE), METHODS[i].name) == 0)
            return &METHODS[i];
    }
    return NULL;
}
