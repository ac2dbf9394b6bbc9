#include "assay/cli/arguments.h"

#include "assay/cases/cases.h"
#include "assay/support/alloc.h"
#include "base/arguments.h"
#include "base/integer.h"
#include "base/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const AS_EXPORT_FLAGS[AS_EXPORT_COUNT] = {"export-json", "export-csv",
                                                      "export-markdown", "export-html"};

/* An option's number is one of these, or an as_export, or FIRST_IN_PLAN plus its place in
 * AS_OPTIONS. */
enum { LIST = AS_EXPORT_COUNT, SCAN, SCAN_STEP, SWEEP, RESUME, VERBOSE, HELP, FIRST_IN_PLAN };

/* The options for running that are no part of a plan. */
static const ph_option_syntax RUNNING_OPTIONS[] = {
    {"parameter-list", 'L', 2, LIST},
    {"parameter-scan", 'P', 3, SCAN},
    {"parameter-step-size", 'D', 1, SCAN_STEP},
    {"sweep", 0, 2, SWEEP},
    {"resume", 0, 0, RESUME},
};

/* hyperfine's options that have no equivalent of the same meaning. */
static const struct {
    const char *name;
    const char *short_name;
    const char *advice;
} HYPERFINE_FLAGS[] = {
    {"--min-runs", "-m", "assay runs until it can decide. --runs fixes the count."},
    {"--max-runs", "-M", "--max-time bounds the experiment, and --runs fixes the count."},
    {"--shell", "-S", "-N uses no shell. For another shell, put it in the command."},
    {"--ignore-failure", "-i",
     "A failure is evidence. To hide one, end the command with `|| true`."},
    {"--conclude", "-C", "--check runs after each sample, and --prepare before."},
    {"--reference", "", "The first command is the baseline."},
};

typedef struct {
    as_arguments *out;
    unsigned places;
    const char *scan[3]; /* -P's name and bounds, which wait for -D. */
    const char *scan_step;
    ph_error *error;
} parser;

static ph_status check_parameter_name(const parser *p, const char *name)
{
    if (json_object_get(p->out->parameters, name) || json_object_get(p->out->sweep, name))
        return ph_fail(p->error, PH_BAD_ARGUMENT, "the parameter %s is given twice", name);
    return as_check_utf8(name, p->error);
}

/* NAME, then values between commas. A backslash keeps a comma. */
static ph_status take_list(const parser *p, json_t *lists, const char *const *values)
{
    PH_TRY(as_check_utf8(values[1], p->error));
    PH_TRY(check_parameter_name(p, values[0]));
    json_t *list = json_array();
    char *item = as_copy(values[1]);
    size_t length = 0;
    for (const char *next = values[1];; next++) {
        if (*next && *next != ',') {
            next += next[0] == '\\' && next[1] == ',';
            item[length++] = *next;
            continue;
        }
        item[length] = '\0';
        json_array_append_new(list, ph_json_text(item));
        length = 0;
        if (!*next)
            break;
    }
    free(item);
    json_object_set_new(lists, values[0], list);
    return PH_OK;
}

static ph_status add_scan(const parser *p)
{
    PH_TRY(check_parameter_name(p, p->scan[0]));
    const char *const texts[] = {p->scan[1], p->scan[2], p->scan_step ? p->scan_step : "1"};
    double numbers[3];
    bool are_numbers = true;
    for (size_t i = 0; i < 3; i++) {
        char *end = NULL;
        numbers[i] = strtod(texts[i], &end);
        are_numbers = are_numbers && end != texts[i] && !*end;
    }
    const double steps = floor((numbers[1] - numbers[0]) / numbers[2] + 1e-9);
    if (!are_numbers || !(numbers[2] > 0 && steps >= 0 && steps < AS_MOST_CASES))
        return ph_fail(p->error, PH_BAD_ARGUMENT,
                       "-P takes NAME MIN MAX, and must give from 1 to %d values", AS_MOST_CASES);
    json_t *list = json_array();
    for (int i = 0; i <= (int)steps; i++)
        json_array_append_new(list, json_sprintf("%.14g", numbers[0] + i * numbers[2]));
    json_object_set_new(p->out->parameters, p->scan[0], list);
    return PH_OK;
}

static const char *nearest_flag(const char *name, unsigned places)
{
    const char *nearest = as_option_nearest(name, places)->name;
    nearest = as_nearer_name(name, nearest, AS_EXPORT_FLAGS, AS_EXPORT_COUNT);
    for (size_t i = 0; places & AS_WHEN_RUNNING && i < PH_LENGTH(RUNNING_OPTIONS); i++)
        nearest = as_nearer_name(name, nearest, &RUNNING_OPTIONS[i].name, 1);
    return places && as_edit_distance(name, nearest) <= strlen(name) / 2 ? nearest : NULL;
}

static const char *hyperfine_advice(const char *name)
{
    for (size_t i = 0; i < PH_LENGTH(HYPERFINE_FLAGS); i++) {
        if (strcmp(name, HYPERFINE_FLAGS[i].name) == 0 ||
            strcmp(name, HYPERFINE_FLAGS[i].short_name) == 0)
            return HYPERFINE_FLAGS[i].advice;
    }
    return NULL;
}

