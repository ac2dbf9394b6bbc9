#include "assay/plan/options.h"

#include "assay/support/alloc.h"
#include "assay/support/pattern.h"
#include "assay/support/units.h"
#include "base/integer.h"
#include "base/json.h"

#include <errno.h>
#include <stdlib.h>

enum { LONGEST_NAME = 64 };

const as_option *as_option_find(const char *name)
{
    for (const as_option *option = AS_OPTIONS; option->name; option++) {
        if (strcmp(option->name, name) == 0)
            return option;
    }
    return NULL;
}

size_t as_edit_distance(const char *from, const char *to)
{
    const size_t length = strnlen(to, LONGEST_NAME);
    size_t row[LONGEST_NAME + 1];
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (size_t i = 0; i < LONGEST_NAME && from[i]; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            const size_t changed = diagonal + (from[i] != to[j - 1]);
            diagonal = row[j];
            row[j] = ph_min(changed, ph_min(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

bool as_is_among(const char *name, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (strcmp(name, names[i]) == 0)
            return true;
    }
    return false;
}

const char *as_nearer_name(const char *name, const char *nearest, const char *const *others,
                           size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (as_edit_distance(name, others[i]) < as_edit_distance(name, nearest))
            nearest = others[i];
    }
    return nearest;
}

const as_option *as_option_nearest(const char *name, unsigned places)
{
    const as_option *nearest = AS_OPTIONS;
    for (const as_option *option = AS_OPTIONS; option->name; option++) {
        if (option->places & places &&
            (!(nearest->places & places) ||
             as_edit_distance(name, option->name) < as_edit_distance(name, nearest->name)))
            nearest = option;
    }
    return nearest;
}

void as_option_add(json_t *options, const as_option *option, const char *text)
{
    json_t *value = option->kind == AS_OPTION_FLAG ? json_true() : ph_json_text(text);
    if (!as_option_repeats(option)) {
        json_object_set_new(options, option->name, value);
        return;
    }
    if (!json_object_get(options, option->name))
        json_object_set_new(options, option->name, json_array());
    json_array_append_new(json_object_get(options, option->name), value);
}

static bool parse_choice(int *index, const char *choices, const char *text)
{
    for (*index = 0;; ++*index) {
        const size_t length = strcspn(choices, "|");
        if (length == strlen(text) && strncmp(choices, text, length) == 0)
            return true;
        if (!choices[length])
            return false;
        choices += length + 1;
    }
}

static bool parse_count(uint64_t *count, const char *text)
{
    errno = 0;
    *count = strtoull(text, NULL, 10);
    return *text && !text[strspn(text, "0123456789")] && errno == 0;
}

/* A bare "5" could be a percentage or an amount, so only zero may go without a unit. */
static bool parse_threshold(as_threshold *threshold, const char *text,
                            bool (*parse_amount)(double *, const char *))
{
    double bare = 0;
    *threshold = (as_threshold){.is_given = true};
    if (as_parse_percent(&threshold->fraction, text))
        return true;
    threshold->fraction = 0;
    return as_parse_number(&bare, text) ? bare == 0 : parse_amount(&threshold->amount, text);
}

/* "p99.9=50ms", or "50ms" for p99. */
static bool parse_target(as_latency_target *target, const char *text)
{
    char *end = NULL;
    target->fraction = text[0] == 'p' ? strtod(text + 1, &end) / 100 : 0.99;
    return target->fraction >= 0.5 && target->fraction < 1 && (!end || *end == '=') &&
           as_parse_seconds(&target->seconds, end ? end + 1 : text) && target->seconds > 0;
}

static bool parse_single(void *field, const as_option *option, const char *text)
{
    switch (option->kind) {
    case AS_OPTION_CHOICE:
        return parse_choice(field, option->value, text);
    case AS_OPTION_COUNT:
        return parse_count(field, text);
    case AS_OPTION_SECONDS:
        return as_parse_seconds(field, text) && *(double *)field > 0;
    case AS_OPTION_BYTES:
        return as_parse_bytes(field, text) && *(double *)field > 0;
    case AS_OPTION_PERCENT_OR_SECONDS:
        return parse_threshold(field, text, as_parse_seconds);
    case AS_OPTION_PERCENT_OR_BYTES:
        return parse_threshold(field, text, as_parse_bytes);
    case AS_OPTION_RATE:
        return as_parse_number(field, text) && *(double *)field > 0;
    case AS_OPTION_PERCENT:
        return as_parse_percent(field, text);
    case AS_OPTION_LATENCY_TARGET:
        return parse_target(field, text);
    case AS_OPTION_FREQUENCY:
        *(const char **)field = text;
        return as_parse_frequency(&(double){0}, &(const char *){NULL}, text);
    default:
        *(const char **)field = text;
        return true;
    }
}

static ph_status refuse(const as_option *option, const char *text, ph_error *error)
{
    return ph_fail(error, PH_BAD_ARGUMENT, "takes %s, not \"%s\"", option->value, text);
}

static ph_status check_item(const as_option *option, const char *text, ph_error *error)
{
    const char *equals = strchr(text, '=');
    double number = 0;
    if (option->kind == AS_OPTION_PATTERNS)
        return as_pattern_check(text, error);
    if (option->kind < AS_OPTION_EXTRACTS)
        return PH_OK;
    if (!equals || equals == text)
        return refuse(option, text, error);
    if (option->kind == AS_OPTION_NAMED_TEXTS)
        return PH_OK;
    if (option->kind == AS_OPTION_EXTRACTS)
        return as_pattern_check(equals + 1, error);
    const bool is_amount =
        as_parse_percent(&number, equals + 1) || as_parse_number(&number, equals + 1);
    return is_amount ? PH_OK : refuse(option, text, error);
}

static ph_status read_list(void *field, const as_option *option, const json_t *list,
                           ph_error *error)
{
    const size_t count = json_array_size(list);
    for (size_t i = 0; i < ph_max(count, 1); i++) {
        if (!as_list_text(list, i))
            return ph_fail(error, PH_BAD_ARGUMENT, "takes a list of %s", option->value);
        PH_TRY(check_item(option, as_list_text(list, i), error));
    }
    if (option->kind != AS_OPTION_PER_ARM) {
        *(const json_t **)field = list;
        return PH_OK;
    }
    if (count > AS_ARM_COUNT)
        return ph_fail(error, PH_BAD_ARGUMENT, "takes one value for both arms, or one for each");
    const char **per_arm = field;
    per_arm[AS_BASELINE] = as_list_text(list, 0);
    per_arm[AS_CANDIDATE] = as_list_text(list, count - 1);
    return PH_OK;
}

ph_status as_option_read(as_plan *plan, const as_option *option, const json_t *value,
                         ph_error *error)
{
    void *field = (char *)plan + option->offset;
    if (as_option_repeats(option))
        return read_list(field, option, value, error);
    if (option->kind == AS_OPTION_FLAG) {
        *(bool *)field = json_is_true(value);
        return json_is_boolean(value) ? PH_OK
                                      : ph_fail(error, PH_BAD_ARGUMENT, "takes true or false");
    }
    const char *text = json_string_value(value);
    if (!text)
        return ph_fail(error, PH_BAD_ARGUMENT, "takes one %s", option->value);
    return parse_single(field, option, text) ? PH_OK : refuse(option, text, error);
}

ph_status as_refuse_options(const json_t *options, const char *const *names, size_t count,
                            const char *subject, ph_error *error)
{
    for (size_t i = 0; i < count; i++) {
        const json_t *value = json_object_get(options, names[i]);
        if (value && !json_is_false(value))
            return ph_fail(error, PH_BAD_ARGUMENT, "%s takes no --%s", subject, names[i]);
    }
    return PH_OK;
}
