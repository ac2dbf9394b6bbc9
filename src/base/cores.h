/* How many cores this process may use. */
#ifndef PH_BASE_CORES_H
#define PH_BASE_CORES_H

/* The lesser of the affinity mask and the cgroup's quota. At least 1. */
unsigned ph_usable_cores(void);

/* The tightest CPU quota, rounded up to whole cores, on the cgroups (v1 or v2) listed in the file
 * `membership` and on their ancestors, under the mount point `root`. UINT_MAX if there is none. */
unsigned ph_cgroup_cores(const char *membership, const char *root);

#endif
