/* Tells the reader how to settle a case that is unproven. */
#include "assay/plan/options.h"
#include "assay/report/compose.h"
#include "assay/report/wording.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static void name_blanks(as_document *document, const as_plan *plan, const as_remedy *remedy)
{
    if (!plan->command[AS_BASELINE])
        as_add_block(document, AS_TEXT, "Put your commands in place of BASELINE and CANDIDATE.");
    for (const as_addition *a = remedy->additions; a < remedy->additions + remedy->addition_count;
         a++) {
        const char *equals = strrchr(a->value, '=');
        const char *blank = equals ? equals + 1 : a->value;
        if (isupper((unsigned char)blank[0]))
            as_add_block(document, AS_TEXT, "Put your own value for --%s%s%.*s in place of %s.",
                         a->option, equals ? " " : "", equals ? (int)(equals - a->value) : 0,
                         a->value, blank);
    }
}

static bool needs_no_run(const as_case *c, const as_remedy *remedy)
{
    for (size_t i = 0; i < remedy->addition_count; i++) {
        if (!(as_option_find(remedy->additions[i].option)->places & AS_AFTERWARDS))
            return false;
    }
    return c->is_paired && remedy->addition_count > 0 && remedy->pairs == 0 && !*remedy->advice;
}

void as_add_next_step(as_document *document, const as_case *c, const as_verdict *verdict)
{
    const as_proposal proposal = as_next_experiment(c, verdict);
    if (!proposal.command)
        return;
    if (*proposal.remedy.advice)
        as_add_block(document, AS_TEXT, "%s.", proposal.remedy.advice)->has_code = true;
    if (c->is_paired && proposal.remedy.addition_count == 0 && proposal.remedy.pairs == 0)
        as_add_block(document, AS_TEXT, "Once that is put right, run it again:");
    else if (isnan(proposal.seconds))
        as_add_block(document, AS_TEXT, "The smallest experiment that should settle it:");
    else
        as_add_block(document, AS_TEXT,
                     "The smallest experiment that should settle it takes about %s (estimated):",
                     as_show_duration(proposal.seconds).text);
    as_add_block(document, AS_COMMAND, "%s", proposal.command);
    free(proposal.command);
    name_blanks(document, &c->plan, &proposal.remedy);
    if (needs_no_run(c, &proposal.remedy))
        as_add_block(document, AS_TEXT,
                     "`assay report` can also add --%s%s to this record, with no new run.",
                     proposal.remedy.additions[0].option,
                     proposal.remedy.addition_count > 1 ? " and the rest" : "");
}
