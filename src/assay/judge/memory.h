/* The memory class, the guards on growth and headroom, and the claim to need less memory. */
#ifndef AS_JUDGE_MEMORY_H
#define AS_JUDGE_MEMORY_H

#include "assay/judge/finding.h"
#include "assay/record/record.h"

typedef enum {
    AS_NOT_APPLICABLE,
    AS_CAPACITY_ENABLING,
    AS_BOUNDARY_PROTECTING,
    AS_RESOURCE_REDUCING,
    AS_CLASS_COUNT,
} as_class;

extern const char *const AS_CLASS_NAMES[AS_CLASS_COUNT];

as_class as_classify(const as_case *c);

as_finding as_judge_memory_guards(const as_case *c);

/* `timed` is the largest case that both arms complete, or null. */
as_finding as_judge_memory_claim(const as_case *c, const as_case *timed, as_class classification);

#endif
