#include "scheme/scheme.h"

#include <stdlib.h>

ph_status ph_statement_parse(ph_statement **statement, const ph_scheme *scheme, ph_input *input,
                             ph_statement_context context, ph_error *error)
{
    *statement = NULL;
    ph_statement *made = malloc(sizeof *made);
    if (!made)
        return ph_fail_memory(error);
    *made = (ph_statement){.scheme = scheme,
                           .input = *input,
                           .key_stem = context.key_stem ? strdup(context.key_stem) : NULL,
                           .generator_timeout = context.generator_timeout,
                           .prover = context.prover,
                           .generator = context.generator,
                           .symbols = context.symbols,
                           .references = 1};
    const ph_status status =
        context.key_stem && !made->key_stem ? ph_fail_memory(error) : scheme->parse(made, error);
    if (status != PH_OK) {
        free(made->key_stem);
        free(made);
        return status;
    }
    *input = (ph_input){0};
    *statement = made;
    return PH_OK;
}

ph_statement *ph_statement_retain(ph_statement *statement)
{
    statement->references++;
    return statement;
}

void ph_statement_release(ph_statement *statement)
{
    if (!statement || --statement->references > 0)
        return;
    if (statement->parsed && statement->scheme->free_parsed)
        statement->scheme->free_parsed(statement->parsed);
    ph_input_close(&statement->input);
    free(statement->key_stem);
    free(statement);
}
