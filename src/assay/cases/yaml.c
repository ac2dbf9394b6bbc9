#include "assay/cases/yaml.h"

#include "assay/cases/cases.h"
#include "assay/cases/variants.h"
#include "assay/plan/options.h"
#include "assay/support/alloc.h"
#include "base/integer.h"
#include "base/json.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <yaml.h>

/* The keys that are not options. The last two are for the top level only. */
static const char *const STRUCTURE_KEYS[] = {"parameters", "sweep", "changes", "cases", "version"};
enum { PARAMETERS, SWEEP, CHANGES, CASES, VERSION, STRUCTURE_KEY_COUNT };

typedef struct {
    const char *name;
    yaml_document_t document;
    ph_error *error;
} reader;

/* What one mapping declares. */
typedef struct {
    json_t *options;
    json_t *lists[2]; /* Parameters and the sweep. */
    const yaml_node_t *cases;
} level;

static ph_status at_line(const reader *r, const yaml_node_t *node)
{
    ph_error_prefix(r->error, "%s, line %zu: ", r->name, node->start_mark.line + 1);
    return PH_BAD_INPUT;
}

#define fail_at(r, node, ...) (ph_error_set((r)->error, __VA_ARGS__), at_line((r), (node)))

static const yaml_node_t *node_at(reader *r, int index)
{
    return yaml_document_get_node(&r->document, index);
}

static bool is_null(const yaml_node_t *scalar)
{
    const char *text = (const char *)scalar->data.scalar.value;
    return scalar->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
           (strcmp(text, "~") == 0 || strcmp(text, "null") == 0);
}

static ph_status read_text(reader *r, const char **text, const yaml_node_t *node, const char *key)
{
    *text = node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : NULL;
    if (!*text)
        return fail_at(
            r, node,
            "%s takes text here. Put quotes around text that starts with [ or {, or has \": \".",
            key);
    if (!**text || is_null(node) || strlen(*text) != node->data.scalar.length)
        return fail_at(r, node, "%s has no value", key);
    return PH_OK;
}

static ph_status read_key(reader *r, const char **key, const yaml_node_t *mapping,
                          const yaml_node_pair_t *pair)
{
    PH_TRY(read_text(r, key, node_at(r, pair->key), "a key"));
    for (const yaml_node_pair_t *earlier = mapping->data.mapping.pairs.start; earlier < pair;
         earlier++) {
        if (strcmp(*key, (const char *)node_at(r, earlier->key)->data.scalar.value) == 0)
            return fail_at(r, node_at(r, pair->key), "%s appears twice", *key);
    }
    return PH_OK;
}

/* One text, a list of them, or a mapping, which gives NAME=VALUE. */
static ph_status read_texts(reader *r, json_t *list, const yaml_node_t *node, const char *key,
                            bool takes_names)
{
    const char *text = NULL;
    if (node->type == YAML_SEQUENCE_NODE) {
        for (const int *item = node->data.sequence.items.start;
             item < node->data.sequence.items.top; item++) {
            PH_TRY(read_text(r, &text, node_at(r, *item), key));
            json_array_append_new(list, ph_json_text(text));
        }
    } else if (node->type == YAML_MAPPING_NODE && takes_names) {
        for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
             pair < node->data.mapping.pairs.top; pair++) {
            const char *name = NULL;
            PH_TRY(read_key(r, &name, node, pair));
            PH_TRY(read_text(r, &text, node_at(r, pair->value), key));
            json_array_append_new(list, json_sprintf("%s=%s", name, text));
        }
    } else {
        PH_TRY(read_text(r, &text, node, key));
        json_array_append_new(list, ph_json_text(text));
    }
    return PH_OK;
}

static json_t *single_value(const as_option *option, const char *text)
{
    const bool is_true = strcasecmp(text, "true") == 0 || strcasecmp(text, "yes") == 0;
    const bool is_false = strcasecmp(text, "false") == 0 || strcasecmp(text, "no") == 0;
    return option->kind == AS_OPTION_FLAG && (is_true || is_false) ? json_boolean(is_true)
                                                                   : ph_json_text(text);
}

static ph_status read_option(reader *r, json_t *options, const as_option *option,
                             const yaml_node_t *node)
{
    if (as_option_repeats(option)) {
        json_object_set_new(options, option->name, json_array());
        PH_TRY(read_texts(r, json_object_get(options, option->name), node, option->name,
                          option->kind >= AS_OPTION_EXTRACTS));
    } else {
        const char *text = NULL;
        PH_TRY(read_text(r, &text, node, option->name));
        json_object_set_new(options, option->name, single_value(option, text));
        if (strchr(text, '{'))
            return PH_OK; /* It is checked once its parameters have their values. */
    }
    as_plan scratch;
    if (as_option_read(&scratch, option, json_object_get(options, option->name), r->error) == PH_OK)
        return PH_OK;
    ph_error_prefix(r->error, "%s ", option->name);
    return at_line(r, node);
}

