#include "assay/cli/arguments.h"

#include "assay/plan/cases.h"
#include "assay/support/alloc.h"
#include "base/integer.h"
#include "base/json.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *const AS_EXPORT_FLAGS[AS_EXPORT_COUNT] = {"export-json", "export-csv",
                                                      "export-markdown", "export-html"};

/* The options for running that are no part of a plan. */
static const char *const RUNNING_FLAGS[] = {"parameter-list", "parameter-scan",
                                            "parameter-step-size", "sweep", "resume"};

/* hyperfine's options that have no equivalent of the same meaning. */
static const struct {
    const char *name;
    char letter;
    const char *advice;
} HYPERFINE_FLAGS[] = {
    {"min-runs", 'm', "assay runs until it can decide. --runs fixes the count."},
    {"max-runs", 'M', "--max-time bounds the experiment, and --runs fixes the count."},
    {"shell", 'S', "-N uses no shell. For another shell, put it in the command."},
    {"ignore-failure", 'i', "A failure is evidence. To hide one, end the command with `|| true`."},
    {"conclude", 'C', "--check runs after each sample, and --prepare before."},
    {"reference", 0, "The first command is the baseline."},
};

typedef struct {
    as_arguments *out;
    char **next;
    const char *word;     /* The option being read. */
    char letter_word[64]; /* Holds it, if it is one letter of a word. */
    const char *attached; /* Its value, if that is in the same word. */
    const char *scan[3];  /* -P's name and bounds, which wait for -D. */
    const char *scan_step;
    ph_error *error;
} parser;

static bool is_named(const parser *p, const char *name, char letter)
{
    if (p->word[1] != '-')
        return letter && p->word[1] == letter;
    const size_t length = strcspn(p->word + 2, "=");
    return length == strlen(name) && strncmp(p->word + 2, name, length) == 0;
}

static ph_status take_values(parser *p, const char **values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        values[i] = i == 0 && p->attached ? p->attached : *p->next;
        if (!values[i])
            return ph_fail(p->error, PH_BAD_ARGUMENT, "%s needs %zu value%s", p->word, count,
                           count > 1 ? "s" : "");
        p->next += i > 0 || !p->attached;
    }
    return PH_OK;
}

static ph_status check_parameter_name(const parser *p, const char *name)
{
    if (json_object_get(p->out->parameters, name) || json_object_get(p->out->sweep, name))
        return ph_fail(p->error, PH_BAD_ARGUMENT, "the parameter %s is given twice", name);
    return as_check_utf8(name, p->error);
}

/* NAME, then values between commas. A backslash keeps a comma. */
static ph_status take_list(parser *p, json_t *lists)
{
    const char *values[2];
    PH_TRY(take_values(p, values, 2));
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
    if (places & AS_WHEN_RUNNING)
        nearest = as_nearer_name(name, nearest, RUNNING_FLAGS, PH_LENGTH(RUNNING_FLAGS));
    return places && as_edit_distance(name, nearest) <= strlen(name) / 2 ? nearest : NULL;
}

static const char *hyperfine_advice(const parser *p)
{
    for (size_t i = 0; i < PH_LENGTH(HYPERFINE_FLAGS); i++) {
        if (is_named(p, HYPERFINE_FLAGS[i].name, HYPERFINE_FLAGS[i].letter))
            return HYPERFINE_FLAGS[i].advice;
    }
    return NULL;
}

static ph_status refuse_option(const parser *p, unsigned places)
{
    char *name = as_format("%.*s", (int)strcspn(p->word, "="), p->word);
    const char *advice = places & AS_WHEN_RUNNING ? hyperfine_advice(p) : NULL;
    const char *nearest = nearest_flag(name + strspn(name, "-"), places);
    if (nearest && !advice)
        ph_error_set(p->error, "there is no option %s here. The nearest is --%s.", name, nearest);
    else
        ph_error_set(p->error, "there is no option %s here. %s", name,
                     advice ? advice : "--help lists them.");
    free(name);
    return PH_BAD_ARGUMENT;
}

