/* The calling process's descendants, found through /proc. The caller is a subreaper, so a process
 * stays one of them even if it leaves its session or is orphaned. */
#ifndef AS_MEASURE_TREE_H
#define AS_MEASURE_TREE_H

#include <stdbool.h>
#include <sys/resource.h>
#include <sys/types.h>

/* Their resident bytes, where `oldest` is the first that was started. For several processes this is
 * the sum of their proportional set sizes, so that shared pages count once. */
double as_tree_memory(pid_t oldest);

/* Kills and reaps them all, adding to `usage` unless it is null. Returns how many were alive. */
unsigned as_kill_descendants(struct rusage *usage);

/* Whether a living process is `ancestor`, or one of its descendants. */
bool as_descends_from(pid_t pid, pid_t ancestor);

/* Adds up the times and context switches, and keeps the larger peak. */
void as_add_usage(struct rusage *total, const struct rusage *more);

#endif
