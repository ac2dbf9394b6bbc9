/* Decisions. Each is a pure function of a case, so a stored record is judged as a fresh one was. */
#ifndef AS_JUDGE_VERDICT_H
#define AS_JUDGE_VERDICT_H

#include "assay/judge/evidence.h"
#include "assay/judge/finding.h"
#include "assay/judge/memory.h"

/* A case is accepted only if there is evidence for every one of these. */
typedef enum {
    AS_RUNS_SUCCEED,
    AS_WORK_IS_VOUCHED_FOR,
    AS_ARMS_ARE_COMPARABLE,
    AS_EVIDENCE_IS_COMPLETE,
    AS_GUARDS_HOLD,
    AS_CLAIM_IS_SHOWN,
    AS_REQUIREMENT_COUNT
} as_requirement;

extern const char *const AS_REQUIREMENT_NAMES[AS_REQUIREMENT_COUNT];

typedef struct {
    as_finding finding;
    /* What was found for each. After a failed run or a wrong output, the later ones are all zero.
     */
    as_finding requirements[AS_REQUIREMENT_COUNT];
    as_class classification;
    bool is_unfinished; /* Unproven only because the experiment was stopped. */
    /* In a sweep, the step that decided, and the largest that both arms completed, which may be
     * null. Otherwise both are the case itself. */
    const as_case *deciding;
    const as_case *timed;
} as_verdict;

as_verdict as_judge(const as_case *c);

/* The same, as if the case were finished. */
as_verdict as_judge_so_far(const as_case *c);

/* A record with the verdict on each of its cases. It borrows the record. */
typedef struct {
    const as_record *record;
    as_verdict *verdicts; /* To free(). */
    as_decision worst;
} as_judgement;

as_judgement as_judge_record(const as_record *record);

#endif
