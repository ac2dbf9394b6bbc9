#include "scheme/result.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

ph_status ph_result_copy(ph_result *copy, const ph_result *result, ph_error *error)
{
    *copy = (ph_result){calloc(result->proof_size + 1, 1), result->proof_size,
                        strdup(result->public_json)};
    if (!copy->proof || !copy->public_json) {
        ph_result_free(copy);
        return ph_fail_memory(error);
    }
    memcpy(copy->proof, result->proof, result->proof_size);
    return PH_OK;
}

void ph_result_free(ph_result *result)
{
    free(result->proof);
    free(result->public_json);
    *result = (ph_result){0};
}

void ph_results_free(ph_result *results, size_t count)
{
    for (size_t i = 0; results && i < count; i++)
        ph_result_free(&results[i]);
    free(results);
}
