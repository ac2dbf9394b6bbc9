#include "cli/help.h"

static const char OPTIONS[] =
    "  --threads N     threads to use (default: the cores that affinity and the cgroup allow)\n"
    "  --backend NAME  auto (default), avx2, adx or portable\n"
    "  --timings       print each phase's time, and the peak memory, on standard error\n"
    "  --trace FILE    write the phases as Chrome trace events, which Perfetto opens\n"
    "  -h, --help      show help\n"
    "  --version       show the version\n"
    "\n"
    "A file named - is standard input or output.\n"
    "Exit status: 0 done or valid, 1 invalid proof or unsatisfied witness, 2 could not run.\n";

static void print_overview(FILE *out)
{
    fputs("Groth16 proofs for circom circuits, on BN254 and BLS12-381.\n\n"
          "Usage: proofhouse COMMAND FILE... [OPTION...]\n\nCommands:\n",
          out);
    for (const cli_command *const *command = cli_commands; *command; command++)
        fprintf(out, "  %s %s\n      %s\n", (*command)->name, (*command)->files,
                (*command)->summary);
    fputs("\nExamples:\n", out);
    for (const cli_command *const *command = cli_commands; *command; command++)
        fprintf(out, "  proofhouse %s %s\n", (*command)->name, (*command)->example);
}

void cli_print_help(FILE *out, const cli_command *command)
{
    if (command)
        fprintf(out,
                "Usage: proofhouse %s %s [OPTION...]\n\n%s\n%s\n\nExample:\n  proofhouse %s %s\n",
                command->name, command->files, command->summary, command->details, command->name,
                command->example);
    else
        print_overview(out);
    fputs("\nOptions:\n", out);
    if (!command || command->takes_force)
        fputs("  --force         let setup replace an existing file\n", out);
    fputs(OPTIONS, out);
}
