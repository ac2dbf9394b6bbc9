/* Which of the arms in one file is the baseline. */
#ifndef AS_IMPORT_ROLE_H
#define AS_IMPORT_ROLE_H

#include "assay/import/batch.h"

/* The arm that a name such as "Before" or "new_time" stands for. AS_ARM_COUNT if it names neither,
 * or both. It goes by the role word alone, so "no patch" gives AS_CANDIDATE. */
as_arm_id as_role_in_name(const char *name);

/* Whether some wording could reverse the name's role word, as in "no patch" or "new cache off". */
bool as_may_reverse_role(const char *name);

/* The name without the word that gives its role, to free(). */
char *as_without_role(const char *name);

/* Whether --baseline-arm NAME means this batch. Go's "commit: abc" is also just "abc". */
bool as_is_named(const as_batch *batch, const char *name);

/* Chooses among two or more batches of one workload. Fails, and asks for --baseline-arm, where
 * neither that nor their names settle it. */
ph_status as_choose_baseline(const as_batch **baseline, const as_batch *const *batches,
                             size_t count, const as_plan *plan, ph_error *error);

#endif
