/* The library's calls, in one form. They run off the JavaScript thread, and never touch Node. */
#ifndef PROOFHOUSE_NODE_OPERATIONS_H
#define PROOFHOUSE_NODE_OPERATIONS_H

#include "handle.h"

enum { NODE_MOST_INPUTS = 3, NODE_MOST_TEXTS = 2 };

/* Each operation reads only the fields that it needs. */
typedef struct {
    node_handle *context;
    node_handle *key;
    node_handle *generator;
    proofhouse_input inputs[NODE_MOST_INPUTS];
    proofhouse_options context_options;
    proofhouse_generator_options generator_options;
    proofhouse_monitor monitor;
} node_request;

typedef struct {
    node_handle *opened; /* The caller provides it empty, and an operation that opens fills it. */
    char *texts[NODE_MOST_TEXTS];
    void *witness;
    size_t witness_size;
    proofhouse_error error;
} node_reply;

typedef proofhouse_status node_operation(node_reply *reply, const node_request *request);

/* Gives null for an unknown name. */
node_operation *node_find_operation(const char *name);

#endif
