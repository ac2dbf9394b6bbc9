/* The small text files of /proc and /sys. */
#ifndef AS_SUPPORT_KERNEL_FILES_H
#define AS_SUPPORT_KERNEL_FILES_H

#include <stdbool.h>

typedef struct {
    char text[4096];
} as_kernel_text;

/* The start of the file, without a final newline. Empty if it cannot be read. */
as_kernel_text as_read_kernel_file(const char *folder, const char *name);

/* Never creates the file. On failure, errno says why. */
bool as_write_kernel_file(const char *folder, const char *name, const char *text);

/* The number that follows the first `label`, or zero. */
double as_number_after(const char *text, const char *label);

/* The rest of the line after the first `label`, less any blanks and colon before it. */
as_kernel_text as_line_after(const char *text, const char *label);

#endif
