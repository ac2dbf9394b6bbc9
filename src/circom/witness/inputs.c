/* A signal's values may be nested in arrays in any way, and are taken in order. A bus may be such
 * an array too, or an object, whose members are then signals with names such as p[0].x. */
#include "circom/witness/inputs.h"

#include "base/file_kind.h"
#include "base/json.h"
#include "base/text.h"
#include "circom/witness/symbols.h"
#include "field/numeral.h"

#include <stdio.h>
#include <yajl/yajl_parse.h>

enum { DEEPEST = 64, LONGEST_NAME = 1024, MOST_MISSING_NAMES = 8 };

/* An object or an array that has not ended yet. */
typedef struct {
    bool is_object;
    size_t count; /* An array's items so far. */

    /* The rest are for an object, and describe its current member. */
    size_t prefix_length; /* Of the object's own name. */
    size_t name_length;   /* Zero before the first member. */
    bool is_known;
    bool is_bus;
    ph_input_span span;
    uint64_t value_count;
} level;

typedef struct {
    const ph_module *module;
    const ph_scalar_field *field;
    const char *file;
    ph_element *values;
    bool *is_set;
    uint64_t set_count;

    level levels[DEEPEST];
    size_t depth;
    char name[LONGEST_NAME + 1];

    ph_status status;
    ph_error *error;
} reader;

/* The callbacks return zero to stop YAJL. */
#define refuse(r, ...) ((r)->status = ph_fail((r)->error, PH_BAD_INPUT, __VA_ARGS__), 0)

static level *innermost_object(reader *r)
{
    size_t i = r->depth - 1;
    while (!r->levels[i].is_object)
        i--;
    return &r->levels[i];
}

static const char *name_of(reader *r, const level *object)
{
    r->name[object->name_length] = '\0';
    return r->name;
}

static int refuse_unless_in_object(reader *r)
{
    return r->depth > 0 ? 1 : refuse(r, "an object of signals was expected");
}

static int end_member(reader *r, level *object)
{
    if (object->name_length == 0)
        return 1;
    const uint64_t count = object->value_count;
    if (object->is_bus)
        return count == 0 ? 1 : refuse(r, "%s mixes numbers and objects", name_of(r, object));
    if (!object->is_known && count > 0)
        return refuse(r, "%s has no input called \"%s\"", r->module->name, name_of(r, object));
    if (object->is_known && count != object->span.count)
        return refuse(r, "%s has %s value%s, but %s expects %s", name_of(r, object),
                      PH_COUNT(count), PH_PLURAL(count), r->module->name,
                      PH_COUNT(object->span.count));
    return 1;
}

static int on_key(void *user, const unsigned char *text, size_t size)
{
    reader *r = user;
    level *object = &r->levels[r->depth - 1];
    if (!end_member(r, object))
        return 0;
    size_t length = object->prefix_length;
    if (size == 0 || size >= LONGEST_NAME - length)
        return refuse(r, "a signal's name must have 1 to %s bytes", PH_COUNT(LONGEST_NAME - 1));
    if (length > 0)
        r->name[length++] = '.';
    memcpy(r->name + length, text, size);
    *object = (level){
        .is_object = true, .prefix_length = object->prefix_length, .name_length = length + size};
    object->is_known = ph_module_find_input(&object->span, r->module, r->name, length + size);
    return 1;
}

static int take_value(reader *r, const char *text, size_t size)
{
    if (!refuse_unless_in_object(r))
        return 0;
    level *object = innermost_object(r);
    const uint64_t position = object->value_count++;
    r->levels[r->depth - 1].count++;
    if (!object->is_known || position >= object->span.count)
        return 1;
    const uint64_t index = object->span.first + position;
    if (r->is_set[index])
        return refuse(r, "%s is given twice", name_of(r, object));
    ph_scalar value;
    if (!ph_numeral_reduce(&value, r->field, text, size))
        return refuse(r,
                      "value %s of %s is not an integer. Write it in decimal, with no point and no "
                      "exponent, or as a string in hexadecimal after 0x.",
                      PH_COUNT(position), name_of(r, object));
    ph_element_set(r->field, &r->values[index], &value);
    r->is_set[index] = true;
    r->set_count++;
    return 1;
}

static int on_number(void *user, const char *text, size_t size)
{
    return take_value(user, text, size);
}

static int on_string(void *user, const unsigned char *text, size_t size)
{
    return take_value(user, (const char *)text, size);
}

static int on_boolean(void *user, int is_true)
{
    return take_value(user, is_true ? "1" : "0", 1);
}

static int on_null(void *user)
{
    return take_value(user, "", 0);
}

static int enter(reader *r, level entered)
{
    if (r->depth == DEEPEST)
        return refuse(r, "the JSON is nested more than %d deep", DEEPEST);
    r->levels[r->depth++] = entered;
    return 1;
}

/* A bus is named after its member, and its place in the arrays since. */
static int on_object(void *user)
{
    reader *r = user;
    size_t length = 0;
    if (r->depth > 0) {
        level *outer = innermost_object(r);
        outer->is_bus = true;
        length = outer->name_length;
        for (const level *array = outer + 1; array < r->levels + r->depth; array++) {
            const int added =
                snprintf(r->name + length, sizeof r->name - length, "[%zu]", array->count);
            length = ph_min(length + (size_t)added, LONGEST_NAME);
        }
    }
    return enter(r, (level){.is_object = true, .prefix_length = length});
}

