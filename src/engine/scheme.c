#include "engine/scheme.h"

#include <stdlib.h>
#include <string.h>

const char *const PH_INPUT_KIND_NAMES[PH_INPUT_KIND_COUNT] = {"wtns", "json", "phase1"};

void ph_statement_close(ph_statement *statement)
{
    ph_input_close(&statement->file);
    free(statement->generator);
    *statement = (ph_statement){0};
}

void ph_proved_free(ph_proved *proved)
{
    free(proved->proof);
    free(proved->public_json);
    *proved = (ph_proved){0};
}

const ph_scheme *ph_find_scheme(const char *name)
{
    if (strcmp(name, ph_circom_scheme.name) == 0)
        return &ph_circom_scheme;
    return strcmp(name, ph_porep_scheme.name) == 0 ? &ph_porep_scheme : NULL;
}