static ph_status read_value_lists(reader *r, json_t *lists, const yaml_node_t *node,
                                  const char *key)
{
    if (node->type != YAML_MAPPING_NODE)
        return fail_at(r, node, "%s takes names with lists of values, as in {size: [1, 2]}", key);
    for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
         pair < node->data.mapping.pairs.top; pair++) {
        const char *name = NULL;
        PH_TRY(read_key(r, &name, node, pair));
        json_t *values = json_array();
        json_object_set_new_nocheck(lists, name, json_incref(values));
        const ph_status status = read_texts(r, values, node_at(r, pair->value), key, false);
        json_decref(values);
        PH_TRY(status);
    }
    return PH_OK;
}

static void add_option(json_t *options, const char *name, const char *text)
{
    as_option_add(options, as_option_find(name), text);
}

/* What stands for a change may be empty, unlike any other value. */
static ph_status read_change_text(reader *r, const char **text, const yaml_node_t *node,
                                  const char *key)
{
    *text = "";
    const bool is_empty =
        node->type == YAML_SCALAR_NODE && (node->data.scalar.length == 0 || is_null(node));
    return is_empty ? PH_OK : read_text(r, text, node, key);
}

static ph_status read_change(reader *r, json_t *options, const char *name, const yaml_node_t *node)
{
    static const char *const keys[] = {"off", "on", "removed", "replaced-by"};
    const char *texts[] = {"", "", "", ""};
    if (node->type != YAML_MAPPING_NODE)
        return fail_at(r, node, "%s takes its two texts, as in {off: --slow, on: --fast}", name);
    for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
         pair < node->data.mapping.pairs.top; pair++) {
        const char *key = NULL;
        PH_TRY(read_key(r, &key, node, pair));
        size_t which = 0;
        while (which < PH_LENGTH(keys) && strcmp(key, keys[which]) != 0)
            which++;
        if (which == PH_LENGTH(keys))
            return fail_at(r, node_at(r, pair->key),
                           "a change has off, on, removed and replaced-by, but no \"%s\"", key);
        PH_TRY(read_change_text(r, &texts[which], node_at(r, pair->value), key));
    }
    if (strcmp(texts[0], texts[1]) == 0)
        return fail_at(r, node, "%s is the same off and on", name);
    add_option(options, "change", name);
    add_option(options, "change-off", texts[0]);
    add_option(options, "change-on", texts[1]);
    add_option(options, "change-removed", texts[2]);
    add_option(options, "change-replaced-by", texts[3]);
    return PH_OK;
}

static ph_status read_changes(reader *r, json_t *options, const yaml_node_t *node)
{
    if (node->type != YAML_MAPPING_NODE ||
        node->data.mapping.pairs.start == node->data.mapping.pairs.top)
        return fail_at(r, node, "changes takes names, as in {cache: {off: '', on: --cache}}");
    json_t *own = json_object();
    ph_status status = PH_OK;
    for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
         status == PH_OK && pair < node->data.mapping.pairs.top; pair++) {
        const char *name = NULL;
        status = read_key(r, &name, node, pair);
        if (status == PH_OK)
            status = read_change(r, own, name, node_at(r, pair->value));
    }
    json_object_update_new(options, own);
    return status;
}

static ph_status read_entry(reader *r, level *out, const char *key, const yaml_node_pair_t *pair,
                            bool is_top)
{
    const yaml_node_t *value = node_at(r, pair->value);
    const as_option *option = as_option_find(key);
    const size_t structure_keys = is_top ? STRUCTURE_KEY_COUNT : CASES;
    if (option && option->places & AS_IN_PLAN)
        return read_option(r, out->options, option, value);
    size_t which = 0;
    while (which < structure_keys && strcmp(key, STRUCTURE_KEYS[which]) != 0)
        which++;
    if (which == structure_keys)
        return fail_at(r, node_at(r, pair->key),
                       "there is no key \"%s\" here. The nearest is \"%s\".", key,
                       as_nearer_name(key, as_option_nearest(key, AS_IN_PLAN)->name, STRUCTURE_KEYS,
                                      structure_keys));
    if (which == CHANGES)
        return read_changes(r, out->options, value);
    if (which < CASES)
        return read_value_lists(r, out->lists[which], value, key);
    if (which == CASES) {
        out->cases = value;
        const bool is_list = value->type == YAML_SEQUENCE_NODE &&
                             value->data.sequence.items.top > value->data.sequence.items.start;
        return is_list ? PH_OK : fail_at(r, value, "cases takes a list, with - before each case");
    }
    const char *version = NULL;
    PH_TRY(read_text(r, &version, value, key));
    if (strcmp(version, "1") != 0)
        return fail_at(r, value, "this is plan version %s, and this assay reads up to %d", version,
                       AS_PLAN_VERSION);
    return PH_OK;
}