static int on_array(void *user)
{
    return refuse_unless_in_object(user) && enter(user, (level){0});
}

static int on_end(void *user)
{
    reader *r = user;
    level *ended = &r->levels[r->depth - 1];
    if (ended->is_object && !end_member(r, ended))
        return 0;
    if (--r->depth > 0)
        r->levels[r->depth - 1].count++;
    return 1;
}

static ph_status refuse_syntax(ph_text text, size_t offset, ph_error *error)
{
    size_t line = 1;
    for (size_t i = 0; i < ph_min(offset, text.size); i++)
        line += text.bytes[i] == '\n';
    return ph_fail(error, PH_BAD_INPUT, "line %s is not valid JSON in UTF-8", PH_COUNT(line));
}

static ph_status parse(reader *r, ph_text text)
{
    static const yajl_callbacks CALLBACKS = {on_null,   on_boolean, NULL,      NULL,
                                             on_number, on_string,  on_object, on_key,
                                             on_end,    on_array,   on_end};
    yajl_handle parser = yajl_alloc(&CALLBACKS, NULL, r);
    if (!parser)
        return ph_fail_memory(r->error);
    ph_status status = PH_OK;
    if (yajl_parse(parser, text.bytes, text.size) != yajl_status_ok)
        status = r->status != PH_OK
                     ? r->status
                     : refuse_syntax(text, yajl_get_bytes_consumed(parser) - 1, r->error);
    else if (yajl_complete_parse(parser) != yajl_status_ok)
        status = ph_fail(r->error, PH_BAD_INPUT, "the JSON ends too early");
    yajl_free(parser);
    return status;
}

typedef struct {
    const reader *r;
    char names[512];
    char last[LONGEST_NAME];
    unsigned count;
} missing_list;

/* An array is named once, without its indices. */
static ph_status note_if_missing(void *user, const ph_signal_name *symbol, ph_error *error)
{
    missing_list *list = user;
    const ph_module *module = list->r->module;
    PH_TRY(ph_symbol_must_match(symbol, module, error));
    const uint64_t index = symbol->signal - module->first_input;
    if (index >= module->input_count || list->r->is_set[index])
        return PH_OK;
    const char *dot = strchr(symbol->name, '.'), *own = dot ? dot + 1 : symbol->name;
    size_t length = strlen(own);
    while (length > 0 && own[length - 1] == ']' && memrchr(own, '[', length))
        length = (size_t)((const char *)memrchr(own, '[', length) - own);
    char name[sizeof list->last];
    snprintf(name, sizeof name, "%.*s", (int)length, own);
    if (strcmp(name, list->last) == 0)
        return PH_OK;
    memcpy(list->last, name, sizeof name);
    const size_t end = strlen(list->names);
    if (list->count <= MOST_MISSING_NAMES)
        snprintf(list->names + end, sizeof list->names - end, "%s%.200s", end ? ", " : "",
                 list->count < MOST_MISSING_NAMES ? name : "and more");
    list->count++;
    return PH_OK;
}

static ph_status refuse_missing(const reader *r, const ph_input *symbols)
{
    missing_list list = {.r = r};
    ph_error cause = {"The circuit's .sym would name the others"};
    if (symbols && ph_symbols_visit(symbols, note_if_missing, &list, &cause) == PH_OK &&
        list.count > 0)
        return ph_fail(r->error, PH_BAD_INPUT, "%s also needs the input%s %s", r->module->name,
                       PH_PLURAL(list.count), list.names);
    return ph_fail(r->error, PH_BAD_INPUT, "only %s of the %s values that %s needs are given. %s.",
                   PH_COUNT(r->set_count), PH_COUNT(r->module->input_count), r->module->name,
                   cause.message);
}

static ph_status read_text(reader *r, ph_text text, const ph_input *symbols)
{
    ph_buffer is_set;
    PH_TRY(ph_buffer_create(&is_set, r->module->input_count, sizeof(bool), r->error));
    r->is_set = is_set.data;
    ph_status status = parse(r, text);
    if (status == PH_OK && r->set_count < r->module->input_count)
        status = refuse_missing(r, symbols);
    if (status != PH_OK)
        ph_error_prefix(r->error, "%s: ", r->file);
    ph_buffer_free(&is_set);
    return status;
}

ph_status ph_read_inputs(ph_buffer *values, const ph_input *json, const ph_module *module,
                         const ph_input *symbols, const ph_scalar_field *field, ph_error *error)
{
    ph_text text;
    ph_buffer bytes;
    *values = (ph_buffer){0};
    PH_TRY(ph_expect_file(json, PH_FILE_JSON, "the circuit's input in JSON", error));
    PH_TRY(ph_read_json_text(&text, &bytes, json, error));
    ph_status status = ph_buffer_create(values, module->input_count, sizeof(ph_element), error);
    reader r = {module, field, json->name, values->data, .error = error};
    if (status == PH_OK)
        status = read_text(&r, text, symbols);
    ph_buffer_free(&bytes);
    if (status != PH_OK)
        ph_buffer_free(values);
    return status;
}
