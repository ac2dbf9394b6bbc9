#include "cli/version.h"

#include <proofhouse/proofhouse.h>

#include "base/integer.h"
#include "generated/parts.h"

static const struct {
    const char *name;
    bool is_built;
} PARTS[] = {
    {"service", PROOFHOUSE_SERVICE}, {"farm", PROOFHOUSE_FARM},   {"OpenCL", PH_HAS_OPENCL},
    {"CUDA", PH_HAS_CUDA},           {"assay", PROOFHOUSE_ASSAY},
};

static void print_parts(FILE *out, const char *title, bool are_built)
{
    size_t count = 0;
    for (size_t i = 0; i < PH_LENGTH(PARTS); i++) {
        if (PARTS[i].is_built == are_built)
            fprintf(out, "%s%s", count++ == 0 ? title : ", ", PARTS[i].name);
    }
    fputs(count > 0 ? "\n" : "", out);
}

void cli_print_version(FILE *out)
{
    fprintf(out, "proofhouse %s\n", proofhouse_version());
    print_parts(out, "Built with: ", true);
    print_parts(out, "Built without: ", false);
}
