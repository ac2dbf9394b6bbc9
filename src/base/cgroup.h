/* Which cgroups a process is in. */
#ifndef PH_BASE_CGROUP_H
#define PH_BASE_CGROUP_H

#include <limits.h>
#include <stdbool.h>

#define PH_OWN_CGROUPS "/proc/self/cgroup"
#define PH_CGROUP_MOUNT "/sys/fs/cgroup"

/* Finds, in the file `membership`, the cgroup for a v1 controller, or for v2 if `controller` is
 * empty. Its path starts with a slash. */
bool ph_cgroup_find(char path[PATH_MAX], const char *membership, const char *controller);

#endif
