#include "filecoin/common/json_tree.h"

#include "base/integer.h"
#include "base/json.h"
#include "base/text.h"

#include <stdio.h>
#include <yajl/yajl_parse.h>

enum {
    DEEPEST = 32,
    VALUE_BYTES = 32,
    MOST_NODES = 1 << 22,
    /* Real documents have about 70 bytes of text for each node. */
    TEXT_PER_NODE = 16,
    SPARE_NODES = 1 << 16,
    MOST_DIGITS = 19,
    OBJECTS_PER_POLL = 1024
};

typedef struct {
    ph_json_tree *document;
    uint32_t node_count;
    uint32_t allowed_nodes; /* By the text that had been read when this was last set. */
    uint32_t byte_count;
    uint32_t next_key;
    uint32_t open[DEEPEST];
    size_t depth;
    ph_status status;
    uint32_t object_count;
    yajl_handle handle;
    ph_job *job;
} parser;

/* The callbacks return 0 to stop the parse. */
static int go_on(parser *p, ph_status status)
{
    p->status = status;
    return status == PH_OK;
}

/* There is room, since nothing kept is as long as its text. */
static int keep_bytes(parser *p, const uint8_t *bytes, size_t size)
{
    ph_buffer *kept = &p->document->bytes;
    memcpy((uint8_t *)kept->data + p->byte_count, bytes, size);
    p->byte_count += (uint32_t)size + 1;
    return 1;
}

static uint64_t most_nodes(uint64_t text_bytes)
{
    return ph_min(SPARE_NODES + text_bytes / TEXT_PER_NODE, MOST_NODES);
}

static int allow_more_nodes(parser *p)
{
    p->allowed_nodes = (uint32_t)most_nodes(yajl_get_bytes_consumed(p->handle));
    if (p->node_count >= p->allowed_nodes)
        return go_on(p, ph_fail(&p->job->error, PH_BAD_INPUT,
                                "the JSON has too many values. The limit is %s and one more for "
                                "each %d bytes read, up to %s.",
                                PH_COUNT(SPARE_NODES), TEXT_PER_NODE, PH_COUNT(MOST_NODES)));
    return 1;
}

static inline int add_node(parser *p, ph_node_kind kind, size_t count, uint64_t value)
{
    const size_t size = (p->node_count + 1) * sizeof(ph_node);
    if (p->node_count >= p->allowed_nodes && !allow_more_nodes(p))
        return 0;
    if (size > p->document->nodes.size &&
        !go_on(p, ph_buffer_reserve(&p->document->nodes, size, &p->job->error)))
        return 0;
    ph_node *nodes = p->document->nodes.data;
    nodes[p->node_count++] = (ph_node){kind, p->next_key, 1, (uint32_t)count, value};
    if (p->depth > 0)
        nodes[p->open[p->depth - 1]].count++;
    return 1;
}

static int on_null(void *context)
{
    return add_node(context, PH_NODE_OTHER, 0, 0);
}

static int on_boolean(void *context, int value)
{
    (void)value;
    return on_null(context);
}

static int on_number(void *context, const char *text, size_t length)
{
    uint64_t value = 0;
    bool is_integer = length <= MOST_DIGITS;
    for (size_t i = 0; i < length; i++) {
        const unsigned digit = (unsigned)text[i] - '0';
        is_integer &= digit <= 9;
        value = 10 * value + digit;
    }
    return add_node(context, is_integer ? PH_NODE_INTEGER : PH_NODE_OTHER, 0, value);
}

static int on_string(void *context, const uint8_t *text, size_t length)
{
    parser *p = context;
    return add_node(p, PH_NODE_STRING, length, p->byte_count) && keep_bytes(p, text, length);
}

static int on_key(void *context, const uint8_t *text, size_t length)
{
    parser *p = context;
    p->next_key = p->byte_count;
    return keep_bytes(p, text, length);
}

static int open_container(parser *p, ph_node_kind kind)
{
    if (p->depth == DEEPEST)
        return go_on(p, ph_fail(&p->job->error, PH_BAD_INPUT,
                                "the JSON is nested too deeply. The limit is %d levels.", DEEPEST));
    if (!add_node(p, kind, 0, 0))
        return 0;
    p->open[p->depth++] = p->node_count - 1;
    return 1;
}

static int on_object(void *context)
{
    parser *p = context;
    if (++p->object_count % OBJECTS_PER_POLL == 0 && !go_on(p, ph_job_poll(p->job)))
        return 0;
    return open_container(p, PH_NODE_OBJECT);
}

static int on_array(void *context)
{
    return open_container(context, PH_NODE_ARRAY);
}

static bool gather_bytes(uint8_t bytes[VALUE_BYTES], const ph_node *node)
{
    bool are_bytes = node->kind == PH_NODE_ARRAY && node->count == VALUE_BYTES;
    for (size_t i = 1; i <= VALUE_BYTES && are_bytes; i++) {
        are_bytes = node[i].kind == PH_NODE_INTEGER && node[i].value <= UINT8_MAX;
        bytes[i - 1] = (uint8_t)node[i].value;
    }
    return are_bytes;
}

