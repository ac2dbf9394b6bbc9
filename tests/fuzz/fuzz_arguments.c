/* A command line, one word to a line, is refused or is fit to run. Nothing is run. */
#include "base/pool.h"
#include "cli/arguments.h"
#include "target.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_WORDS = 16 };

static void require_sound(const cli_arguments *arguments)
{
    const cli_command *command = arguments->command;
    REQUIRE(arguments->threads <= PH_MOST_THREADS);
    if (!command || arguments->help || arguments->version)
        return;
    for (cli_option id = 0; id < CLI_OPTION_COUNT; id++)
        REQUIRE(command->takes[id] || !arguments->options[id]);
    const size_t most = command->word_count + command->input_count + command->output_count +
                        command->last_word_count;
    const size_t count = arguments->file_count;
    REQUIRE(count <= most && count + command->optional_count >= most);
    for (size_t i = 0; i < CLI_MOST_FILES; i++)
        REQUIRE((arguments->files[i] != NULL) == (i < count));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (memchr(data, '/', size)) /* The parser looks up paths, so keep them in this folder. */
        return 0;
    char *text = strndup((const char *)data, size);
    char *rest = text;
    char *words[MOST_WORDS + 1] = {NULL};
    for (size_t i = 0; i < MOST_WORDS; i++)
        words[i] = strsep(&rest, "\n");
    cli_arguments arguments;
    ph_error error;
    const ph_status status = cli_parse_arguments(&arguments, words, &error);
    if (status == PH_OK)
        require_sound(&arguments);
    else
        REQUIRE(status == PH_BAD_ARGUMENT);
    free(text);
    return 0;
}