static ph_status take_plan_option(parser *p, unsigned places)
{
    const as_option *option = AS_OPTIONS;
    while (option->name && !(option->places & places && is_named(p, option->name, option->letter)))
        option++;
    if (!option->name && (is_named(p, "git", 0) || is_named(p, "build", 0)))
        return ph_fail(p->error, PH_BAD_ARGUMENT, "--git and --build are for `assay compare`");
    if (!option->name)
        return refuse_option(p, places);
    const char *value = "";
    if (option->kind != AS_OPTION_FLAG)
        PH_TRY(take_values(p, &value, 1));
    else if (p->attached)
        return ph_fail(p->error, PH_BAD_ARGUMENT, "--%s takes no value", option->name);
    PH_TRY(as_check_utf8(value, p->error));
    as_option_add(p->out->options, option, value);
    return PH_OK;
}

static ph_status take_option(parser *p, unsigned places)
{
    const bool runs = places & AS_WHEN_RUNNING;
    for (size_t i = 0; i < AS_EXPORT_COUNT; i++) {
        if (places && is_named(p, AS_EXPORT_FLAGS[i], 0))
            return take_values(p, &p->out->exports[i], 1);
    }
    if (runs && is_named(p, "parameter-list", 'L'))
        return take_list(p, p->out->parameters);
    if (runs && is_named(p, "sweep", 0))
        return take_list(p, p->out->sweep);
    if (runs && is_named(p, "parameter-step-size", 'D'))
        return take_values(p, &p->scan_step, 1);
    if (runs && is_named(p, "parameter-scan", 'P'))
        return p->scan[0] ? ph_fail(p->error, PH_BAD_ARGUMENT,
                                    "-P may be given once. Use -L for the others.")
                          : take_values(p, p->scan, 3);
    if (runs && is_named(p, "resume", 0) && p->attached)
        return ph_fail(p->error, PH_BAD_ARGUMENT, "--resume takes no value");
    if (runs && is_named(p, "resume", 0))
        p->out->resume = true;
    else if (is_named(p, "help", 'h'))
        p->out->help = true;
    else
        return take_plan_option(p, places);
    return PH_OK;
}

static bool is_switch(char letter)
{
    const as_option *option = AS_OPTIONS;
    while (option->name && option->letter != letter)
        option++;
    return letter == 'h' || (option->name && option->kind == AS_OPTION_FLAG);
}

/* As in getopt, letters that take no value may be followed by others: -Nw3. */
static ph_status take_letters(parser *p, const char *letters, unsigned places)
{
    for (;; letters++) {
        const bool goes_on = letters[1] && letters[1] != '-' && is_switch(*letters);
        /* A byte of a longer character is no text on its own. */
        const int length = *letters & 0x80 ? (int)sizeof p->letter_word - 2 : 1;
        snprintf(p->letter_word, sizeof p->letter_word, "-%.*s", length, letters);
        p->word = p->letter_word;
        p->attached = letters[1] && !goes_on ? letters + 1 : NULL;
        PH_TRY(take_option(p, places));
        if (!goes_on)
            return PH_OK;
    }
}

ph_status as_parse_arguments(as_arguments *arguments, char **words, unsigned places,
                             ph_error *error)
{
    size_t count = 0;
    while (words[count])
        count++;
    *arguments = (as_arguments){.operands = as_allocate(count + 1, sizeof(char *)),
                                .options = json_object(),
                                .parameters = json_object(),
                                .sweep = json_object()};
    parser p = {.out = arguments, .next = words, .error = error};
    while ((p.word = *p.next++)) {
        /* `assay import` has options after its separator, and the other commands have commands. */
        const bool is_literal = arguments->has_separator && places != AS_WHEN_IMPORTING;
        if (is_literal || p.word[0] != '-' || !p.word[1]) {
            arguments->operands[arguments->operand_count++] = p.word;
        } else if (strcmp(p.word, "--") == 0) {
            arguments->has_separator = true;
            arguments->before_separator = arguments->operand_count;
        } else if (p.word[1] != '-') {
            PH_TRY(take_letters(&p, p.word + 1, places));
        } else {
            const char *equals = strchr(p.word, '=');
            p.attached = equals ? equals + 1 : NULL;
            PH_TRY(take_option(&p, places));
        }
    }
    if (p.scan_step && !p.scan[0])
        return ph_fail(error, PH_BAD_ARGUMENT, "-D is the step of -P, which is missing");
    return p.scan[0] ? add_scan(&p) : PH_OK;
}

void as_arguments_free(as_arguments *arguments)
{
    free(arguments->operands);
    json_decref(arguments->options);
    json_decref(arguments->parameters);
    json_decref(arguments->sweep);
}
