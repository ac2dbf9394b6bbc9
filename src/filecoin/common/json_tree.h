/* A large JSON document, nearly all arrays of 32 bytes, each of which is kept as one node.
 * Messages give positions and keys, never values. */
#ifndef PH_FILECOIN_COMMON_JSON_TREE_H
#define PH_FILECOIN_COMMON_JSON_TREE_H

#include "base/input.h"
#include "base/job.h"
#include "base/memory.h"

#include <stdbool.h>

typedef enum {
    PH_NODE_OBJECT,
    PH_NODE_ARRAY,
    PH_NODE_32_BYTES,
    PH_NODE_STRING,
    PH_NODE_INTEGER, /* From 0, with up to 19 digits. */
    PH_NODE_OTHER,
} ph_node_kind;

/* Nodes are in document order, so a container's first child is the node after it. */
typedef struct {
    ph_node_kind kind;
    uint32_t key;   /* Where its key is among the document's bytes, in an object. */
    uint32_t span;  /* Itself and its descendants. */
    uint32_t count; /* Of children, or of a string's bytes. */
    uint64_t value; /* The integer, or where the bytes are. */
} ph_node;

/* All zero when empty. Keys and strings end in a zero byte. */
typedef struct {
    ph_buffer nodes;
    ph_buffer bytes;
} ph_json_tree;

/* Parses up to PH_LARGEST_JSON bytes of UTF-8. */
ph_status ph_json_tree_parse(ph_json_tree *document, const uint8_t *text, size_t size, ph_job *job);
/* The same for a file, as people save it. Messages start with its name. */
ph_status ph_json_tree_read(ph_json_tree *document, const ph_input *input, ph_job *job);
void ph_json_tree_free(ph_json_tree *document);

/* The most memory that reading a file of this size takes. */
uint64_t ph_json_tree_reading_bytes(uint64_t file_bytes);

static inline const ph_node *ph_json_tree_root(const ph_json_tree *document)
{
    return document->nodes.data;
}

static inline const char *ph_node_bytes(const ph_json_tree *document, const ph_node *node)
{
    return (const char *)document->bytes.data + node->value;
}

static inline const char *ph_node_key(const ph_json_tree *document, const ph_node *node)
{
    return (const char *)document->bytes.data + node->key;
}

static inline const ph_node *ph_next_sibling(const ph_node *node)
{
    return node + node->span;
}

/* Finds the member with this key, or null, as in anything but an object. Fails if there are two. */
ph_status ph_node_member(const ph_node **member, const ph_json_tree *document,
                         const ph_node *object, const char *key, ph_error *error);

typedef struct {
    char text[256];
} ph_node_path;

/* The way from `ancestor` down to `node`, as in "data.path[3].index". */
ph_node_path ph_path_between(const ph_json_tree *document, const ph_node *ancestor,
                             const ph_node *node);

#endif
