#include "circom/json_scan.h"

#include "base/integer.h"
#include "base/names.h"
#include "base/text.h"

#include <errno.h>
#include <stdlib.h>
#include <yajl/yajl_parse.h>

/* The messages below state these three limits. */
enum { DEEPEST = 2048, MOST_MEMBERS = 1000, LONGEST_TOKEN = 1 << 20 };
enum { CHUNK_BYTES = 16 << 10, KEPT_ITEMS = 4, KEPT_NESTING = 2 };

typedef enum { ROOT_OBJECT, LONG_LIST, KEPT_ARRAY, SPLIT_OBJECT } level_kind;

/* A container whose contents are being looked at. */
typedef struct {
    level_kind kind;
    json_t *container; /* Borrowed from its parent. */
    unsigned nesting;  /* How many levels of KEPT_ARRAY end with this one. */
} level;

typedef struct {
    const ph_text_input *text;
    const ph_json_layout *layout;
    ph_json_item_visitor *visit; /* Null for the outline. */
    void *user;
    size_t expected_length;
    ph_error *error;

    ph_json_outline outline;
    json_t *key;  /* Of the current member of the root, or of a split object. */
    json_t *item; /* Of the long list, until it is complete. */
    level levels[2 + KEPT_NESTING];
    size_t level_count;
    size_t depth; /* It is above `level_count` inside a container that is skipped. */
    uint64_t token_count;
    const char *fault; /* Why a callback refused the text, or null. */
    ph_status status;  /* Any other reason why a callback stopped the parse. */
} scanner;

/* The callbacks return 0 to stop the parse. */
static int go_on(scanner *s, ph_status status)
{
    s->status = status;
    return status == PH_OK;
}

static int refuse(scanner *s, const char *fault)
{
    s->fault = fault;
    return 0;
}

static int run_out_of_memory(scanner *s)
{
    return go_on(
        s, ph_fail(s->error, PH_NO_MEMORY, "out of memory while reading %s", s->text->input->name));
}

static ph_status refuse_change(const scanner *s)
{
    return ph_fail(s->error, PH_BAD_INPUT, "%s changed while it was being read",
                   s->text->input->name);
}

static const level *innermost(const scanner *s)
{
    return s->level_count > 0 ? &s->levels[s->level_count - 1] : NULL;
}

static bool is_list_member(const scanner *s)
{
    return strcmp(json_string_value(s->key), s->layout->list) == 0;
}

/* Counts a value that is starting, and returns whether to build it. */
static bool begin_value(scanner *s)
{
    const level *parent = innermost(s);
    const ph_json_layout *layout = s->layout;
    s->token_count++;
    if (!parent || s->depth > s->level_count)
        return s->depth == 0;
    if (parent->kind == SPLIT_OBJECT)
        return true;
    if (parent->kind == KEPT_ARRAY)
        return json_array_size(parent->container) < KEPT_ITEMS;
    if (parent->kind == ROOT_OBJECT)
        return is_list_member(s) || ph_find_name(layout->kept, layout->kept_count,
                                                 json_string_value(s->key)) < layout->kept_count;
    s->outline.list_length++;
    return s->visit && s->outline.list_length <= s->expected_length;
}

/* Gives a new value to its parent. A null one counts as a failed allocation. */
static int attach(scanner *s, json_t *value)
{
    const level *parent = innermost(s);
    int failure = !value;
    if (!parent)
        s->outline.root = value;
    else if (parent->kind == LONG_LIST)
        s->item = value;
    else if (parent->kind == KEPT_ARRAY)
        failure = json_array_append_new(parent->container, value);
    else
        failure = json_object_set_new_nocheck(parent->container, json_string_value(s->key), value);
    return failure ? run_out_of_memory(s) : 1;
}

/* Visits the item of the long list, if the value that has just ended completes one. */
static int end_value(scanner *s)
{
    if (!s->item || s->depth > s->level_count || innermost(s)->kind == KEPT_ARRAY)
        return 1;
    const ph_status status = s->visit(s->user, s->outline.list_length - 1, s->item, s->error);
    if (innermost(s)->kind == SPLIT_OBJECT) {
        json_object_clear(s->item);
    } else {
        json_decref(s->item);
        s->item = NULL;
    }
    return go_on(s, status);
}

