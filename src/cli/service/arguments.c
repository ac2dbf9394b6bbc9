#include "cli/service/arguments.h"

#include "base/integer.h"
#include "base/quantity.h"

static const ph_service_command COMMANDS[] = {
    {"serve", PH_SERVE, "--keys DIR",
     "Proves jobs that arrive over HTTP. A circuit's name is its key's file stem.\n"
     "SIGTERM or SIGINT lets accepted jobs finish, and a second one stops at once.",
     "--listen 127.0.0.1:8716 --keys keys --state state --memory-limit 8G"},
    {"worker", PH_WORKER, "--nats URL --keys DIR",
     "Proves the partitions that `proofhouse serve --nats` publishes.",
     "--nats nats://127.0.0.1:4222 --keys keys"},
    {"submit", PH_SUBMIT, "CIRCUIT INPUT PROOF [PUBLIC]",
     "Has a service prove a .wtns, circom's input JSON or an output of seal commit phase 1.\n"
     "It writes what `prove` or `filecoin prove` would. A file named - is standard input or "
     "output.\nExit status: 0 done, 1 unsatisfied witness, 2 could not run.",
     "login login.wtns proof.json public.json"},
};

enum { MOST_OPTIONS = 64, LEAST_OPERANDS = 3 };

typedef struct {
    ph_service_arguments *arguments;
    const char *values[MOST_OPTIONS]; /* By place in the table. */
    size_t operand_count;
} command_line;

static ph_status set_count(unsigned *out, const ph_option *option, const char *text,
                           ph_error *error)
{
    uint64_t count = 0;
    if (!ph_parse_count(&count, text) || (double)count < option->least ||
        (double)count > option->most)
        return ph_fail(error, PH_BAD_ARGUMENT, "%s takes a number from %.0f to %.0f, not \"%s\"",
                       option->name, option->least, option->most, text);
    *out = (unsigned)count;
    return PH_OK;
}

static ph_status set_bytes(uint64_t *out, const ph_option *option, const char *text,
                           ph_error *error)
{
    if (!ph_parse_bytes(out, text) || (double)*out < option->least)
        return ph_fail(error, PH_BAD_ARGUMENT, "%s takes a size such as 512M or 8G, not \"%s\"",
                       option->name, text);
    return PH_OK;
}

static ph_status set_seconds(double *out, const ph_option *option, const char *text,
                             ph_error *error)
{
    if (!ph_parse_seconds(out, text))
        return ph_fail(error, PH_BAD_ARGUMENT,
                       "%s takes a time such as 2.5, 50ms, 30s, 5m, 1h or 7d, not \"%s\"",
                       option->name, text);
    if (*out < option->least || *out > option->most)
        return ph_fail(error, PH_BAD_ARGUMENT, "%s takes a time from %gs to %gd, not \"%s\"",
                       option->name, option->least, option->most / 86400, text);
    return PH_OK;
}

static ph_status set_option(ph_service_settings *settings, const ph_option *option,
                            const char *text, ph_error *error)
{
    void *field = (char *)settings + option->offset;
    switch (option->type) {
    case PH_COUNT_OPTION:
        return set_count(field, option, text, error);
    case PH_BYTES_OPTION:
        return set_bytes(field, option, text, error);
    case PH_SECONDS_OPTION:
        return set_seconds(field, option, text, error);
    default:
        *(const char **)field = text;
        return PH_OK;
    }
}

/* The value stands after "=", or else is the next word. A message never quotes it, since a
 * mistyped option may carry a password. */
static ph_status read_option(command_line *line, char ***words, ph_error *error)
{
    const char *word = **words;
    const size_t length = strcspn(word, "=");
    for (size_t i = 0; i < MOST_OPTIONS && ph_service_options[i].name; i++) {
        const char *name = ph_service_options[i].name;
        if (length != strlen(name) || strncmp(word, name, length) != 0)
            continue;
        const char *value = word[length] ? word + length + 1 : *++*words;
        if (!value || !*value || (!word[length] && strncmp(value, "--", 2) == 0))
            return ph_fail(error, PH_BAD_ARGUMENT, "%s needs a value", name);
        line->values[i] = value;
        return PH_OK;
    }
    const ph_service_command *command = line->arguments->command;
    return ph_fail(error, PH_BAD_ARGUMENT, "there is no option %.*s. Try `proofhouse help%s%s`.",
                   (int)length, word, command ? " " : "", command ? command->name : "");
}

