#include "assay/support/kernel_files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int open_in(const char *folder, const char *name, int mode)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return open(path, mode | O_CLOEXEC);
}

as_kernel_text as_read_kernel_file(const char *folder, const char *name)
{
    as_kernel_text content;
    const int file = open_in(folder, name, O_RDONLY);
    ssize_t size = file < 0 ? 0 : read(file, content.text, sizeof content.text - 1);
    if (size > 0 && content.text[size - 1] == '\n')
        size--;
    content.text[size > 0 ? size : 0] = '\0';
    if (file >= 0)
        close(file);
    return content;
}

bool as_write_kernel_file(const char *folder, const char *name, const char *text)
{
    const int file = open_in(folder, name, O_WRONLY);
    if (file < 0)
        return false;
    const bool is_written = write(file, text, strlen(text)) >= 0;
    const int code = errno;
    close(file);
    errno = code;
    return is_written;
}

double as_number_after(const char *text, const char *label)
{
    const char *found = strstr(text, label);
    return found ? strtod(found + strlen(label), NULL) : 0;
}

as_kernel_text as_line_after(const char *text, const char *label)
{
    const char *found = strstr(text, label);
    const char *rest = found ? found + strlen(label) : "";
    rest += strspn(rest, " \t:");
    as_kernel_text line;
    snprintf(line.text, sizeof line.text, "%.*s", (int)strcspn(rest, "\n"), rest);
    return line;
}
