#include "cli/arguments.h"

#include "base/arguments.h"
#include "base/integer.h"
#include "base/pool.h"
#include "cli/names.h"
#include "cli/service_exec.h"

#include <string.h>
#include <unistd.h>

/* The numbers of the common options follow those of cli_option. */
enum { COMMON = CLI_OPTION_COUNT };

/* A command's name has up to three words. */
enum { MOST_WORDS = 3 + CLI_MOST_FILES + 1 };

typedef struct {
    const char *items[MOST_WORDS];
    size_t count;
} word_list;

static ph_status set_option(cli_arguments *arguments, const ph_argument *option, ph_error *error)
{
    const char *value = option->values[0];
    if (option->id == COMMON + CLI_THREADS)
        return ph_option_count(&arguments->threads, option->name, value, 1, PH_MOST_THREADS, error);
    if (option->id < CLI_OPTION_COUNT)
        arguments->options[option->id] = value ? value : option->word;
    else if (option->id == COMMON + CLI_BACKEND)
        arguments->backend = value;
    else if (option->id == COMMON + CLI_TRACE)
        arguments->trace = value;
    arguments->timings |= option->id == COMMON + CLI_TIMINGS;
    arguments->verbose |= option->id == COMMON + CLI_VERBOSE;
    arguments->help |= option->id == COMMON + CLI_HELP;
    arguments->version |= option->id == COMMON + CLI_VERSION;
    return PH_OK;
}

static ph_status parse_size(uint64_t *bytes, const cli_arguments *arguments, cli_option id,
                            ph_error *error)
{
    const char *text = arguments->options[id];
    return text ? ph_option_bytes(bytes, cli_options[id].name, text, error) : PH_OK;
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
    const bool is_file =
        index >= arguments->command->word_count &&
        index < first_output(arguments->command) + arguments->command->output_count;
    if (index < CLI_MOST_FILES)
        arguments->files[index] = is_file ? or_standard(word, standard) : word;
}

static ph_status parse_command(cli_arguments *arguments, const word_list *words, ph_error *error)
{
    size_t used;
    arguments->command = cli_find_command(&used, words->items, words->count);
    if (arguments->command) {
        for (size_t i = used; i < words->count; i++)
            add_file(arguments, words->items[i]);
        arguments->given_count = arguments->file_count;
        while (arguments->file_count < CLI_MOST_FILES &&
               arguments->command->default_files[arguments->file_count])
            add_file(arguments, arguments->command->default_files[arguments->file_count]);
        return PH_OK;
    }
    PH_TRY(cli_refuse_if_lacking(words->items, words->count, error));
    if (words->count > 0 && cli_is_family(words->items[0]))
        arguments->family = words->items[0];
    if (words->count == (arguments->family ? 1 : 0))
        return PH_OK;
    const char *family = arguments->family ? arguments->family : "", *gap = *family ? " " : "";
    return ph_fail(error, PH_BAD_ARGUMENT,
                   "there is no command \"%s%s%s\". Try `proofhouse %s%s--help`.", family, gap,
                   words->items[*family ? 1 : 0], family, gap);
}

