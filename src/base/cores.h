/* How many cores, and how much memory, this process may use. */
#ifndef PH_BASE_CORES_H
#define PH_BASE_CORES_H

#include <stdint.h>

/* The lesser of the affinity mask and the cgroup's quota. At least 1. */
unsigned ph_usable_cores(void);

/* The tightest CPU quota, rounded up to whole cores, on the cgroups (v1 or v2) listed in the file
 * `membership` and on their ancestors, under the mount point `root`. UINT_MAX if there is none. */
unsigned ph_cgroup_cores(const char *membership, const char *root);

/* The lesser of the machine's memory and the cgroup's limit, in bytes. */
uint64_t ph_usable_memory(void);

/* As ph_cgroup_cores, for the limit on memory. UINT64_MAX if there is none. */
uint64_t ph_cgroup_memory(const char *membership, const char *root);

#endif
