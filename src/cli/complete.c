#include "cli/complete.h"

#include "base/completion.h"
#include "cli/names.h"
#include "cli/service_exec.h"

/* If a command's name starts with the words and has more, gives the rest of it. Otherwise null. */
static const char *rest_of(const char *name, const char *const *words)
{
    for (; *words; words++) {
        const size_t length = strlen(*words);
        if (strncmp(name, *words, length) != 0 || name[length] != ' ')
            return NULL;
        name += length + 1;
    }
    return name;
}

static void offer_commands(const char *const *words)
{
    for (const cli_command *const *command = cli_commands; *command; command++) {
        const char *rest = rest_of((*command)->name, words);
        if (rest)
            ph_offer_word(rest, strchr(rest, ' ') ? "" : (*command)->summary);
    }
    for (const cli_service_command *command = cli_service_commands; command->name; command++) {
        if (!*words)
            ph_offer_word(command->name, command->summary);
    }
}

void cli_print_completions(char **argv)
{
    const char *const *words = (const char *const *)argv + 2;
    if (*words && cli_is_service_command(*words)) {
        cli_become_service(argv, &(ph_error){0});
        return;
    }
    words += *words && strcmp(*words, "help") == 0;
    size_t count = 0, used = 0;
    while (words[count])
        count++;
    offer_commands(words);
    const cli_command *command = cli_find_command(&used, words, count);
    for (cli_option id = 0; command && id < CLI_OPTION_COUNT; id++) {
        if (command->takes[id])
            ph_offer_option(cli_options[id].name, cli_options[id].help);
    }
    for (cli_common_option id = 0; id < CLI_COMMON_OPTION_COUNT; id++)
        ph_offer_option(cli_common_options[id].name, cli_common_options[id].help);
    if (command)
        ph_offer_files();
}
