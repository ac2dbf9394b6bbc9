#include "assay/cli/command.h"

static ph_status trace(as_invocation *in)
{
    return ph_fail(&in->error, PH_BAD_ARGUMENT, "this command is not built yet");
}

const as_command as_trace_command = {"trace", "", "", "", AS_WHEN_TRACING, trace};
