#include "base/cgroup.h"

#include <stdio.h>
#include <string.h>

static bool lists(char *controllers, const char *wanted)
{
    while (controllers) {
        if (strcmp(strsep(&controllers, ","), wanted) == 0)
            return true;
    }
    return false;
}

bool ph_cgroup_find(char path[PATH_MAX], const char *membership, const char *controller)
{
    FILE *file = fopen(membership, "re");
    if (!file)
        return false;
    bool is_found = false;
    char line[PATH_MAX];
    while (!is_found && fgets(line, sizeof line, file)) { /* ID:CONTROLLERS:PATH */
        char *rest = line;
        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":");
        const char *group = strsep(&rest, "\n");
        is_found = group && group[0] == '/' && lists(controllers, controller);
        if (is_found)
            snprintf(path, PATH_MAX, "%s", group);
    }
    fclose(file);
    return is_found;
}
