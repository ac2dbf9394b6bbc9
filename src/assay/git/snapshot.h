/* Takes the user's uncommitted and untracked files into a checkout's index. */
#ifndef AS_GIT_SNAPSHOT_H
#define AS_GIT_SNAPSHOT_H

#include "assay/git/checkout.h"

/* `staging` is the user's repository, with the checkout's own index and objects. */
ph_status as_stage_working_tree(const as_checkout *checkout, as_repository staging,
                                ph_error *error);

#endif