static int on_end(void *context)
{
    parser *p = context;
    const uint32_t place = p->open[--p->depth];
    ph_node *node = (ph_node *)p->document->nodes.data + place;
    uint8_t bytes[VALUE_BYTES];
    if (!gather_bytes(bytes, node)) {
        node->span = p->node_count - place;
        return 1;
    }
    node->kind = PH_NODE_32_BYTES;
    node->value = p->byte_count;
    p->node_count = place + 1;
    return keep_bytes(p, bytes, sizeof bytes);
}

static ph_status feed(yajl_handle handle, parser *p, const uint8_t *text, size_t size)
{
    yajl_config(handle, yajl_dont_validate_strings, 1);
    if (yajl_parse(handle, text, size) == yajl_status_error)
        return ph_fail(&p->job->error, PH_BAD_INPUT,
                       "the JSON is not valid near byte %s. Look there for a comment, a stray "
                       "comma or other text.",
                       PH_COUNT(yajl_get_bytes_consumed(handle)));
    if (p->status == PH_OK && yajl_complete_parse(handle) == yajl_status_error)
        return ph_fail(&p->job->error, PH_BAD_INPUT,
                       "the JSON ends too early. Is the file truncated?");
    return p->status;
}

ph_status ph_json_tree_parse(ph_json_tree *document, const uint8_t *text, size_t size, ph_job *job)
{
    ph_error *error = &job->error;
    static const yajl_callbacks callbacks = {
        .yajl_null = on_null,
        .yajl_boolean = on_boolean,
        .yajl_number = on_number,
        .yajl_string = on_string,
        .yajl_start_map = on_object,
        .yajl_map_key = on_key,
        .yajl_end_map = on_end,
        .yajl_start_array = on_array,
        .yajl_end_array = on_end,
    };
    *document = (ph_json_tree){0};
    PH_TRY(ph_buffer_create(&document->bytes, size, 1, error));
    parser p = {.document = document, .job = job};
    p.handle = yajl_alloc(&callbacks, NULL, &p);
    const ph_status status = p.handle ? feed(p.handle, &p, text, size) : ph_fail_memory(error);
    if (p.handle)
        yajl_free(p.handle);
    if (status != PH_OK)
        ph_json_tree_free(document);
    return status;
}

/* The most that the nodes of a text of this size take. A value has two bytes at least, and a full
 * array is copied into one of twice its size. */
static uint64_t most_node_bytes(uint64_t text_bytes)
{
    return 2 * ph_buffer_footprint(ph_min(text_bytes / 2 + 1, most_nodes(text_bytes)) *
                                   sizeof(ph_node));
}

void ph_json_tree_free(ph_json_tree *document)
{
    ph_buffer_free(&document->nodes);
    ph_buffer_free(&document->bytes);
}

static const ph_node *find_key(const ph_json_tree *document, const ph_node *object,
                               const ph_node *child, const char *key)
{
    for (; child < ph_next_sibling(object); child = ph_next_sibling(child)) {
        if (strcmp(ph_node_key(document, child), key) == 0)
            return child;
    }
    return NULL;
}

ph_status ph_node_member(const ph_node **member, const ph_json_tree *document,
                         const ph_node *object, const char *key, ph_error *error)
{
    *member = object->kind == PH_NODE_OBJECT ? find_key(document, object, object + 1, key) : NULL;
    if (*member && find_key(document, object, ph_next_sibling(*member), key))
        return ph_fail(error, PH_BAD_INPUT, "the key \"%s\" appears twice", key);
    return PH_OK;
}

ph_node_path ph_path_between(const ph_json_tree *document, const ph_node *ancestor,
                             const ph_node *node)
{
    ph_node_path path = {""};
    while (ancestor != node) {
        const ph_node *child = ancestor + 1;
        size_t index = 0;
        for (; ph_next_sibling(child) <= node; index++)
            child = ph_next_sibling(child);
        const size_t length = strlen(path.text);
        if (ancestor->kind == PH_NODE_OBJECT)
            snprintf(path.text + length, sizeof path.text - length, "%s%s", length ? "." : "",
                     ph_node_key(document, child));
        else
            snprintf(path.text + length, sizeof path.text - length, "[%zu]", index);
        ancestor = child;
    }
    return path;
}

ph_status ph_json_tree_read(ph_json_tree *document, const ph_input *input, ph_job *job)
{
    ph_buffer buffer = {0};
    ph_text text;
    PH_TRY(ph_read_json_text(&text, &buffer, input, &job->error));
    const ph_status status = ph_json_tree_parse(document, text.bytes, text.size, job);
    if (status != PH_OK)
        ph_error_prefix(&job->error, "%s: ", input->name);
    ph_buffer_free(&buffer);
    return status;
}

/* The text, its strings, and the text once more if it is UTF-16. */
uint64_t ph_json_tree_reading_bytes(uint64_t file_bytes)
{
    const uint64_t size = ph_min(file_bytes, PH_LARGEST_JSON);
    return 3 * ph_buffer_footprint(size) + most_node_bytes(size);
}
