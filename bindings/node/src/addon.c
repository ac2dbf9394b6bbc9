/* The Node-API addon. native.cts declares its three functions. It trusts their arguments, which
 * the TypeScript code has checked. */
#define NAPI_VERSION 8
#include <node_api.h>

#include "operations.h"
#include "threads.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/queue.h>

/* What belongs to one JavaScript thread. */
typedef struct {
    napi_threadsafe_function on_end; /* It keeps the event loop alive only while there are calls. */
    LIST_HEAD(, call) calls;
} instance;

typedef struct call {
    node_operation *operation;
    node_request request;
    node_reply reply;
    proofhouse_status status;
    const atomic_int *is_cancelled; /* JavaScript sets it, in a SharedArrayBuffer. */
    atomic_bool is_abandoned;       /* The call's worker thread or process is ending. */
    napi_ref borrowed;              /* The JavaScript request, which keeps its arrays alive. */
    napi_deferred deferred;
    instance *owner;
    node_task task;
    LIST_ENTRY(call) link;
} call;

/* A JavaScript value that holds one reference to a handle, until it is closed or collected. */
typedef struct {
    node_handle *handle;
    int64_t reported_bytes; /* The garbage collector counts these as the value's size. */
} holder;

static void empty_holder(napi_env env, holder *given)
{
    int64_t total = 0;
    napi_adjust_external_memory(env, -given->reported_bytes, &total);
    node_release(given->handle);
    *given = (holder){0};
}

static void collect_holder(napi_env env, void *data, void *hint)
{
    (void)hint;
    empty_holder(env, data);
    free(data);
}

static napi_value hold(napi_env env, node_handle *handle, size_t bytes)
{
    holder *made = malloc(sizeof *made);
    napi_value value = NULL;
    if (!made || napi_create_external(env, made, collect_holder, NULL, &value) != napi_ok) {
        free(made);
        return NULL;
    }
    int64_t total = 0;
    *made = (holder){node_retain(handle), (int64_t)bytes};
    napi_adjust_external_memory(env, made->reported_bytes, &total);
    return value;
}

static holder *holder_of(napi_env env, napi_value value)
{
    void *data = NULL;
    napi_get_value_external(env, value, &data);
    return data;
}

static napi_value only_argument(napi_env env, napi_callback_info info)
{
    size_t count = 1;
    napi_value value = NULL;
    napi_get_cb_info(env, info, &count, &value, NULL, NULL);
    return value;
}

static bool goes_on(void *user, double fraction)
{
    (void)fraction;
    const call *c = user;
    return !c->is_abandoned && !*c->is_cancelled;
}

/* Any read can fail, because Node refuses them all once a worker thread is told to end. */
typedef struct {
    napi_env env;
    bool has_failed;
} reader;

/* These read an object's member. One that is missing gives null or zero. */
static napi_value member(reader *r, napi_value object, const char *name)
{
    napi_value value = NULL;
    r->has_failed |= napi_get_named_property(r->env, object, name, &value) != napi_ok;
    return value;
}

static double number_member(reader *r, napi_value object, const char *name)
{
    double number = 0;
    napi_get_value_double(r->env, member(r, object, name), &number);
    return number;
}

static const void *array_member(size_t *length, reader *r, napi_value object, const char *name)
{
    void *data = NULL;
    const napi_status status =
        napi_get_typedarray_info(r->env, member(r, object, name), NULL, length, &data, NULL, NULL);
    return status != napi_ok ? NULL : data ? data : "";
}

static node_handle *handle_member(reader *r, napi_value object, const char *name)
{
    const holder *found = holder_of(r->env, member(r, object, name));
    return found ? node_retain(found->handle) : NULL;
}

static void read_options(node_request *request, reader *r, napi_value given)
{
    request->context_options = (proofhouse_options){
        .size = sizeof(proofhouse_options),
        .backend = array_member(NULL, r, given, "backend"),
        .threads = (unsigned)number_member(r, given, "threads"),
        .resident_keys = number_member(r, given, "residentKeys") != 0,
        .memory_limit = (uint64_t)number_member(r, given, "memoryLimit"),
        .precompute_memory = (uint64_t)number_member(r, given, "precomputeMemory")};
    request->generator_options =
        (proofhouse_generator_options){.size = sizeof(proofhouse_generator_options),
                                       .cache_folder = array_member(NULL, r, given, "cacheFolder"),
                                       .records_tape = number_member(r, given, "recordsTape") != 0,
                                       .timeout = number_member(r, given, "timeout")};
}

static bool read_request(call *c, reader *r, napi_value given)
{
    const char *operation = array_member(NULL, r, given, "operation");
    c->operation = operation ? node_find_operation(operation) : NULL;
    c->is_cancelled = array_member(NULL, r, given, "cancelled");
    c->request = (node_request){.context = handle_member(r, given, "context"),
                                .key = handle_member(r, given, "key"),
                                .generator = handle_member(r, given, "generator"),
                                .monitor = {.progress = goes_on, .user = c}};
    napi_value options = member(r, given, "options");
    napi_valuetype type = napi_undefined;
    napi_typeof(r->env, options, &type);
    if (type == napi_object)
        read_options(&c->request, r, options);
    napi_value inputs = member(r, given, "inputs");
    uint32_t count = 0;
    r->has_failed |= napi_get_array_length(r->env, inputs, &count) != napi_ok;
    for (uint32_t i = 0; i < count && i < NODE_MOST_INPUTS; i++) {
        proofhouse_input *input = &c->request.inputs[i];
        napi_value item = NULL;
        r->has_failed |= napi_get_element(r->env, inputs, i, &item) != napi_ok;
        input->name = array_member(NULL, r, item, "name");
        input->bytes = array_member(&input->size, r, item, "bytes");
    }
    return !r->has_failed && c->operation;
}

