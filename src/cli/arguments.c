#include "cli/arguments.h"

#include "base/pool.h"
#include "base/quantity.h"
#include "cli/service_exec.h"

#include <string.h>

static ph_status parse_threads(unsigned *threads, const char *text, ph_error *error)
{
    uint64_t count = 0;
    if (!ph_parse_count(&count, text) || count < 1 || count > PH_MOST_THREADS)
        return ph_fail(error, PH_BAD_ARGUMENT, "--threads takes a number from 1 to %d, not \"%s\"",
                       PH_MOST_THREADS, text);
    *threads = (unsigned)count;
    return PH_OK;
}

static ph_status parse_size(uint64_t *bytes, const cli_arguments *arguments, cli_option id,
                            ph_error *error)
{
    const char *text = arguments->options[id];
    if (text && (!ph_parse_bytes(bytes, text) || *bytes == 0))
        return ph_fail(error, PH_BAD_ARGUMENT, "%s takes a size such as 512M or 8G, not \"%s\"",
                       cli_options[id].name, text);
    return PH_OK;
}

static bool is_option(const char *word, const char *name)
{
    const size_t length = strcspn(word, "=");
    return length == strlen(name) && strncmp(word, name, length) == 0;
}

/* Takes the value after "=", or else the next word. */
static ph_status take_value(const char **value, char ***words, ph_error *error)
{
    const char *word = **words;
    const char *equals = strchr(word, '=');
    *value = equals ? equals + 1 : *++*words;
    if (!*value || !**value || (!equals && strncmp(*value, "--", 2) == 0))
        return ph_fail(error, PH_BAD_ARGUMENT, "%.*s needs a value", (int)strcspn(word, "="), word);
    return PH_OK;
}

static ph_status parse_option(cli_arguments *arguments, char ***words, ph_error *error)
{
    const char *word = **words;
    if (is_option(word, "--threads")) {
        const char *value = NULL;
        PH_TRY(take_value(&value, words, error));
        return parse_threads(&arguments->threads, value, error);
    }
    if (is_option(word, "--backend"))
        return take_value(&arguments->backend, words, error);
    if (is_option(word, "--trace"))
        return take_value(&arguments->trace, words, error);
    for (cli_option id = 0; id < CLI_OPTION_COUNT; id++) {
        if (cli_options[id].value && is_option(word, cli_options[id].name))
            return take_value(&arguments->options[id], words, error);
        if (strcmp(word, cli_options[id].name) == 0) {
            arguments->options[id] = word;
            return PH_OK;
        }
    }
    if (strcmp(word, "--timings") == 0)
        arguments->timings = true;
    else if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0)
        arguments->help = true;
    else if (strcmp(word, "--version") == 0)
        arguments->version = true;
    else
        return ph_fail(error, PH_BAD_ARGUMENT, "there is no option %s. Try `proofhouse --help`.",
                       word);
    return PH_OK;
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

ph_status cli_parse_arguments(cli_arguments *arguments, char **argv, ph_error *error)
{
    *arguments = (cli_arguments){0};
    bool takes_options = true;
    for (char **word = *argv ? argv + 1 : argv; *word && !arguments->is_service; word++) {
        if (takes_options && strcmp(*word, "--") == 0)
            takes_options = false;
        else if (takes_options && (*word)[0] == '-' && (*word)[1] != '\0')
            PH_TRY(parse_option(arguments, &word, error));
        else if (!arguments->command)
            PH_TRY(parse_command(arguments, *word, error));
        else
            add_file(arguments, *word);
    }
    arguments->trace = or_standard(arguments->trace, "/dev/stdout");
    arguments->options[CLI_PARAMS] = or_standard(arguments->options[CLI_PARAMS], "/dev/stdin");
    arguments->options[CLI_PUBLIC] = or_standard(arguments->options[CLI_PUBLIC], "/dev/stdout");
    PH_TRY(parse_size(&arguments->memory_limit, arguments, CLI_MEMORY_LIMIT, error));
    PH_TRY(parse_size(&arguments->device_memory, arguments, CLI_DEVICE_MEMORY, error));
    const bool will_run = arguments->command && !arguments->help && !arguments->version;
    return will_run ? check_use(arguments, error) : PH_OK;
}
