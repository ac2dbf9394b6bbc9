/* A .params or .vk is refused, or has all its arrays inside the file. */
#include "api/call.h"
#include "filecoin/common/params.h"
#include "filecoin/published.h"
#include "target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static proofhouse_context *context;
    if (!context)
        REQUIRE(fuzz_succeeded(proofhouse_context_create(&context, 1, NULL, &fuzz_error)));
    const proofhouse_input input = proofhouse_bytes("input", data, size);
    ph_call call;
    REQUIRE(ph_call_begin(&call, context, NULL, &input, 1) == PH_OK);
    ph_key_origin origin;
    const bool is_whole = fuzz_accepted(
        ph_key_origin_read(&origin, &call.inputs[0], &call.job.error), &call.job.error);
    REQUIRE(!origin.kind);
    ph_params params;
    const ph_status status =
        ph_params_open(&params, &call.inputs[0], call.backends->on_curve[PH_BLS12_381], &call.job);
    if (fuzz_succeeded(ph_call_end(&call, status, &fuzz_error))) {
        REQUIRE(is_whole && origin.has_params);
        for (ph_key_part part = 0; part < PH_PART_COUNT; part++) {
            const ph_params_array *array = &params.arrays[part];
            REQUIRE(array->offset + array->count * ph_params_point_bytes(part) <= size);
        }
    }
    ph_params_close(&params);
    return 0;
}
