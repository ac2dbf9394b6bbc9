#include "assay/cli/command.h"
#include "assay/record/journal.h"

static ph_status report(as_invocation *in)
{
    if (in->arguments.operand_count != 1)
        return ph_fail(&in->error, PH_BAD_ARGUMENT, "expected one record");
    const char *path = in->arguments.operands[0];
    /* The JSON export holds all that the record does, so that one may replace it. */
    PH_TRY(as_spare_from_exports(in, path, AS_EXPORT_JSON + 1));
    PH_TRY(as_read_record(&in->record, path, &in->error));
    for (size_t i = 0; i < in->record.case_count; i++)
        PH_TRY(as_case_amend(&in->record.cases[i], in->arguments.options, &in->error));
    return PH_OK;
}

const as_command as_report_command = {
    "report",
    "RECORD.json",
    "Judge and render a stored record again.",
    "record.json --export-markdown report.md",
    AS_AFTERWARDS,
    report,
};