static ph_status refuse_option(const parser *p, const char *name)
{
    if (strcmp(name, "--git") == 0 || strcmp(name, "--build") == 0)
        return ph_fail(p->error, PH_BAD_ARGUMENT, "--git and --build are for `assay compare`");
    const char *advice = p->places & AS_WHEN_RUNNING ? hyperfine_advice(name) : NULL;
    const char *nearest = nearest_flag(name + strspn(name, "-"), p->places);
    if (nearest && !advice)
        return ph_fail(p->error, PH_BAD_ARGUMENT,
                       "there is no option %s here. The nearest is --%s.", name, nearest);
    return ph_fail(p->error, PH_BAD_ARGUMENT, "there is no option %s here. %s", name,
                   advice ? advice : "--help lists them.");
}

static ph_status take_option(parser *p, size_t id, const char *const *values)
{
    if (id == LIST || id == SWEEP)
        return take_list(p, id == LIST ? p->out->parameters : p->out->sweep, values);
    if (id == SCAN && p->scan[0])
        return ph_fail(p->error, PH_BAD_ARGUMENT, "-P may be given once. Use -L for the others.");
    if (id >= FIRST_IN_PLAN) {
        const char *value = values[0] ? values[0] : "";
        PH_TRY(as_check_utf8(value, p->error));
        as_option_add(p->out->options, &AS_OPTIONS[id - FIRST_IN_PLAN], value);
    } else if (id < AS_EXPORT_COUNT) {
        p->out->exports[id] = values[0];
    } else if (id == SCAN) {
        memcpy(p->scan, values, sizeof p->scan);
    } else if (id == SCAN_STEP) {
        p->scan_step = values[0];
    }
    p->out->resume |= id == RESUME;
    p->out->verbose |= id == VERBOSE;
    p->out->help |= id == HELP;
    return PH_OK;
}

static void declare_options(ph_argument_parser *syntax, unsigned places)
{
    ph_arguments_add(syntax, (ph_option_syntax){"help", 'h', 0, HELP});
    if (places)
        ph_arguments_add(syntax, (ph_option_syntax){"verbose", 'v', 0, VERBOSE});
    for (size_t i = 0; places && i < AS_EXPORT_COUNT; i++)
        ph_arguments_add(syntax, (ph_option_syntax){AS_EXPORT_FLAGS[i], 0, 1, i});
    for (size_t i = 0; places & AS_WHEN_RUNNING && i < PH_LENGTH(RUNNING_OPTIONS); i++)
        ph_arguments_add(syntax, RUNNING_OPTIONS[i]);
    for (size_t i = 0; AS_OPTIONS[i].name; i++) {
        const as_option *option = &AS_OPTIONS[i];
        if (option->places & places)
            ph_arguments_add(syntax,
                             (ph_option_syntax){option->name, option->letter,
                                                option->kind != AS_OPTION_FLAG, FIRST_IN_PLAN + i});
    }
}

static ph_status read_words(parser *p, char **words)
{
    ph_argument_parser syntax;
    ph_arguments_start(&syntax, words, PH_LITERAL_VALUES);
    declare_options(&syntax, p->places);
    p->out->operands = as_allocate((size_t)syntax.word_count, sizeof(char *));
    ph_argument next;
    do {
        PH_TRY(ph_arguments_next(&next, &syntax, p->error));
        if (next.kind == PH_ARGUMENT_UNKNOWN_OPTION)
            return refuse_option(p, next.name);
        if (next.kind == PH_ARGUMENT_OPTION) {
            PH_TRY(take_option(p, next.id, next.values));
        } else if (next.kind == PH_ARGUMENT_OPERAND) {
            p->out->operands[p->out->operand_count++] = next.word;
        } else if (next.kind == PH_ARGUMENT_SEPARATOR) {
            p->out->has_separator = true;
            p->out->before_separator = p->out->operand_count;
            /* In `assay import`, "--" only separates the two arms' files. */
            syntax.is_past_separator = p->places != AS_WHEN_IMPORTING;
        }
    } while (next.kind != PH_ARGUMENT_END);
    if (p->scan_step && !p->scan[0])
        return ph_fail(p->error, PH_BAD_ARGUMENT, "-D is the step of -P, which is missing");
    return p->scan[0] ? add_scan(p) : PH_OK;
}

ph_status as_parse_arguments(as_arguments *arguments, char **words, unsigned places,
                             ph_error *error)
{
    *arguments = (as_arguments){
        .options = json_object(), .parameters = json_object(), .sweep = json_object()};
    parser p = {.out = arguments, .places = places, .error = error};
    const ph_status status = read_words(&p, words);
    if (status != PH_OK)
        as_arguments_free(arguments);
    return status;
}

void as_arguments_free(as_arguments *arguments)
{
    free(arguments->operands);
    json_decref(arguments->options);
    json_decref(arguments->parameters);
    json_decref(arguments->sweep);
    *arguments = (as_arguments){0};
}
