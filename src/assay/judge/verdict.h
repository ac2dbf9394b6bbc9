/* Decisions. Each is a pure function of a case, so a stored record is judged as a fresh one was. */
#ifndef AS_JUDGE_VERDICT_H
#define AS_JUDGE_VERDICT_H

#include "assay/judge/evidence.h"

/* The values are exit statuses. */
typedef enum { AS_ACCEPT, AS_REJECT, AS_COULD_NOT_RUN, AS_UNPROVEN, AS_DECISION_COUNT } as_decision;

typedef enum {
    AS_NOT_APPLICABLE,
    AS_CAPACITY_ENABLING,
    AS_BOUNDARY_PROTECTING,
    AS_RESOURCE_REDUCING,
    AS_CLASS_COUNT,
} as_class;

extern const char *const AS_DECISION_NAMES[AS_DECISION_COUNT];
extern const char *const AS_CLASS_NAMES[AS_CLASS_COUNT];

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
    char advice[256]; /* What to do first. May be empty. */
} as_remedy;

typedef struct {
    as_decision decision;
    as_firmness firmness;
    as_remedy remedy;
    char reason[1024];
} as_finding;

typedef struct {
    as_finding finding;
    as_class classification;
    bool is_unfinished; /* Unproven only because the experiment was stopped. */
    /* In a sweep, the step that decided, and the largest that both arms completed, which may be
     * null. Otherwise both are the case itself. */
    const as_case *deciding;
    const as_case *timed;
} as_verdict;

as_verdict as_judge(const as_case *c);

/* `assay load` decides nothing, but its exit status says whether its figures can be used. */
as_decision as_judge_lone_load(const as_case *c);

/* Whether a case that has run for `seconds` has enough pairs. */
bool as_has_enough_pairs(const as_case *c, double seconds);

/* The pairs that a case will take at least, going by the pace so far. */
size_t as_fewest_pairs(const as_case *c);

/* The seconds after which an undecided case stops. */
double as_time_budget(const as_case *c);

/* A record with the verdict on each of its cases. It borrows the record. */
typedef struct {
    const as_record *record;
    as_verdict *verdicts; /* To free(). */
    as_decision worst;
} as_judgement;

as_judgement as_judge_record(const as_record *record);

/* Could not run, then reject, then unproven. */
as_decision as_worst_decision(as_decision a, as_decision b);

#endif
