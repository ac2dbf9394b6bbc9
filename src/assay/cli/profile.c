#include "assay/cli/command.h"

static ph_status profile(as_invocation *in)
{
    return ph_fail(&in->error, PH_BAD_ARGUMENT, "this command is not built yet");
}

const as_command as_profile_command = {"profile", "", "", "", AS_WHEN_PROFILING, profile};
