#include "handle.h"

#include <stdlib.h>

node_handle *node_retain(node_handle *handle)
{
    if (handle)
        handle->references++;
    return handle;
}

void node_release(node_handle *handle)
{
    while (handle && --handle->references == 0) {
        node_handle *parent = handle->parent;
        proofhouse_key_close(handle->key);
        proofhouse_generator_close(handle->generator);
        proofhouse_context_destroy(handle->context);
        free(handle->bytes);
        free(handle);
        handle = parent;
    }
}
