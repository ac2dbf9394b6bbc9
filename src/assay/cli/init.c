#include "assay/cli/command.h"

#include <stdio.h>
#include <string.h>

static const char PLAN[] =
    "# Run this with `assay run`. Declare everything first: the plan is hashed into the record.\n"
    "# Most options of `assay compare --help` are keys here, without their dashes.\n"
    "version: 1\n"
    "\n"
    "baseline: sleep 0.06\n"
    "candidate: sleep 0.04\n"
    "\n"
    "claim: time            # or memory, or no-regression\n"
    "margin: 1%             # the gain that a time claim must exceed\n"
    "# tolerance: 5%        # the slowdown that no-regression allows\n"
    "# timeout: 60s\n"
    "\n"
    "# Correctness. Standard output is compared unless you say otherwise.\n"
    "# output-file: [result.bin]\n"
    "# ignore-lines: ['^elapsed']\n"
    "# check: ./verify result.bin\n"
    "\n"
    "# Figures that the program prints, and how far each may worsen.\n"
    "# extract: {accuracy: 'accuracy: ([0-9.]+)'}\n"
    "# higher-is-better: [accuracy]\n"
    "# quality: {accuracy: 0.5%}\n"
    "\n"
    "# Spans that the program writes to the file ASSAY_TRACE, and how often users run it.\n"
    "# phase: load\n"
    "# operation: parse\n"
    "# frequency: 200/day\n"
    "\n"
    "# Memory.\n"
    "# memory-limit: 2G\n"
    "# min-headroom: 20%\n"
    "# allow-slowdown: 10%\n"
    "# fallback: ['falling back', 'exit:75']\n"
    "# sweep: {size: [1000, 2000, 4000]}   # {size} in a command, from the smallest up\n"
    "\n"
    "# lifecycle: true      # cancel a run, look for leftovers, and run the next job\n"
    "# maintenance: one more dependency\n"
    "# plausible: the nightly import is this large\n"
    "# require: [real-limit, instructions, maintenance, plausibility]\n"
    "\n"
    "# What matters, and what must stay fixed.\n"
    "# objective: latency   # or throughput, total-work, bytes, peak-memory\n"
    "# accepted-output: a proof that verifies\n"
    "# security: 128 bits\n"
    "# removed: a copy of each block\n"
    "# replaced-by: a reference count\n"
    "\n"
    "# For a service, the two commands are servers.\n"
    "# url: http://127.0.0.1:8080/\n"
    "# rate: 200\n"
    "# duration: 10s\n"
    "\n"
    "# In place of baseline and candidate: one command, with changes or with workers.\n"
    "# command: ./program {cache} {simd}\n"
    "# changes: {cache: {off: '', on: --cache}, simd: {off: --scalar, on: ''}}\n"
    "# workers: [1, 2, 4]   # {workers} in the command\n"
    "\n"
    "# One decision for each case. A case overrides the keys above.\n"
    "# cases:\n"
    "#   - {name: small, input: small.txt}\n"
    "#   - {name: large, input: large.txt}\n";

static ph_status write_plan(ph_output *output, const char *path, ph_error *error)
{
    PH_TRY(ph_output_open(output, path, false, error));
    PH_TRY(ph_output_write(output, PLAN, strlen(PLAN), error));
    return ph_output_commit(output, 1, error);
}

static ph_status init(as_invocation *in)
{
    if (in->arguments.operand_count > 1)
        return ph_fail(&in->error, PH_BAD_ARGUMENT, "expected at most one file");
    const char *path = in->arguments.operand_count ? in->arguments.operands[0] : "plan.yaml";
    const bool is_stream = strcmp(path, "-") == 0;
    ph_output output;
    const ph_status status = write_plan(&output, is_stream ? "/dev/stdout" : path, &in->error);
    ph_output_close(&output);
    if (status == PH_OK && !is_stream)
        printf("Wrote %s. Edit it, then: assay run %s\n", path, path);
    return status;
}

const as_command as_init_command = {
    "init", "[PLAN.yaml]", "Write a commented plan, by default to plan.yaml.", "plan.yaml", 0, init,
};
