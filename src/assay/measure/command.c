#include "assay/measure/command.h"

#include "assay/support/alloc.h"
#include "assay/support/folders.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define BLANKS " \t\n"

/* Copies one word without its quoting, and returns where it ends, or null if a quote is open. */
static const char *copy_word(char **out, const char *in)
{
    char quote = '\0';
    for (; *in && (quote || !strchr(BLANKS, *in)); in++) {
        const bool is_escape =
            *in == '\\' && in[1] && (!quote || (quote == '"' && strchr("\"\\$`", in[1])));
        if (is_escape)
            *(*out)++ = *++in;
        else if (*in == quote)
            quote = '\0';
        else if (!quote && (*in == '\'' || *in == '"'))
            quote = *in;
        else
            *(*out)++ = *in;
    }
    *(*out)++ = '\0';
    return quote ? NULL : in;
}

char **as_split_words(const char *command)
{
    const size_t most_words = strlen(command) / 2 + 2;
    char **words = as_allocate(most_words * sizeof *words + strlen(command) + 1, 1);
    char *text = (char *)(words + most_words);
    size_t count = 0;
    while (command && *(command += strspn(command, BLANKS))) {
        words[count++] = text;
        command = copy_word(&text, command);
    }
    if (command && count > 0)
        return words;
    free(words);
    return NULL;
}

char **as_shell_words(const char *command)
{
    enum { COUNT = 4 };
    const size_t size = strlen(command) + 1;
    char **words = as_allocate(COUNT * sizeof *words + size, 1);
    words[0] = "/bin/sh";
    words[1] = "-c";
    words[2] = memcpy(words + COUNT, command, size);
    return words;
}

static char *if_regular(char *path, bool is_program)
{
    struct stat about;
    if (stat(path, &about) == 0 && S_ISREG(about.st_mode) &&
        (!is_program || access(path, X_OK) == 0))
        return path;
    free(path);
    return NULL;
}

char *as_locate_file(const char *word, const char *folder, bool is_program)
{
    if (!is_program || strchr(word, '/'))
        return if_regular(as_path_in(folder, word), is_program);
    char *found = NULL;
    for (const char *rest = getenv("PATH"); !found && rest && *rest; rest += *rest == ':') {
        const int length = (int)strcspn(rest, ":");
        found = if_regular(as_format("%.*s/%s", length, rest, word), true);
        rest += length;
    }
    return found;
}

/* The programs echo and printf treat backslashes differently from the shell's own. */
bool as_needs_shell(const char *command, const char *folder)
{
    char **words = strpbrk(command, "|&;<>()$`\\*?[]#~{}!\n") ? NULL : as_split_words(command);
    char *program = words && !strchr(words[0], '=') ? as_locate_file(words[0], folder, true) : NULL;
    const bool needs_shell = !program;
    free(program);
    free(words);
    return needs_shell;
}