static int add_scalar(scanner *s, json_t *value)
{
    return attach(s, value) && end_value(s);
}

static int on_null(void *user)
{
    return !begin_value(user) || add_scalar(user, json_null());
}

static int on_boolean(void *user, int value)
{
    return !begin_value(user) || add_scalar(user, json_boolean(value));
}

/* A fraction is never used, so its value is not kept. */
static int on_number(void *user, const char *text, size_t length)
{
    if (memchr(text, '.', length) || memchr(text, 'e', length) || memchr(text, 'E', length))
        return !begin_value(user) || add_scalar(user, json_real(0));
    char digits[24] = ""; /* A longer integer still overflows when it is cut to fit. */
    memcpy(digits, text, ph_min(length, sizeof digits - 1));
    errno = 0;
    const long long value = strtoll(digits, NULL, 10);
    if (errno == ERANGE)
        return refuse(user, ph_json_fault_text(json_error_numeric_overflow));
    return !begin_value(user) || add_scalar(user, json_integer(value));
}

/* The readers compare C strings, which would end at a zero byte. */
static int check_string(scanner *s, const uint8_t *text, size_t length)
{
    return !memchr(text, '\0', length) || refuse(s, "a string holds the character \\u0000");
}

static int on_string(void *user, const uint8_t *text, size_t length)
{
    return check_string(user, text, length) &&
           (!begin_value(user) ||
            add_scalar(user, json_stringn_nocheck((const char *)text, length)));
}

static int on_key(void *user, const uint8_t *text, size_t length)
{
    scanner *s = user;
    s->token_count++;
    if (s->depth > s->level_count)
        return 1;
    if (!check_string(s, text, length))
        return 0;
    json_decref(s->key);
    s->key = json_stringn_nocheck((const char *)text, length);
    if (!s->key)
        return run_out_of_memory(s);
    if (innermost(s)->kind == SPLIT_OBJECT)
        return 1;
    if (json_object_get(s->outline.root, json_string_value(s->key)))
        return refuse(s, ph_json_fault_text(json_error_duplicate_key));
    if (json_object_size(s->outline.root) == MOST_MEMBERS)
        return refuse(s, "a key or a proof may have at most 1,000 fields");
    return attach(s, json_null());
}

/* Looks into a container that has just been attached, unless it is to stay empty. */
static void enter(scanner *s, json_t *container)
{
    const level *parent = innermost(s);
    const bool is_array = json_is_array(container);
    if (!parent)
        s->levels[s->level_count++] = (level){is_array ? LONG_LIST : ROOT_OBJECT, container, 0};
    else if (is_array && parent->kind == ROOT_OBJECT && is_list_member(s))
        s->levels[s->level_count++] = (level){LONG_LIST, container, 0};
    else if (!is_array && parent->kind == LONG_LIST && s->layout->splits_objects)
        s->levels[s->level_count++] = (level){SPLIT_OBJECT, container, KEPT_NESTING};
    else if (is_array && parent->nesting < KEPT_NESTING)
        s->levels[s->level_count++] = (level){KEPT_ARRAY, container, parent->nesting + 1};
}

static int open_container(scanner *s, json_t *(*create)(void))
{
    if (s->depth == DEEPEST)
        return refuse(s, "the JSON is nested too deeply. The limit is 2,048 levels.");
    if (begin_value(s)) {
        json_t *container = create();
        if (!attach(s, container))
            return 0;
        enter(s, container);
    }
    s->depth++;
    return 1;
}

static int on_object(void *user)
{
    return open_container(user, json_object);
}

static int on_array(void *user)
{
    return open_container(user, json_array);
}

static int on_end(void *user)
{
    scanner *s = user;
    s->token_count++;
    s->level_count = ph_min(s->level_count, --s->depth);
    return end_value(s);
}

