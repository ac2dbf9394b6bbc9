#include "base/temporary.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

ph_status ph_open_temporary(int *descriptor, ph_error *error)
{
    const char *folder = getenv("TMPDIR");
    folder = folder && *folder ? folder : "/tmp";
    *descriptor = open(folder, O_TMPFILE | O_RDWR | O_EXCL | O_CLOEXEC, 0600);
    char path[PATH_MAX];
    if (*descriptor < 0 && snprintf(path, sizeof path, "%s/proofhouse-XXXXXX", folder) < PATH_MAX) {
        *descriptor = mkostemp(path, O_CLOEXEC);
        if (*descriptor >= 0)
            unlink(path);
    }
    return *descriptor >= 0 ? PH_OK : ph_fail_system(error, errno, "make", "a temporary file");
}

ph_status ph_open_memory_file(int *descriptor, ph_error *error)
{
    *descriptor = memfd_create("proofhouse", MFD_CLOEXEC);
    return *descriptor >= 0 ? PH_OK : ph_fail_system(error, errno, "make", "a file in memory");
}

ph_status ph_check_temporary_room(uint64_t bytes, ph_error *error)
{
    int descriptor;
    PH_TRY(ph_open_temporary(&descriptor, error));
    const int code = posix_fallocate(descriptor, 0, (off_t)bytes);
    close(descriptor);
    return code == 0 || code == EINTR ? PH_OK : ph_fail_system(error, code, "write in", "TMPDIR");
}
