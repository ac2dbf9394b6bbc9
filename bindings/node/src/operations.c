#include "operations.h"

#include <stdlib.h>
#include <string.h>

/* The library borrows these bytes until the object is closed, and JavaScript may change or detach
 * its own array before then. */
static proofhouse_status keep_copy(node_reply *reply, proofhouse_input *input)
{
    if (input->size == 0)
        return PROOFHOUSE_OK;
    reply->opened->bytes = malloc(input->size);
    if (!reply->opened->bytes) {
        reply->error = (proofhouse_error){"out of memory"};
        return PROOFHOUSE_NO_MEMORY;
    }
    input->bytes = memcpy(reply->opened->bytes, input->bytes, input->size);
    return PROOFHOUSE_OK;
}

static proofhouse_status open_context(node_reply *reply, const node_request *request)
{
    return proofhouse_context_create_with(&reply->opened->context, &request->context_options,
                                          &reply->error);
}

static proofhouse_status open_key(node_reply *reply, const node_request *request)
{
    proofhouse_input file = request->inputs[0];
    const proofhouse_status status = keep_copy(reply, &file);
    if (status != PROOFHOUSE_OK)
        return status;
    return proofhouse_key_open(&reply->opened->key, request->context->context, file,
                               &request->monitor, &reply->error);
}

static proofhouse_status open_generator(node_reply *reply, const node_request *request)
{
    proofhouse_generator_options options = request->generator_options;
    options.symbols = request->inputs[1];
    const proofhouse_status status = keep_copy(reply, &options.symbols);
    if (status != PROOFHOUSE_OK)
        return status;
    return proofhouse_generator_open(&reply->opened->generator, request->context->context,
                                     request->inputs[0], &options, &request->monitor,
                                     &reply->error);
}

static proofhouse_status prove(node_reply *reply, const node_request *request)
{
    return proofhouse_prove(&reply->texts[0], &reply->texts[1], request->key->key,
                            request->inputs[0], &request->monitor, &reply->error);
}

static proofhouse_status full_prove(node_reply *reply, const node_request *request)
{
    return proofhouse_fullprove(&reply->texts[0], &reply->texts[1], request->key->key,
                                request->generator->generator, request->inputs[0],
                                &request->monitor, &reply->error);
}

static proofhouse_status calculate(node_reply *reply, const node_request *request)
{
    return proofhouse_calculate_witness(&reply->witness, &reply->witness_size,
                                        request->generator->generator, request->inputs[0],
                                        &request->monitor, &reply->error);
}

static proofhouse_status verify(node_reply *reply, const node_request *request)
{
    return proofhouse_verify(request->context->context, request->inputs[0], request->inputs[1],
                             request->inputs[2], &request->monitor, &reply->error);
}

static proofhouse_status export_key(node_reply *reply, const node_request *request)
{
    return proofhouse_export_vk(&reply->texts[0], request->key->key, &reply->error);
}

node_operation *node_find_operation(const char *name)
{
    static const struct {
        const char *name;
        node_operation *run;
    } operations[] = {
        {"openContext", open_context},
        {"openKey", open_key},
        {"openGenerator", open_generator},
        {"prove", prove},
        {"fullProve", full_prove},
        {"calculate", calculate},
        {"verify", verify},
        {"exportKey", export_key},
    };
    for (size_t i = 0; i < sizeof operations / sizeof *operations; i++) {
        if (strcmp(name, operations[i].name) == 0)
            return operations[i].run;
    }
    return NULL;
}