/* Names the place of the last character before `end`. */
static ph_status refuse_at(const scanner *s, uint64_t end, const char *fault)
{
    uint64_t line = 1, column = 0;
    uint8_t chunk[1024];
    for (uint64_t done = 0; done < end; done += sizeof chunk) {
        const size_t size = ph_min(sizeof chunk, end - done);
        PH_TRY(ph_text_read(s->text, chunk, done, size, s->error));
        for (size_t i = 0; i < size; i++) {
            const bool continues_character = (chunk[i] & 0xc0) == 0x80;
            line += chunk[i] == '\n';
            column = chunk[i] == '\n' ? 0 : column + !continues_character;
        }
    }
    return ph_fail(s->error, PH_BAD_INPUT, "%s, line %zu, column %zu: %s", s->text->input->name,
                   (size_t)line, (size_t)ph_max(column, 1), fault);
}

/* YAJL tells bad UTF-8 from other faults only in its message. */
static bool is_bad_utf8(yajl_handle parser)
{
    uint8_t *message = yajl_get_error(parser, 0, NULL, 0);
    const bool is_bad = message && strstr((const char *)message, "UTF8");
    yajl_free_error(parser, message);
    return is_bad;
}

/* `otherwise` is the fault if the syntax is wrong inside the root. */
static ph_status explain_stop(const scanner *s, yajl_handle parser, uint64_t offset,
                              enum json_error_code otherwise)
{
    PH_TRY(s->status);
    const enum json_error_code code = s->outline.root && s->depth == 0
                                          ? json_error_end_of_input_expected
                                      : is_bad_utf8(parser) ? json_error_invalid_utf8
                                                            : otherwise;
    return refuse_at(s, offset, s->fault ? s->fault : ph_json_fault_text(code));
}

/* YAJL holds a whole token in memory, so limiting a token's length limits memory. */
static ph_status feed(scanner *s, yajl_handle parser)
{
    uint8_t chunk[CHUNK_BYTES];
    const uint64_t total = s->text->size;
    uint64_t last_token_at = 0;
    for (uint64_t done = 0; done < total; done += CHUNK_BYTES) {
        const size_t size = ph_min(CHUNK_BYTES, total - done);
        PH_TRY(ph_text_read(s->text, chunk, done, size, s->error));
        const uint64_t tokens = s->token_count;
        if (yajl_parse(parser, chunk, size) != yajl_status_ok)
            return explain_stop(s, parser, done + yajl_get_bytes_consumed(parser),
                                json_error_invalid_syntax);
        last_token_at = s->token_count > tokens ? done : last_token_at;
        if (done - last_token_at > LONGEST_TOKEN)
            return refuse_at(s, done, "a string, a number or a run of blanks is over 1 MiB long");
    }
    /* YAJL would ignore an unfinished string after the root. A line end makes that an error. */
    if (yajl_parse(parser, (const uint8_t *)"\n", 1) != yajl_status_ok ||
        yajl_complete_parse(parser) != yajl_status_ok)
        return explain_stop(s, parser, total, json_error_premature_end_of_input);
    return PH_OK;
}

/* Leaves only the outline to be freed. */
static ph_status scan(scanner *s)
{
    static const yajl_callbacks callbacks = {on_null,   on_boolean, NULL,      NULL,
                                             on_number, on_string,  on_object, on_key,
                                             on_end,    on_array,   on_end};
    yajl_handle parser = yajl_alloc(&callbacks, NULL, s);
    if (!parser)
        return ph_fail_memory(s->error);
    const ph_status status = feed(s, parser);
    yajl_free(parser);
    json_decref(s->key);
    json_decref(s->item);
    return status;
}

ph_status ph_json_scan_outline(ph_json_outline *outline, const ph_text_input *text,
                               const ph_json_layout *layout, ph_error *error)
{
    scanner s = {.text = text, .layout = layout, .error = error};
    const ph_status status = scan(&s);
    if (status != PH_OK)
        json_decref(s.outline.root);
    *outline = status == PH_OK ? s.outline : (ph_json_outline){0};
    return status;
}

ph_status ph_json_scan_list(const ph_text_input *text, const ph_json_layout *layout, size_t length,
                            ph_json_item_visitor *visit, void *user, ph_error *error)
{
    scanner s = {text, layout, visit, user, length, .error = error};
    const ph_status status = scan(&s);
    json_decref(s.outline.root);
    return status == PH_OK && s.outline.list_length != length ? refuse_change(&s) : status;
}
