#include "assay/cli/command.h"
#include "assay/trace/analysis.h"
#include "assay/trace/read.h"
#include "base/json.h"

static ph_status view_trace(as_arm *arm, as_trace *trace, ph_error *error)
{
    if (*trace->bad_event.message)
        return ph_fail(error, PH_BAD_INPUT, "%s", trace->bad_event.message);
    if (trace->spans.count == 0)
        return ph_fail(error, PH_BAD_INPUT,
                       "it has no span: no X event with a \"dur\", and no B event with its E");
    as_analysis analysis = as_analyse_trace(trace);
    as_arm_set_view(arm, AS_TRACE_VIEW, as_view_trace(&analysis));
    as_analysis_free(&analysis);
    return PH_OK;
}

static ph_status view_file(as_arm *arm, const char *path, ph_error *error)
{
    ph_input input;
    PH_TRY(ph_input_open(&input, path, error));
    as_trace trace;
    ph_status status = as_trace_parse(&trace, &input, error);
    ph_input_close(&input);
    if (status == PH_OK) {
        status = view_trace(arm, &trace, error);
        as_trace_free(&trace);
    }
    if (status != PH_OK)
        ph_error_prefix(error, "%s: ", path);
    return status;
}

static ph_status trace(as_invocation *in)
{
    if (in->arguments.operand_count != 1)
        return ph_fail(&in->error, PH_BAD_ARGUMENT, "expected one file of Chrome trace events");
    const char *path = in->arguments.operands[0];
    PH_TRY(as_spare_from_exports(in, path, AS_EXPORT_JSON));
    json_t *options = json_copy(in->arguments.options);
    json_object_set_new(options, "command-name", json_pack("[o]", ph_json_text(path)));
    as_case *c = NULL;
    PH_TRY(as_record_add_case(&in->record, &c, options, &in->error));
    c->is_finished = true;
    return view_file(&c->arms[AS_BASELINE], path, &in->error);
}

const as_command as_trace_command = {
    "trace",
    "TRACE.json",
    "Find the critical path of a trace, and what speeding up each phase could give.",
    "trace.json --export-html trace.html",
    AS_WHEN_TRACING,
    trace,
};
