/* What each of a plan's changes does to the judged metric, alone and with the others. */
#ifndef AS_JUDGE_EFFECTS_H
#define AS_JUDGE_EFFECTS_H

#include "assay/cases/variants.h"
#include "assay/judge/variants.h"

typedef enum {
    AS_ALONE,       /* The change, added to none. */
    AS_LAST,        /* The change, added to all the others. */
    AS_INTERACTION, /* What these changes do together, beyond every smaller group of them. */
    AS_REMAINDER,   /* Outside a factorial: all changes together, less the effects listed. */
    AS_EFFECT_KIND_COUNT,
} as_effect_kind;

typedef enum {
    AS_GAIN,
    AS_LOSS,
    AS_WITHIN_MARGIN,
    AS_NOT_SHOWN,
    AS_NOT_COMPARABLE, /* A configuration in it fails as_judge_configuration. */
    AS_EFFECT_RESULT_COUNT,
} as_effect_result;

extern const char *const AS_EFFECT_KIND_NAMES[AS_EFFECT_KIND_COUNT];
extern const char *const AS_EFFECT_RESULT_NAMES[AS_EFFECT_RESULT_COUNT];

typedef struct {
    as_effect_kind kind;
    as_change_set changes;
    as_comparison comparison; /* Its difference is the effect. */
    as_effect_result result;
} as_effect;

typedef struct {
    size_t count;
    double alpha; /* Of each interval, so that all of them hold together at AS_ALPHA. */
    as_effect effects[AS_MOST_CONFIGURATIONS + AS_MOST_CHANGES];
} as_effects;

/* None for a case without changes. */
as_effects as_find_effects(const as_case *c);

#endif
