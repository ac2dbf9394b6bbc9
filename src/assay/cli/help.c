#include "assay/cli/help.h"

#include "base/completion.h"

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

static void offer_option(FILE *out, char letter, const char *name, const char *value,
                         const char *help)
{
    (void)out;
    (void)letter;
    (void)value;
    ph_offer_option(name, help);
}

typedef void option_printer(FILE *out, char letter, const char *name, const char *value,
                            const char *help);

static void print_options(FILE *out, const as_command *command, option_printer *print)
{
    static const char *const exports[AS_EXPORT_COUNT] = {
        "the record, with every raw sample", "a row for each metric of each case",
        "a report for a pull request", "a self-contained page with plots"};
    for (const as_option *option = AS_OPTIONS; option->name; option++) {
        if (option->places & command->places)
            print(out, option->letter, option->name, option->value, option->help);
    }
    if (command->places & AS_WHEN_RUNNING) {
        print(out, 'L', "parameter-list", "NAME A,B", "a case for each value of {NAME}");
        print(out, 'P', "parameter-scan", "NAME MIN MAX", "the same, for a range");
        print(out, 'D', "parameter-step-size", "STEP", "that range's step (default: 1)");
        print(out, 0, "sweep", "NAME A,B",
              "grow {NAME} through these values to the baseline's boundary");
        print(out, 0, "resume", NULL, "go on with the same command after it was stopped");
    }
    print(out, 'v', "verbose", NULL, "print every case in full, with its method and conditions");
    for (size_t i = 0; i < AS_EXPORT_COUNT; i++)
        print(out, 0, AS_EXPORT_FLAGS[i], "FILE", exports[i]);
}

void as_print_command_help(FILE *out, const as_command *command)
{
    fprintf(out, "Usage: assay %s %s\n\n%s\n\nExample:\n  assay %s %s\n", command->name,
            command->operands, command->summary, command->name, command->example);
    if (!command->places)
        return;
    fputs("\nOptions:\n", out);
    print_options(out, command, print_option);
    fputs(EXIT_STATUSES, out);
}

void as_print_completions(const as_command *const *commands, const char *name)
{
    for (const as_command *const *command = commands; *command; command++) {
        if (!name)
            ph_offer_word((*command)->name, (*command)->summary);
        else if (strcmp(name, (*command)->name) == 0 && (*command)->places)
            print_options(stdout, *command, offer_option);
    }
    ph_offer_option("help", "show help");
    if (name)
        ph_offer_files();
    else
        ph_offer_option("version", "show the version");
}
