/* What a metric's name says about it. A name that could go either way says nothing, and the judge
 * then asks for --higher-is-better or --lower-is-better. */
#ifndef AS_PLAN_MEANING_H
#define AS_PLAN_MEANING_H

typedef enum { AS_UNKNOWN_SENSE, AS_LOWER_IS_BETTER, AS_HIGHER_IS_BETTER } as_sense;

/* A cost is guarded even where the claim is about another metric. */
typedef enum { AS_NO_COST, AS_ERROR_COST, AS_ALLOCATION_COST, AS_BYTE_COST, AS_TAIL_COST } as_cost;

typedef struct {
    as_sense sense;
    as_cost cost;
} as_meaning;

/* `unit` may be empty. `pattern` is that of the metric's --extract, or null. */
as_meaning as_meaning_of(const char *name, const char *unit, const char *pattern);

#endif