/* No output may land on an input or on another output. */
static ph_status check_collisions(const cli_arguments *arguments, ph_error *error)
{
    const char *paths[CLI_MOST_FILES + 4] = {arguments->options[CLI_PARAMS],
                                             arguments->options[CLI_SYMBOLS]};
    size_t count = 2;
    for (size_t i = arguments->command->word_count;
         i < first_output(arguments->command) + arguments->command->output_count; i++)
        paths[count++] = arguments->files[i];
    paths[count++] = arguments->options[CLI_PUBLIC];
    paths[count++] = arguments->trace;
    for (size_t i = 2 + arguments->command->input_count; i < count; i++) {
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
    const size_t most = first_output(command) + command->output_count + command->last_word_count;
    if (arguments->file_count > most || arguments->file_count < most - command->optional_count)
        return ph_fail(error, PH_BAD_ARGUMENT, "wrong number of %s. Usage: proofhouse %s %s",
                       command->word_count + command->last_word_count ? "arguments" : "files",
                       command->name, command->files);
    for (cli_option id = 0; id < CLI_OPTION_COUNT; id++) {
        if (arguments->options[id] && !command->takes[id])
            return ph_fail(error, PH_BAD_ARGUMENT, "%s has no option %s", command->name,
                           cli_options[id].name);
    }
    for (size_t i = arguments->given_count; i < first_output(command); i++) {
        if (command->default_files[i] && access(command->default_files[i], F_OK) != 0)
            return ph_fail(error, PH_BAD_ARGUMENT,
                           "cannot open %s, which is the default for a file that was left out. "
                           "Usage: proofhouse %s %s",
                           command->default_files[i], command->name, command->files);
    }
    return check_collisions(arguments, error);
}

/* "help" may come before a command's name, or after the word for its family. */
static void add_word(cli_arguments *arguments, word_list *words, const char *word)
{
    const bool is_early =
        words->count == 0 || (words->count == 1 && cli_is_family(words->items[0]));
    if (is_early && strcmp(word, "help") == 0)
        arguments->help = true;
    else if (words->count == 0 && cli_is_service_command(word))
        arguments->is_service = true;
    else if (words->count < MOST_WORDS)
        words->items[words->count++] = word;
}

/* snarkjs takes one dash or two before either form of an option. getopt would read -name=x as the
 * name "ame=x", so such a word is rewritten in place as -n=x. */
static char *respell(char *word)
{
    if (strcmp(word, "-verbose") == 0 || strcmp(word, "--v") == 0)
        return "--verbose";
    static const char *const spellings[] = {"-name=", "--n=", "-entropy=", "--e="};
    for (size_t i = 0; i < PH_LENGTH(spellings); i++) {
        const size_t length = strlen(spellings[i]);
        if (strncmp(word, spellings[i], length) == 0) {
            word[length - 2] = word[strspn(word, "-")];
            word[length - 3] = '-';
            return word + length - 3;
        }
    }
    return word;
}

static ph_status read_words(cli_arguments *arguments, word_list *words, char **argv,
                            ph_error *error)
{
    for (char **word = argv + 1; *word && strcmp(*word, "--") != 0; word++)
        *word = respell(*word);
    ph_argument_parser parser;
    ph_arguments_start(&parser, argv, PH_CHECKED_VALUES);
    for (size_t id = 0; id < COMMON + CLI_COMMON_OPTION_COUNT; id++) {
        const cli_option_help *option =
            id < COMMON ? &cli_options[id] : &cli_common_options[id - COMMON];
        ph_arguments_add(
            &parser, (ph_option_syntax){option->name, option->letter, option->value != NULL, id});
    }
    ph_argument next;
    do {
        PH_TRY(ph_arguments_next(&next, &parser, error));
        if (next.kind == PH_ARGUMENT_UNKNOWN_OPTION) {
            PH_TRY(cli_refuse_if_lacking(words->items, words->count, error));
            return ph_fail(error, PH_BAD_ARGUMENT,
                           "there is no option %.*s. Try `proofhouse --help`.",
                           (int)strcspn(next.word, "="), next.word);
        }
        if (next.kind == PH_ARGUMENT_OPTION)
            PH_TRY(set_option(arguments, &next, error));
        else if (next.kind == PH_ARGUMENT_OPERAND)
            add_word(arguments, words, next.word);
    } while (next.kind != PH_ARGUMENT_END && !arguments->is_service);
    return PH_OK;
}

ph_status cli_parse_arguments(cli_arguments *arguments, char **argv, ph_error *error)
{
    *arguments = (cli_arguments){0};
    word_list words = {0};
    PH_TRY(read_words(arguments, &words, argv, error));
    PH_TRY(parse_command(arguments, &words, error));
    arguments->trace = or_standard(arguments->trace, "/dev/stdout");
    arguments->options[CLI_PARAMS] = or_standard(arguments->options[CLI_PARAMS], "/dev/stdin");
    arguments->options[CLI_PUBLIC] = or_standard(arguments->options[CLI_PUBLIC], "/dev/stdout");
    PH_TRY(parse_size(&arguments->memory_limit, arguments, CLI_MEMORY_LIMIT, error));
    PH_TRY(parse_size(&arguments->device_memory, arguments, CLI_DEVICE_MEMORY, error));
    const bool will_run = arguments->command && !arguments->help && !arguments->version;
    return will_run ? check_use(arguments, error) : PH_OK;
}
