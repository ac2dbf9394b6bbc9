#include "cli/arguments.h"

#include "base/arguments.h"
#include "base/integer.h"
#include "base/pool.h"
#include "cli/service_exec.h"

#include <string.h>

/* The options that every command takes. Their numbers follow those of cli_option. */
enum { THREADS = CLI_OPTION_COUNT, BACKEND, TRACE, TIMINGS, HELP, VERSION };

static const ph_option_syntax COMMON_OPTIONS[] = {
    {"threads", 0, 1, THREADS}, {"backend", 0, 1, BACKEND}, {"trace", 0, 1, TRACE},
    {"timings", 0, 0, TIMINGS}, {"help", 'h', 0, HELP},     {"version", 0, 0, VERSION},
};

static ph_status set_option(cli_arguments *arguments, const ph_argument *option, ph_error *error)
{
    const char *value = option->values[0];
    if (option->id == THREADS)
        return ph_option_count(&arguments->threads, option->name, value, 1, PH_MOST_THREADS, error);
    if (option->id < CLI_OPTION_COUNT)
        arguments->options[option->id] = value ? value : option->word;
    else if (option->id == BACKEND)
        arguments->backend = value;
    else if (option->id == TRACE)
        arguments->trace = value;
    arguments->timings |= option->id == TIMINGS;
    arguments->help |= option->id == HELP;
    arguments->version |= option->id == VERSION;
    return PH_OK;
}

static ph_status parse_size(uint64_t *bytes, const cli_arguments *arguments, cli_option id,
                            ph_error *error)
{
    const char *text = arguments->options[id];
    return text ? ph_option_bytes(bytes, cli_options[id].name, text, error) : PH_OK;
}

static ph_status parse_command(cli_arguments *arguments, const char *word, ph_error *error)
{
    if (strcmp(word, "help") == 0) {
        arguments->help = true;
        return PH_OK;
    }
    if (!arguments->is_filecoin && strcmp(word, "filecoin") == 0) {
        arguments->is_filecoin = true;
        return PH_OK;
    }
    if (!arguments->is_filecoin && cli_is_service_command(word)) {
        arguments->is_service = true;
        return PH_OK;
    }
    const char *family = arguments->is_filecoin ? "filecoin " : "";
    for (const cli_command *const *command = cli_commands; *command; command++) {
        const char *name = (*command)->name;
        if (strncmp(name, family, strlen(family)) == 0 &&
            strcmp(name + strlen(family), word) == 0) {
            arguments->command = *command;
            return PH_OK;
        }
    }
    return ph_fail(error, PH_BAD_ARGUMENT,
                   "there is no command \"%s%s\". Try `proofhouse %s--help`.", family, word,
                   family);
}

static size_t first_output(const cli_command *command)
{
    return command->word_count + command->input_count;
}

static const char *or_standard(const char *path, const char *standard)
{
    return path && strcmp(path, "-") == 0 ? standard : path;
}

static void add_file(cli_arguments *arguments, const char *word)
{
    const size_t index = arguments->file_count++;
    const char *standard = index < first_output(arguments->command) ? "/dev/stdin" : "/dev/stdout";
    if (index < CLI_MOST_FILES)
        arguments->files[index] =
            index < arguments->command->word_count ? word : or_standard(word, standard);
}

/* No output may land on an input or on another output. */
static ph_status check_collisions(const cli_arguments *arguments, ph_error *error)
{
    const char *paths[CLI_MOST_FILES + 3] = {arguments->options[CLI_PARAMS]};
    size_t count = 1;
    for (size_t i = arguments->command->word_count; i < arguments->file_count; i++)
        paths[count++] = arguments->files[i];
    paths[count++] = arguments->options[CLI_PUBLIC];
    paths[count++] = arguments->trace;
    for (size_t i = 1 + arguments->command->input_count; i < count; i++) {
        for (size_t j = 0; j < i; j++) {
            if (paths[i] && paths[j])
                PH_TRY(ph_output_must_spare(paths[i], paths[j], error));
        }
    }
    return PH_OK;
}

static ph_status check_use(const cli_arguments *arguments, ph_error *error)
{
    const cli_command *command = arguments->command;
    if (arguments->file_count != first_output(command) + command->output_count)
        return ph_fail(error, PH_BAD_ARGUMENT, "wrong number of %s. Usage: proofhouse %s %s",
                       command->word_count ? "arguments" : "files", command->name, command->files);
    for (cli_option id = 0; id < CLI_OPTION_COUNT; id++) {
        if (arguments->options[id] && !command->takes[id])
            return ph_fail(error, PH_BAD_ARGUMENT, "%s has no option %s", command->name,
                           cli_options[id].name);
    }
    return check_collisions(arguments, error);
}

static ph_status read_words(cli_arguments *arguments, char **argv, ph_error *error)
{
    ph_argument_parser parser;
    ph_arguments_start(&parser, argv, PH_CHECKED_VALUES);
    for (cli_option id = 0; id < CLI_OPTION_COUNT; id++)
        ph_arguments_add(&parser, (ph_option_syntax){cli_options[id].name, 0,
                                                     cli_options[id].value != NULL, id});
    for (size_t i = 0; i < PH_LENGTH(COMMON_OPTIONS); i++)
        ph_arguments_add(&parser, COMMON_OPTIONS[i]);
    ph_argument next;
    do {
        PH_TRY(ph_arguments_next(&next, &parser, error));
        if (next.kind == PH_ARGUMENT_UNKNOWN_OPTION)
            return ph_fail(error, PH_BAD_ARGUMENT,
                           "there is no option %.*s. Try `proofhouse --help`.",
                           (int)strcspn(next.word, "="), next.word);
        if (next.kind == PH_ARGUMENT_OPTION)
            PH_TRY(set_option(arguments, &next, error));
        else if (next.kind == PH_ARGUMENT_OPERAND && arguments->command)
            add_file(arguments, next.word);
        else if (next.kind == PH_ARGUMENT_OPERAND)
            PH_TRY(parse_command(arguments, next.word, error));
    } while (next.kind != PH_ARGUMENT_END && !arguments->is_service);
    return PH_OK;
}

ph_status cli_parse_arguments(cli_arguments *arguments, char **argv, ph_error *error)
{
    *arguments = (cli_arguments){0};
    PH_TRY(read_words(arguments, argv, error));
    arguments->trace = or_standard(arguments->trace, "/dev/stdout");
    arguments->options[CLI_PARAMS] = or_standard(arguments->options[CLI_PARAMS], "/dev/stdin");
    arguments->options[CLI_PUBLIC] = or_standard(arguments->options[CLI_PUBLIC], "/dev/stdout");
    PH_TRY(parse_size(&arguments->memory_limit, arguments, CLI_MEMORY_LIMIT, error));
    PH_TRY(parse_size(&arguments->device_memory, arguments, CLI_DEVICE_MEMORY, error));
    const bool will_run = arguments->command && !arguments->help && !arguments->version;
    return will_run ? check_use(arguments, error) : PH_OK;
}
