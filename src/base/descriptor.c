#include "base/descriptor.h"

#include "base/integer.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int number_after(const char *folder, const char *path)
{
    if (strncmp(path, folder, strlen(folder)) != 0)
        return -1;
    const char *digits = path + strlen(folder);
    char *end = NULL;
    const unsigned long number = strtoul(digits, &end, 10);
    return end != digits && !*end && number <= INT_MAX ? (int)number : -1;
}

int ph_named_descriptor(const char *path)
{
    static const char *const standard[] = {"/dev/stdin", "/dev/stdout", "/dev/stderr"};
    for (size_t i = 0; i < PH_LENGTH(standard); i++) {
        if (strcmp(path, standard[i]) == 0)
            return (int)i;
    }
    const int number = number_after("/dev/fd/", path);
    return number >= 0 ? number : number_after("/proc/self/fd/", path);
}

bool ph_should_retry(int descriptor, short event)
{
    struct pollfd awaited = {.fd = descriptor, .events = event};
    return (errno == EAGAIN && poll(&awaited, 1, -1) > 0) || errno == EINTR;
}

int ph_write_all(int descriptor, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        const ssize_t written = write(descriptor, (const char *)bytes + done, size - done);
        if (written < 0 && errno != EINTR)
            return errno;
        done += written > 0 ? (size_t)written : 0;
    }
    return 0;
}
