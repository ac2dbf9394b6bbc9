/* A reference-counted context, key or generator. Only the JavaScript thread changes a count. */
#ifndef PROOFHOUSE_NODE_HANDLE_H
#define PROOFHOUSE_NODE_HANDLE_H

#include <proofhouse/proofhouse.h>

typedef struct node_handle {
    size_t references;
    struct node_handle *parent; /* The context of a key or a generator. */
    proofhouse_context *context;
    proofhouse_key *key;
    proofhouse_generator *generator;
    void *bytes; /* What the key or the generator borrows, or null. */
} node_handle;

/* Both accept null. The last release closes the object, and then releases its parent. */
node_handle *node_retain(node_handle *handle);
void node_release(node_handle *handle);

#endif
