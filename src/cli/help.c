#include "cli/help.h"

#include "base/integer.h"
#include "cli/service_exec.h"

#include <string.h>

static const char FOOTER[] =
    "\n"
    "A file named - is standard input or output.\n"
    "Exit status: 0 done or valid, 1 invalid proof or unsatisfied witness, 2 could not run.\n";

/* What goes before words that may be none. */
static const char *gap(const char *words)
{
    return *words ? " " : "";
}

static bool is_listed(const cli_command *command, const cli_arguments *arguments)
{
    if (arguments->command)
        return command == arguments->command;
    return arguments->family ? cli_is_in_family(command, arguments->family)
                             : !command->is_another_name;
}

static void print_other_names(FILE *out)
{
    fputs("\nThese of snarkjs's commands work too, with its short forms and default files:\n", out);
    const char *separator = "  ";
    for (const cli_command *const *command = cli_commands; *command; command++) {
        if ((*command)->is_another_name) {
            fprintf(out, "%s%s", separator, (*command)->name);
            separator = ", ";
        }
    }
    fputs("\n", out);
}

static void print_list(FILE *out, const char *title, const char *const *items, size_t most)
{
    for (size_t i = 0; i < most && items[i]; i++)
        fprintf(out, "%s%s%s", i == 0 ? title : ", ", items[i],
                i + 1 == most || !items[i + 1] ? "\n" : "");
}

static void print_service_commands(FILE *out)
{
    fputs("\nThe service, whose options `proofhouse help COMMAND` lists:\n", out);
    for (const cli_service_command *command = cli_service_commands; command->name; command++)
        fprintf(out, "  %s %s\n      %s\n", command->name, command->usage, command->summary);
}

static void print_overview(FILE *out, const cli_arguments *arguments)
{
    fputs("Groth16 proofs for circom circuits, on BN254 and BLS12-381, and for Filecoin.\n\n"
          "Usage: proofhouse COMMAND FILE... [OPTION...]\n\nCommands:\n",
          out);
    for (const cli_command *const *command = cli_commands; *command; command++) {
        if (is_listed(*command, arguments))
            fprintf(out, "  %s%s%s\n      %s\n", (*command)->name, gap((*command)->files),
                    (*command)->files, (*command)->summary);
    }
    if (!arguments->family) {
        print_other_names(out);
        print_service_commands(out);
    }
    fputs("\nExamples:\n", out);
    for (const cli_command *const *command = cli_commands; *command; command++) {
        if (is_listed(*command, arguments))
            fprintf(out, "  proofhouse %s%s%s\n", (*command)->name, gap((*command)->example),
                    (*command)->example);
    }
}

static void print_own_options(FILE *out, const cli_arguments *arguments)
{
    for (cli_option id = 0; id < CLI_OPTION_COUNT; id++) {
        const cli_command *const *command = cli_commands;
        while (*command && !(is_listed(*command, arguments) && (*command)->takes[id]))
            command++;
        const cli_option_help *option = &cli_options[id];
        if (*command)
            fprintf(out, "  %s %-*s%s\n", option->name, 21 - (int)strlen(option->name),
                    option->value ? option->value : "", option->help);
    }
}

static void print_common_options(FILE *out)
{
    for (cli_common_option id = 0; id < CLI_COMMON_OPTION_COUNT; id++) {
        const cli_option_help *option = &cli_common_options[id];
        int width = option->letter ? fprintf(out, "  -%c, ", option->letter) : fprintf(out, "  ");
        width += fprintf(out, "%s ", option->name);
        fprintf(out, "%-*s%s\n", 24 - width, option->value ? option->value : "", option->help);
    }
}

void cli_print_help(FILE *out, const cli_arguments *arguments)
{
    const cli_command *command = arguments->command;
    if (command)
        fprintf(out,
                "Usage: proofhouse %s%s%s [OPTION...]\n\n%s\n%s\n\nExample:\n  proofhouse %s%s%s\n",
                command->name, gap(command->files), command->files, command->summary,
                command->details, command->name, gap(command->example), command->example);
    else
        print_overview(out, arguments);
    if (command && cli_is_from_snarkjs(command)) {
        print_list(out, "\nShort forms: ", command->aliases, PH_LENGTH(command->aliases));
        print_list(out, "Default files: ", command->default_files, CLI_MOST_FILES);
    }
    fputs("\nOptions:\n", out);
    print_own_options(out, arguments);
    print_common_options(out);
    fputs(FOOTER, out);
}
