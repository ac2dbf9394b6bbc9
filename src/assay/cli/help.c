#include "assay/cli/help.h"

enum { NAME_WIDTH = 30 };

static const char EXIT_STATUSES[] =
    "\nExit status: 0 accept, 1 reject, 2 could not run, 3 unproven, 130 interrupted.\n";

void as_print_overview(FILE *out, const as_command *const *commands)
{
    fputs("Runs a baseline against a candidate, and decides: accept, reject or unproven.\n\n"
          "Usage: assay COMMAND ... [OPTION...]\n\nCommands:\n",
          out);
    for (const as_command *const *command = commands; *command; command++)
        fprintf(out, "  %s %s\n      %s\n", (*command)->name, (*command)->operands,
                (*command)->summary);
    fputs("\nExamples:\n", out);
    for (const as_command *const *command = commands; *command; command++)
        fprintf(out, "  assay %s %s\n", (*command)->name, (*command)->example);
    fputs("\n`assay COMMAND --help` lists a command's options, and `assay --version` gives the "
          "version.\n",
          out);
    fputs(EXIT_STATUSES, out);
}

static void print_option(FILE *out, char letter, const char *name, const char *value,
                         const char *help)
{
    int width = letter ? fprintf(out, "  -%c, ", letter) : fprintf(out, "      ");
    width += fprintf(out, "--%s%s%s", name, value ? " " : "", value ? value : "");
    fprintf(out, "%s%*s%s\n", width >= NAME_WIDTH ? "\n" : "",
            NAME_WIDTH - (width >= NAME_WIDTH ? 0 : width), "", help);
}

void as_print_command_help(FILE *out, const as_command *command)
{
    static const char *const exports[AS_EXPORT_COUNT] = {
        "the record, with every raw sample", "a row for each metric of each case",
        "a report for a pull request", "a self-contained page with plots"};
    fprintf(out, "Usage: assay %s %s\n\n%s\n\nExample:\n  assay %s %s\n", command->name,
            command->operands, command->summary, command->name, command->example);
    if (!command->places)
        return;
    fputs("\nOptions:\n", out);
    for (const as_option *option = AS_OPTIONS; option->name; option++) {
        if (option->places & command->places)
            print_option(out, option->letter, option->name, option->value, option->help);
    }
    if (command->places & AS_WHEN_RUNNING) {
        print_option(out, 'L', "parameter-list", "NAME A,B", "a case for each value of {NAME}");
        print_option(out, 'P', "parameter-scan", "NAME MIN MAX", "the same, for a range");
        print_option(out, 'D', "parameter-step-size", "STEP", "that range's step (default: 1)");
        print_option(out, 0, "sweep", "NAME A,B",
                     "grow {NAME} through these values to the baseline's boundary");
        print_option(out, 0, "resume", NULL, "go on with the same command after it was stopped");
    }
    print_option(out, 'v', "verbose", NULL,
                 "print every case in full, with its method and conditions");
    for (size_t i = 0; i < AS_EXPORT_COUNT; i++)
        print_option(out, 0, AS_EXPORT_FLAGS[i], "FILE", exports[i]);
    fputs(EXIT_STATUSES, out);
}
