#include "cli/service/arguments.h"

#include "base/arguments.h"
#include "base/completion.h"
#include "base/integer.h"
#include "base/quantity.h"

static const ph_service_command COMMANDS[] = {
    {"serve", PH_SERVE, "--keys DIR",
     "Proves jobs that arrive over HTTP, or from Curio over gRPC.\n"
     "A circuit's name is its key's file stem.\n"
     "SIGTERM or SIGINT lets accepted jobs finish, and a second one stops at once.\n"
     "SIGHUP reloads the token files, and the TLS certificate and key.",
     "--listen 127.0.0.1:8716 --keys keys --state state --memory-limit 8G"},
    {"worker", PH_WORKER, "--nats URL --keys DIR",
     "Proves the partitions that `proofhouse serve --nats` publishes.",
     "--nats nats://127.0.0.1:4222 --keys keys"},
    {"submit", PH_SUBMIT, "CIRCUIT INPUT PROOF [PUBLIC]",
     "Has a service prove a .wtns, circom's input JSON or a Filecoin input.\n"
     "The CIRCUIT `filecoin` stands for the key that the input needs.\n"
     "It writes what `prove` or `filecoin prove` would. A file named - is standard input or "
     "output.\nExit status: 0 done, 1 unsatisfied witness, 2 could not run.",
     "login login.wtns proof.json public.json"},
};

enum { LEAST_OPERANDS = 3 };

/* Every other option is numbered by its place in ph_service_options. */
enum { HELP = PH_MOST_OPTIONS, VERSION };

typedef struct {
    ph_service_arguments *arguments;
    const char *values[PH_MOST_OPTIONS]; /* By place in the table. A flag's is empty. */
    size_t operand_count;
} command_line;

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
    case PH_FLAG_OPTION:
        *(bool *)field = true;
        return PH_OK;
    case PH_COUNT_OPTION:
        return ph_option_count(field, option->name, text, (unsigned)option->least,
                               (unsigned)option->most, error);
    case PH_BYTES_OPTION:
        if (option->least == 0 && ph_parse_bytes(field, text))
            return PH_OK;
        return ph_option_bytes(field, option->name, text, error);
    case PH_SECONDS_OPTION:
        return set_seconds(field, option, text, error);
    default:
        *(const char **)field = text;
        return PH_OK;
    }
}

/* The message stops before any "=", since a mistyped option may carry a password. */
static ph_status refuse_option(const ph_service_command *command, const char *word, ph_error *error)
{
    return ph_fail(error, PH_BAD_ARGUMENT, "there is no option %.*s. Try `proofhouse help%s%s`.",
                   (int)strcspn(word, "="), word, command ? " " : "", command ? command->name : "");
}

static const ph_service_command *find_command(const char *name)
{
    for (size_t i = 0; i < PH_LENGTH(COMMANDS); i++) {
        if (strcmp(name, COMMANDS[i].name) == 0)
            return &COMMANDS[i];
    }
    return NULL;
}

static ph_status read_operand(command_line *line, const char *word, ph_error *error)
{
    ph_service_arguments *arguments = line->arguments;
    if (arguments->command) {
        if (line->operand_count < PH_MOST_OPERANDS)
            arguments->settings.operands[line->operand_count] = word;
        line->operand_count++;
        return PH_OK;
    }
    arguments->command = find_command(word);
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
    for (size_t i = 0; ph_service_options[i].name; i++) {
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
    else if (!is_client && !settings->host.keys && !settings->cuzk_config)
        fault = "--keys is missing";
    else if (command->role == PH_WORKER && !settings->nats.url)
        fault = "--nats is missing";
    if (fault)
        return ph_fail(error, PH_BAD_ARGUMENT, "%s. Usage: proofhouse %s %s", fault, command->name,
                       command->usage);
    if (settings->grpc.allow && !settings->grpc.address && !settings->cuzk_config)
        return ph_fail(error, PH_BAD_ARGUMENT, "--grpc-allow needs --grpc");
    if (!settings->secrets.certificate != !settings->secrets.private_key)
        return ph_fail(error, PH_BAD_ARGUMENT, "--tls-cert and --tls-key go together");
    const char *format = settings->log_format;
    if (format && strcmp(format, "text") != 0 && strcmp(format, "json") != 0)
        return ph_fail(error, PH_BAD_ARGUMENT, "--log-format takes text or json, not \"%s\"",
                       format);
    return PH_OK;
}

static ph_status read_words(command_line *line, char **argv, ph_error *error)
{
    ph_argument_parser parser;
    ph_arguments_start(&parser, argv, PH_CHECKED_VALUES);
    for (size_t i = 0; ph_service_options[i].name; i++) {
        const ph_option *option = &ph_service_options[i];
        const unsigned value_count = option->type == PH_FLAG_OPTION ? 0 : 1;
        ph_arguments_add(&parser, (ph_option_syntax){option->name, 0, value_count, i});
    }
    ph_arguments_add(&parser, (ph_option_syntax){"help", 'h', 0, HELP});
    ph_arguments_add(&parser, (ph_option_syntax){"version", 0, 0, VERSION});
    ph_argument next;
    do {
        PH_TRY(ph_arguments_next(&next, &parser, error));
        if (next.kind == PH_ARGUMENT_UNKNOWN_OPTION)
            return refuse_option(line->arguments->command, next.word, error);
        if (next.kind == PH_ARGUMENT_OPERAND)
            PH_TRY(read_operand(line, next.word, error));
        else if (next.id == HELP)
            line->arguments->help = true;
        else if (next.id == VERSION)
            line->arguments->version = true;
        else if (next.kind == PH_ARGUMENT_OPTION)
            line->values[next.id] = next.values[0] ? next.values[0] : "";
    } while (next.kind != PH_ARGUMENT_END);
    return PH_OK;
}

ph_status ph_parse_service_arguments(ph_service_arguments *arguments, char **argv, ph_error *error)
{
    *arguments = (ph_service_arguments){0};
    command_line line = {.arguments = arguments};
    PH_TRY(read_words(&line, argv, error));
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

/* No option's value starts with "--", so no other word can be mistaken for this option. */
bool ph_asks_for_json_log(char **argv)
{
    static const char JOINED[] = "--log-format=";
    const char *format = NULL;
    for (char **word = argv; *word && strcmp(*word, "--") != 0; word++) {
        if (strcmp(*word, "--log-format") == 0)
            format = word[1];
        else if (strncmp(*word, JOINED, strlen(JOINED)) == 0)
            format = *word + strlen(JOINED);
    }
    return format && strcmp(format, "json") == 0;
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

void ph_print_service_completions(const char *name)
{
    const ph_service_command *command = name ? find_command(name) : NULL;
    for (const ph_option *option = ph_service_options; command && option->name; option++) {
        if (option->roles & command->role)
            ph_offer_option(option->name, option->help);
    }
    ph_offer_option("help", "show help");
    ph_offer_files();
}