static void work(void *data)
{
    call *c = data;
    c->status = c->operation(&c->reply, &c->request);
    napi_call_threadsafe_function(c->owner->on_end, c, napi_tsfn_nonblocking);
}

static void finish(napi_env env, call *c)
{
    node_task_await(&c->task);
    LIST_REMOVE(c, link);
    for (size_t i = 0; i < NODE_MOST_TEXTS; i++)
        proofhouse_free(c->reply.texts[i]);
    proofhouse_free(c->reply.witness);
    node_release(c->reply.opened);
    node_release(c->request.generator);
    node_release(c->request.key);
    node_release(c->request.context);
    napi_delete_reference(env, c->borrowed);
    free(c);
}

static void collect_witness(napi_env env, void *data, void *hint)
{
    (void)env;
    (void)hint;
    proofhouse_free(data);
}

static void set_text(napi_env env, napi_value object, const char *name, const char *text)
{
    napi_value value = NULL;
    if (text && napi_create_string_utf8(env, text, NAPI_AUTO_LENGTH, &value) == napi_ok)
        napi_set_named_property(env, object, name, value);
}

/* `env` is null if the call was abandoned, and then `data` is already freed. */
static void settle(napi_env env, napi_value unused, void *context, void *data)
{
    (void)unused;
    (void)context;
    if (!env)
        return;
    call *c = data;
    node_reply *reply = &c->reply;
    napi_value result = NULL, status = NULL, witness = NULL;
    napi_create_object(env, &result);
    napi_create_int32(env, (int32_t)c->status, &status);
    napi_set_named_property(env, result, "status", status);
    set_text(env, result, "message", reply->error.message);
    set_text(env, result, "first", reply->texts[0]);
    set_text(env, result, "second", reply->texts[1]);
    if (reply->opened->context || reply->opened->key || reply->opened->generator)
        napi_set_named_property(env, result, "opened",
                                hold(env, reply->opened, c->request.inputs[0].size));
    if (reply->witness) {
        /* Node owns the bytes from here, even if it cannot make a buffer of them. */
        napi_create_external_buffer(env, reply->witness_size, reply->witness, collect_witness, NULL,
                                    &witness);
        reply->witness = NULL;
        napi_set_named_property(env, result, "witness", witness);
    }
    napi_resolve_deferred(env, c->deferred, result);
    const instance *owner = c->owner;
    finish(env, c);
    if (LIST_EMPTY(&owner->calls))
        napi_unref_threadsafe_function(env, owner->on_end);
}

/* Node calls this when the JavaScript thread ends, perhaps during calls. */
static void close_instance(napi_env env, void *data, void *hint)
{
    (void)hint;
    instance *owner = data;
    for (call *c = LIST_FIRST(&owner->calls); c; c = LIST_NEXT(c, link))
        c->is_abandoned = true;
    for (call *c = LIST_FIRST(&owner->calls), *next = NULL; c; c = next) {
        next = LIST_NEXT(c, link);
        finish(env, c);
    }
    free(owner);
}

static napi_value refuse(napi_env env, const char *message)
{
    napi_throw_error(env, NULL, message);
    return NULL;
}

static napi_value run(napi_env env, napi_callback_info info)
{
    napi_value given = only_argument(env, info), promise = NULL;
    void *owner = NULL;
    call *c = napi_get_instance_data(env, &owner) == napi_ok ? calloc(1, sizeof *c) : NULL;
    if (!c)
        return refuse(env, "out of memory");
    c->owner = owner;
    LIST_INSERT_HEAD(&c->owner->calls, c, link);
    c->reply.opened = node_retain(calloc(1, sizeof(node_handle)));
    if (!read_request(c, &(reader){.env = env}, given) || !c->reply.opened ||
        napi_create_reference(env, given, 1, &c->borrowed) != napi_ok ||
        napi_create_promise(env, &c->deferred, &promise) != napi_ok) {
        finish(env, c);
        return refuse(env, "cannot start the call");
    }
    c->reply.opened->parent = node_retain(c->request.context);
    c->task = (node_task){.run = work, .data = c};
    napi_ref_threadsafe_function(env, c->owner->on_end);
    if (!node_task_start(&c->task)) {
        c->status = PROOFHOUSE_NO_MEMORY;
        c->reply.error = (proofhouse_error){"cannot start a thread"};
        settle(env, NULL, NULL, c);
    }
    return promise;
}

static napi_value share(napi_env env, napi_callback_info info)
{
    const holder *given = holder_of(env, only_argument(env, info));
    return given && given->handle ? hold(env, given->handle, 0) : NULL;
}

static napi_value close_holder(napi_env env, napi_callback_info info)
{
    holder *given = holder_of(env, only_argument(env, info));
    if (given)
        empty_holder(env, given);
    return NULL;
}

NAPI_MODULE_INIT()
{
    instance *owner = calloc(1, sizeof *owner);
    napi_value name = NULL;
    if (!owner || napi_create_string_utf8(env, "proofhouse", NAPI_AUTO_LENGTH, &name) != napi_ok ||
        napi_create_threadsafe_function(env, NULL, NULL, name, 0, 1, owner, close_instance, NULL,
                                        settle, &owner->on_end) != napi_ok) {
        free(owner);
        return refuse(env, "out of memory");
    }
    napi_unref_threadsafe_function(env, owner->on_end);
    napi_set_instance_data(env, owner, NULL, NULL);
    const napi_property_descriptor functions[] = {
        {.utf8name = "run", .method = run},
        {.utf8name = "share", .method = share},
        {.utf8name = "close", .method = close_holder},
    };
    napi_define_properties(env, exports, sizeof functions / sizeof *functions, functions);
    return exports;
}
