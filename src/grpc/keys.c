/* PreloadSRS and EvictSRS. cuzk calls a proving key an SRS. */
#include "grpc/methods.h"

#include "base/clock.h"
#include "filecoin/kinds.h"

#include <math.h>

enum { CIRCUIT_ID = 1 };
enum { ALREADY_LOADED = 1, LOAD_TIME_MS = 2 };
enum { WAS_LOADED = 1, FREED_BYTES = 2 };

ph_status ph_grpc_refuse_missing_key(const char *key_name, ph_error *error)
{
    const ph_filecoin_kind *kind = NULL;
    const ph_sector *sector = NULL;
    if (!ph_filecoin_key_named(&kind, &sector, key_name))
        return PH_BAD_KEY;
    return ph_fail(error, PH_BAD_KEY,
                   "there are no %s parameters for %s sectors. Put %s.params in the folder that "
                   "--keys names.",
                   kind->title, sector->name, key_name);
}

static ph_status take_circuit_id(void *id, const ph_proto_field *field, ph_error *error)
{
    return field->number == CIRCUIT_ID ? ph_proto_string(id, field, "circuit_id", error) : PH_OK;
}

static ph_status find_key(ph_key **key, ph_rpc *call)
{
    ph_proto_name id = {""};
    ph_cuzk_circuit circuit;
    PH_TRY(ph_proto_read(ph_rpc_message(call), take_circuit_id, &id, &call->error));
    PH_TRY(ph_cuzk_circuit_parse(&circuit, id.text, &call->error));
    const ph_status status =
        ph_keyring_find(call->service->host->keys, key, circuit.key_name, &call->error);
    return status == PH_NOT_FOUND ? ph_grpc_refuse_missing_key(circuit.key_name, &call->error)
                                  : status;
}

ph_status ph_grpc_preload_srs(ph_rpc *call)
{
    const double start = ph_monotonic_seconds();
    if (ph_jobs_run_remotely(call->service->jobs))
        return ph_fail(&call->error, PH_BAD_KEY,
                       "this service is the front of a farm, and proves nothing itself. Give "
                       "--preload to the workers.");
    ph_key *key = NULL;
    PH_TRY(find_key(&key, call));
    const bool was_resident = ph_key_is_resident(key);
    const ph_status status = ph_key_preload(key, &call->error);
    ph_key_release(key);
    const double seconds = was_resident ? 0 : ph_monotonic_seconds() - start;
    ph_proto_put_integer(&call->reply, ALREADY_LOADED, was_resident);
    ph_proto_put_integer(&call->reply, LOAD_TIME_MS, (uint64_t)llround(seconds * 1000));
    return status;
}

ph_status ph_grpc_evict_srs(ph_rpc *call)
{
    ph_key *key = NULL;
    PH_TRY(find_key(&key, call));
    const bool was_resident = ph_key_is_resident(key);
    ph_key_evict(key);
    const bool is_freed = was_resident && !ph_key_is_resident(key);
    ph_proto_put_integer(&call->reply, WAS_LOADED, was_resident);
    ph_proto_put_integer(&call->reply, FREED_BYTES,
                         is_freed ? ph_key_describe(key)->file_bytes : 0);
    ph_key_release(key);
    return PH_OK;
}
