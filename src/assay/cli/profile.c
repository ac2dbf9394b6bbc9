#include "assay/cases/cases.h"
#include "assay/cli/command.h"
#include "assay/cli/run.h"
#include "assay/judge/evidence.h"
#include "assay/measure/perf.h"
#include "assay/support/alloc.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PLAIN_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-+./:,@%"

static void print_quoted(FILE *out, const char *word)
{
    if (*word && !word[strspn(word, PLAIN_CHARACTERS)]) {
        fputs(word, out);
        return;
    }
    fputc('\'', out);
    for (; *word; word++) {
        if (*word == '\'')
            fputs("'\\''", out);
        else
            fputc(*word, out);
    }
    fputc('\'', out);
}

/* A command line that splits into just these words, to free(). */
static char *join_operands(const as_arguments *arguments)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = as_must(open_memstream(&text, &size));
    for (size_t i = 0; i < arguments->operand_count; i++) {
        fputs(i > 0 ? " " : "", out);
        print_quoted(out, arguments->operands[i]);
    }
    fclose(out);
    return as_must(text);
}

/* The one run without perf shows that the command works, and how fast to sample it. */
static ph_status add_case(as_invocation *in)
{
    const as_arguments *arguments = &in->arguments;
    const bool has_words = arguments->has_separator && arguments->before_separator == 0 &&
                           arguments->operand_count > 1;
    if (arguments->operand_count != 1 && !has_words)
        return ph_fail(&in->error, PH_BAD_ARGUMENT,
                       "expected one command in quotes, or a program and its arguments after --");
    char *command = has_words ? join_operands(arguments) : as_copy(arguments->operands[0]);
    const ph_status status = as_check_utf8(command, &in->error);
    if (status == PH_OK)
        as_option_add(arguments->options, as_option_find("baseline"), command);
    free(command);
    PH_TRY(status);
    if (has_words)
        as_option_add(arguments->options, as_option_find("no-shell"), "");
    as_option_add(arguments->options, as_option_find("profile"), "");
    as_option_add(arguments->options, as_option_find("runs"), "1");
    as_option_add(arguments->options, as_option_find("warmup"), "0");
    PH_TRY(as_add_cases(&in->record, arguments->options, NULL, NULL, &in->error));
    return as_spare_case_files(in);
}

static ph_status require_perf(as_invocation *in)
{
    as_perf perf;
    PH_TRY(as_perf_open(&perf, &in->bench, &in->error));
    const ph_status status = as_perf_check(&perf, &in->error);
    as_perf_close(&perf);
    return status;
}

static ph_status require_profile(const as_case *c, ph_error *error)
{
    const as_arm *arm = &c->arms[AS_BASELINE];
    if (c->error)
        return ph_fail(error, PH_INVALID, "%s", c->error);
    if (arm->count > 0 && arm->runs[0].outcome != AS_COMPLETED)
        return ph_fail(error, PH_INVALID, "there is no profile, as the command %s. %s",
                       as_describe_run(arm->runs[0]).text,
                       arm->runs[0].outcome == AS_TIMED_OUT
                           ? "Give it less work, or a longer --timeout."
                           : "If that is expected, end it with `|| true`.");
    const char *obstacle = as_why_no_profile(arm->views[AS_PROFILE_VIEW]);
    return obstacle ? ph_fail(error, PH_INVALID, "there is no profile: %s", obstacle) : PH_OK;
}

static ph_status profile(as_invocation *in)
{
    PH_TRY(add_case(in));
    PH_TRY(require_perf(in));
    PH_TRY(as_perform(in));
    const ph_status status = require_profile(in->record.cases, &in->error);
    const char *journal = in->journal ? in->journal : in->kept_at;
    if (status != PH_OK && journal)
        unlink(journal);
    return status;
}

const as_command as_profile_command = {
    "profile",
    "'COMMAND' | -- PROGRAM ARGUMENT...",
    "Rank one program's functions by CPU time, with perf.",
    "'./old input.txt' --export-html flame.html",
    AS_WHEN_PROFILING,
    profile,
};
