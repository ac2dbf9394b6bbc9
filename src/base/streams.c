#include "base/streams.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool ph_occupy_closed_streams(void)
{
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++) {
        if (fcntl(descriptor, F_GETFD) < 0 && open("/dev/null", O_RDONLY) < 0)
            return false;
    }
    return true;
}

ph_status ph_flush_standard_output(ph_error *error)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return PH_OK;
    return ph_fail_system(error, errno, "write", "standard output");
}

bool ph_can_draw_progress(void)
{
    const char *terminal = getenv("TERM");
    return isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0);
}
