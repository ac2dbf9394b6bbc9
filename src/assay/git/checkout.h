/* Copies a revision, with its submodules, out of a repository that it only reads. Each copy is a
 * repository of its own that borrows the original's objects, so a build may ask git about it. */
#ifndef AS_GIT_CHECKOUT_H
#define AS_GIT_CHECKOUT_H

#include "assay/git/repository.h"

typedef struct {
    const as_bench *bench;
    const char *source; /* The user's working tree. Both paths are absolute. */
    const char *destination;
    const char *commit;
    /* Null for the commit alone. Otherwise the copy has the working tree's uncommitted and
     * untracked files, and this list gets the id of each tree that differs from its commit. */
    json_t *changed_trees;
    const json_t *own_files; /* Paths of what assay writes, which is no change of the user's. */
} as_checkout;

ph_status as_check_out(as_checkout checkout, ph_error *error);

#endif
