/* Stacks merged by their common callers, with a count of samples for each arm. */
#ifndef AS_PROFILE_CALL_TREE_H
#define AS_PROFILE_CALL_TREE_H

#include "assay/plan/plan.h"

enum { AS_DEEPEST_STACK = 128, AS_MOST_STORED_CALLS = 1000 };

typedef struct as_call {
    char *name;
    size_t depth;                 /* The root's is zero. */
    double samples[AS_ARM_COUNT]; /* In this call and all that it made. */
    struct as_call *caller;
    struct as_call *first_callee; /* They are in order of name. */
    struct as_call *next;
} as_call;

/* The root, which stands for the whole program. */
as_call *as_call_tree_create(void) __attribute__((returns_nonnull));
void as_call_tree_free(as_call *root);

/* Finds or adds one. */
as_call *as_callee(as_call *caller, const char *name);

/* Walks the tree, each caller before its callees. Null after the last. */
as_call *as_next_call(const as_call *call);

/* [depth, samples, name] for an arm's heaviest calls, in the order of that walk. */
json_t *as_call_tree_encode(const as_call *root, as_arm_id arm);

/* Adds such a list as an arm's counts, up to its first damaged entry. */
void as_call_tree_merge(as_call *root, as_arm_id arm, const json_t *calls);

#endif
