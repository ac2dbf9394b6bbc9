#include "assay/cases/cases.h"
#include "assay/cli/run.h"
#include "assay/measure/machine.h"
#include "assay/measure/round.h"
#include "assay/support/alloc.h"

#include <stdio.h>
#include <time.h>

static void keep_round(as_case *c, const as_round *round)
{
    double values[AS_MOST_METRICS];
    as_take_round_values(c, values, round);
    as_case_add_sample(c, AS_BASELINE, (as_run){.outcome = AS_COMPLETED}, values);
    as_arm_set_view(&c->arms[AS_BASELINE], AS_LOAD_VIEW, round->view);
    if (round->has_wrong_reply)
        fprintf(stderr, "assay: %s\n", round->complaint.message);
}

static ph_status play(as_invocation *in, as_case *c, const as_target *target)
{
    PH_TRY(as_declare_round_metrics(c, &in->error));
    c->arms[AS_BASELINE].hardware = as_describe_hardware();
    c->arms[AS_BASELINE].measured_at = (double)time(NULL);
    as_note_machine(c);
    as_round round;
    const as_round_terms terms = {&in->bench, c, AS_BASELINE, target, NULL, c->plan.seed};
    const ph_status status = as_play_round(&round, &terms, &in->error);
    c->is_finished = status == PH_OK;
    if (!c->is_finished)
        as_case_note_deviation(c,
                               "It was stopped early, and covers the requests answered by then.");
    if (round.view)
        keep_round(c, &round);
    return status;
}

static ph_status load(as_invocation *in)
{
    const as_arguments *arguments = &in->arguments;
    if (arguments->operand_count != 1)
        return ph_fail(&in->error, PH_BAD_ARGUMENT, "expected one URL");
    PH_TRY(as_check_utf8(arguments->operands[0], &in->error));
    as_option_add(arguments->options, as_option_find("url"), arguments->operands[0]);
    as_choose_seed(arguments->options);
    PH_TRY(as_add_cases(&in->record, arguments->options, NULL, NULL, &in->error));
    PH_TRY(as_spare_case_files(in));
    as_case *c = in->record.cases;
    as_target target;
    PH_TRY(as_target_open(&target, &c->plan.service, AS_BASELINE, &in->error));
    const ph_status status = play(in, c, &target);
    as_target_close(&target);
    if (c->arms[AS_BASELINE].count == 0)
        as_record_free(&in->record); /* There is nothing to report. */
    return status;
}

const as_command as_load_command = {
    "load",
    "URL",
    "Send a service requests on a schedule, and measure what becomes of them.",
    "http://127.0.0.1:8080/ --rate 200 --duration 10",
    AS_WHEN_LOADING,
    load,
};