static ph_status read_level(reader *r, level *out, const yaml_node_t *node, bool is_top)
{
    if (node->type != YAML_MAPPING_NODE)
        return fail_at(r, node, "expected keys and values, such as \"baseline: ./old\"");
    for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
         pair < node->data.mapping.pairs.top; pair++) {
        const char *key = NULL;
        PH_TRY(read_key(r, &key, node, pair));
        PH_TRY(read_entry(r, out, key, pair, is_top));
    }
    return PH_OK;
}

static level copy_level(const level *from)
{
    return (level){
        json_copy(from->options), {json_copy(from->lists[0]), json_copy(from->lists[1])}, NULL};
}

static void free_level(level *l)
{
    json_decref(l->options);
    json_decref(l->lists[PARAMETERS]);
    json_decref(l->lists[SWEEP]);
}

static ph_status add_level(reader *r, as_record *record, level *l, const yaml_node_t *node,
                           const json_t *overrides)
{
    json_object_update(l->options, (json_t *)overrides);
    for (size_t arm = 0; arm < AS_ARM_COUNT && !as_declares_variants(l->options); arm++) {
        if (!json_object_get(l->options, AS_ARM_ROLES[arm]))
            return fail_at(r, node, "this case has no %s", AS_ARM_ROLES[arm]);
    }
    const ph_status status =
        as_add_cases(record, l->options, l->lists[PARAMETERS], l->lists[SWEEP], r->error);
    return status == PH_OK ? PH_OK : at_line(r, node);
}

static ph_status read_plan(reader *r, as_record *record, level *top, const json_t *overrides)
{
    const yaml_node_t *root = yaml_document_get_root_node(&r->document);
    if (!root)
        return ph_fail(r->error, PH_BAD_INPUT,
                       "%s is empty. `assay init` writes a plan to start from.", r->name);
    PH_TRY(read_level(r, top, root, true));
    if (!top->cases)
        return add_level(r, record, top, root, overrides);
    ph_status status = PH_OK;
    for (const int *item = top->cases->data.sequence.items.start;
         status == PH_OK && item < top->cases->data.sequence.items.top; item++) {
        level own = copy_level(top);
        status = read_level(r, &own, node_at(r, *item), false);
        if (status == PH_OK)
            status = add_level(r, record, &own, node_at(r, *item), overrides);
        free_level(&own);
    }
    return status;
}

static bool contains(as_plan_text text, const char *part)
{
    return memmem(text.bytes, text.size, part, strlen(part)) != NULL;
}

/* The parser names none of the slips that editing and pasting commonly leave. */
static const char *likely_cause(const yaml_parser_t *parser, as_plan_text text)
{
    if (parser->error == YAML_READER_ERROR)
        return ". Save the plan as UTF-8 text.";
    if (contains(text, "\n\t"))
        return ". Indent with spaces, not tabs.";
    if (contains(text, "```"))
        return ". Remove the ``` lines around the plan.";
    return contains(text, ":\u00a0") ? ". Replace the no-break space after a colon." : "";
}

/* A fault in the encoding has only an offset. */
static ph_status load_document(yaml_parser_t *parser, yaml_document_t *document, as_plan_text text,
                               ph_error *error)
{
    if (yaml_parser_load(parser, document))
        return PH_OK;
    size_t line = parser->problem_mark.line + 1;
    for (size_t i = 0; i < parser->problem_offset && i < text.size; i++)
        line += text.bytes[i] == '\n';
    return ph_fail(error, PH_BAD_INPUT, "%s, line %zu: %s%s", text.name, line,
                   parser->problem ? parser->problem : "not valid YAML",
                   likely_cause(parser, text));
}

static ph_status refuse_second_document(yaml_parser_t *parser, const reader *r, as_plan_text text)
{
    yaml_document_t next;
    PH_TRY(load_document(parser, &next, text, r->error));
    const yaml_node_t *root = yaml_document_get_root_node(&next);
    const ph_status status =
        root && root->type != YAML_SCALAR_NODE
            ? fail_at(r, root, "a plan is one YAML document. List several workloads under cases.")
            : PH_OK;
    yaml_document_delete(&next);
    return status;
}

ph_status as_read_yaml_plan(as_record *record, as_plan_text text, const json_t *defaults,
                            const json_t *overrides, ph_error *error)
{
    reader r = {.name = text.name, .error = error};
    yaml_parser_t parser;
    as_must(yaml_parser_initialize(&parser) ? &parser : NULL);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text.bytes, text.size);
    ph_status status = load_document(&parser, &r.document, text, error);
    if (status == PH_OK) {
        level top = {json_deep_copy(defaults), {json_object(), json_object()}, NULL};
        status = refuse_second_document(&parser, &r, text);
        if (status == PH_OK)
            status = read_plan(&r, record, &top, overrides);
        free_level(&top);
        yaml_document_delete(&r.document);
    }
    yaml_parser_delete(&parser);
    return status;
}
