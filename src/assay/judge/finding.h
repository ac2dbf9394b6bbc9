/* What one rule concludes, and what would settle a conclusion that is unproven. */
#ifndef AS_JUDGE_FINDING_H
#define AS_JUDGE_FINDING_H

#include "base/status.h"

#include <stdbool.h>
#include <stddef.h>

/* The values are exit statuses. */
typedef enum { AS_ACCEPT, AS_REJECT, AS_COULD_NOT_RUN, AS_UNPROVEN, AS_DECISION_COUNT } as_decision;

extern const char *const AS_DECISION_NAMES[AS_DECISION_COUNT];

/* Whether more pairs could change a finding. */
typedef enum {
    AS_OPEN,
    AS_SETTLED, /* Not once the minimum count is reached. */
    AS_FINAL,   /* Not at all. */
} as_firmness;

typedef struct {
    const char *option;
    char value[80]; /* Empty for a flag. It ends in capitals if only the user can know it. */
} as_addition;

enum { AS_MOST_ADDITIONS = 8 };

/* The smallest experiment that would settle an unproven finding: this one, with these changes. */
typedef struct {
    size_t pairs; /* A fixed count, or zero to leave it as it is. */
    size_t addition_count;
    as_addition additions[AS_MOST_ADDITIONS];
    char advice[512]; /* What to do first. May be empty. */
} as_remedy;

typedef struct {
    as_decision decision;
    as_firmness firmness;
    as_remedy remedy;
    char reason[1024];
} as_finding;

/* The finding of a rule that has nothing against the candidate. It is no evidence for it. */
static inline as_finding as_no_objection(void)
{
    return (as_finding){.decision = AS_ACCEPT, .firmness = AS_SETTLED};
}

/* Whether a finding names evidence for the candidate, which as_no_objection does not. */
static inline bool as_is_evidence(const as_finding *finding)
{
    return finding->decision == AS_ACCEPT && *finding->reason;
}

as_finding as_find(as_decision decision, as_firmness firmness, const char *format, ...)
    PH_PRINTF(3, 4);

/* These add to the remedy, unless it has the same already. */
as_finding as_with_option(as_finding finding, const char *option, const char *format, ...)
    PH_PRINTF(3, 4);
as_finding as_with_advice(as_finding finding, const char *advice);
as_finding as_with_remedy(as_finding finding, const as_remedy *remedy);

/* Two obstacles as one, so that one more experiment removes both. Either may be an accept. */
as_finding as_join(as_finding first, as_finding second);

/* Could not run, then reject, then unproven. */
as_decision as_worst_decision(as_decision a, as_decision b);

/* The one with the worse decision, or the first if their decisions are equal. */
as_finding as_worse_finding(as_finding first, as_finding second);

/* The earliest of the worst objections, or if there is none, the last finding. */
as_finding as_prevailing(const as_finding *findings, size_t count);

#endif
