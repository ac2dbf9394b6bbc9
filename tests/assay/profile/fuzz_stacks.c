/* Reads any bytes as the output of `perf script`. Each sample must count for just one function. */
#include "assay/profile/view.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    FILE *script = size > 0 ? fmemopen((void *)bytes, size, "r") : NULL;
    if (!script)
        return 0;
    as_stacks stacks = as_stacks_create();
    as_stacks_read(&stacks, script);
    fclose(script);
    size_t counted = 0;
    for (size_t i = 0; i < stacks.function_count; i++)
        counted += stacks.functions[i].self_samples;
    json_t *view = as_profile_view(&stacks, (as_sampling){"fp", 0.001, 1});
    if (counted != stacks.samples || !view)
        abort();
    json_decref(view);
    as_stacks_free(&stacks);
    return 0;
}
