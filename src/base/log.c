#include "base/log.h"

#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>

void ph_log(const char *format, ...)
{
    char line[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    ph_make_printable(line);
    fprintf(stderr, "proofhouse: %s\n", line);
}