static ph_status read_word(command_line *line, const char *word, ph_error *error)
{
    ph_service_arguments *arguments = line->arguments;
    if (arguments->command) {
        if (line->operand_count < PH_MOST_OPERANDS)
            arguments->settings.client.operands[line->operand_count] = word;
        line->operand_count++;
        return PH_OK;
    }
    for (size_t i = 0; i < PH_LENGTH(COMMANDS); i++) {
        if (strcmp(word, COMMANDS[i].name) == 0)
            arguments->command = &COMMANDS[i];
    }
    if (strcmp(word, "help") == 0)
        arguments->help = true;
    else if (!arguments->command)
        return ph_fail(error, PH_BAD_ARGUMENT,
                       "there is no command \"%s\". Try `proofhouse --help`.", word);
    return PH_OK;
}

static bool is_farm_option(const ph_option *option)
{
    const size_t first = offsetof(ph_service_settings, nats);
    return option->offset >= first && option->offset < first + sizeof(ph_farm_settings);
}

static ph_status apply_options(const command_line *line, ph_error *error)
{
    const ph_service_command *command = line->arguments->command;
    ph_service_settings *settings = &line->arguments->settings;
    const char *farm_option = NULL;
    for (size_t i = 0; i < MOST_OPTIONS && ph_service_options[i].name; i++) {
        const ph_option *option = &ph_service_options[i];
        const char *given = line->values[i];
        const bool is_taken = option->roles & command->role;
        if (given && !is_taken)
            return ph_fail(error, PH_BAD_ARGUMENT, "%s has no option %s", command->name,
                           option->name);
        if (is_taken && (given || option->fallback))
            PH_TRY(set_option(settings, option, given ? given : option->fallback, error));
        if (given && is_farm_option(option))
            farm_option = option->name;
    }
    if (farm_option && !settings->nats.url)
        return ph_fail(error, PH_BAD_ARGUMENT, "%s needs --nats", farm_option);
    return PH_OK;
}

static ph_status check_use(const command_line *line, ph_error *error)
{
    const ph_service_command *command = line->arguments->command;
    const ph_service_settings *settings = &line->arguments->settings;
    const size_t count = line->operand_count;
    const bool is_client = command->role == PH_SUBMIT;
    const char *fault = NULL;
    if (is_client ? count < LEAST_OPERANDS || count > PH_MOST_OPERANDS : count > 0)
        fault = "wrong number of arguments";
    else if (!is_client && !settings->keys)
        fault = "--keys is missing";
    else if (command->role == PH_WORKER && !settings->nats.url)
        fault = "--nats is missing";
    if (fault)
        return ph_fail(error, PH_BAD_ARGUMENT, "%s. Usage: proofhouse %s %s", fault, command->name,
                       command->usage);
    if (!settings->front.certificate != !settings->front.private_key)
        return ph_fail(error, PH_BAD_ARGUMENT, "--tls-cert and --tls-key go together");
    return PH_OK;
}

ph_status ph_parse_service_arguments(ph_service_arguments *arguments, char **argv, ph_error *error)
{
    *arguments = (ph_service_arguments){0};
    command_line line = {.arguments = arguments};
    bool takes_options = true;
    for (char **word = *argv ? argv + 1 : argv; *word; word++) {
        if (!takes_options || (*word)[0] != '-' || (*word)[1] == '\0')
            PH_TRY(read_word(&line, *word, error));
        else if (strcmp(*word, "--") == 0)
            takes_options = false;
        else if (strcmp(*word, "--help") == 0 || strcmp(*word, "-h") == 0)
            arguments->help = true;
        else if (strcmp(*word, "--version") == 0)
            arguments->version = true;
        else
            PH_TRY(read_option(&line, &word, error));
    }
    if (arguments->version)
        return PH_OK;
    if (!arguments->command)
        return ph_fail(error, PH_BAD_ARGUMENT,
                       "this program runs serve, worker and submit. Try `proofhouse --help`.");
    if (arguments->help)
        return PH_OK;
    PH_TRY(apply_options(&line, error));
    return check_use(&line, error);
}

void ph_print_service_help(FILE *out, const ph_service_command *command)
{
    fprintf(out, "Usage: proofhouse %s %s [OPTION...]\n\n%s\n\nExample:\n  proofhouse %s %s\n",
            command->name, command->usage, command->details, command->name, command->example);
    fputs("\nOptions:\n", out);
    for (const ph_option *option = ph_service_options; option->name; option++) {
        if (!(option->roles & command->role))
            continue;
        fprintf(out, "  %s %-*s%s", option->name, 25 - (int)strlen(option->name), option->value,
                option->help);
        if (option->fallback)
            fprintf(out, " (default: %s)", option->fallback);
        fputc('\n', out);
    }
    fputs("  -h, --help                show help\n\n"
          "A TIME is in seconds, or ends in ms, s, m, h or d.\n",
          out);
    if (command->role != PH_SUBMIT)
        fputs("A SIZE is in bytes, or ends in K, M, G or T, which are powers of 1,024.\n", out);
}
