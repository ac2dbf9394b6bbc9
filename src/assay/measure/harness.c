#include "assay/measure/harness.h"

#include "assay/measure/outputs.h"
#include "base/integer.h"

#include <string.h>

#define FIXED_COUNT "(?:benchtime|benchmark_min_time)[= ]\\d+x"

static const struct {
    const char *name;
    const char *command;
    const char *output;
} HARNESSES[] = {
    {"Go's benchmark harness", "-test\\.bench\\b|\\bgo test\\b.* -bench\\b",
     "\\d\\s+[\\d.]+ ns/op"},
    {"Google Benchmark", "--benchmark_(?:filter|format|out|repetitions|min_time)\\b",
     "^Benchmark +Time +CPU +Iterations|\"real_time\": "},
    {"Rust's benchmark harness",
     "\\bcargo (?:bench|criterion)\\b(?!.*--no-run)| --bench(?: *$| +[->])",
     "time: +\\[[\\d.]+ \\S*s |bench: +[\\d,.]+ ns/iter"},
    {"pytest-benchmark", "--benchmark-(?:only|json)\\b", "-- benchmark.*: \\d+ tests --"},
    {"pyperf", "\\bpyperf(?:ormance run| timeit)\\b", "Mean \\+- std dev: "},
    {"timeit", "-m timeit\\b", "\\d loops?, best of \\d"},
    {"JMH", "\\bbenchmarks\\.jar\\b", "^# JMH version"},
    {"a load generator", "^(?:wrk|sysbench|openssl speed) ", "^Requests/sec:|events per second:"},
};

static bool is_in_command(const as_plan *plan, const char *text)
{
    as_pattern *pattern = as_pattern_compile(text);
    bool is_found = false;
    for (size_t arm = 0; arm < AS_ARM_COUNT; arm++) {
        const char *command = plan->command[arm];
        is_found |= command && as_pattern_find(pattern, (as_slice){command, strlen(command)}, NULL);
    }
    as_pattern_free(pattern);
    return is_found;
}

static bool is_in_output(const as_bench *bench, const char *text)
{
    as_pattern *pattern = as_pattern_compile(text);
    const bool is_found =
        as_file_matches(bench->output, pattern) || as_file_matches(bench->errors, pattern);
    as_pattern_free(pattern);
    return is_found;
}

/* Fresh timings never repeat, so arms with equal output only copy or process stored ones. */
static bool outputs_agree(const as_case *c)
{
    if (as_case_pairs(c) == 0 || c->plan.ignore_lines || c->plan.extract)
        return false;
    const uint64_t output = c->arms[AS_BASELINE].runs->output;
    return output != AS_NO_OUTPUT && output == c->arms[AS_CANDIDATE].runs->output;
}

void as_note_harness(as_case *c, const as_bench *bench)
{
    if (as_plan_is_service(&c->plan) || outputs_agree(c) || is_in_command(&c->plan, FIXED_COUNT))
        return;
    for (size_t i = 0; i < PH_LENGTH(HARNESSES); i++) {
        if (is_in_command(&c->plan, HARNESSES[i].command) ||
            is_in_output(bench, HARNESSES[i].output)) {
            as_case_note_condition(c, AS_SEEN_HARNESS, "%s", HARNESSES[i].name);
            return;
        }
    }
}
