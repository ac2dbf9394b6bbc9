#include "base/status.h"

#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void ph_error_set(ph_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    ph_make_printable(error->message);
}

void ph_error_prefix(ph_error *error, const char *format, ...)
{
    ph_error prefix;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(prefix.message, sizeof prefix.message, format, arguments);
    va_end(arguments);
    const ph_error cause = *error;
    ph_error_set(error, "%s%s", prefix.message, cause.message);
}

void ph_error_set_system(ph_error *error, int code, const char *action, const char *name)
{
    char buffer[128];
#ifdef __GLIBC__
    const char *reason = strerror_r(code, buffer, sizeof buffer);
#else
    const char *reason = strerror_r(code, buffer, sizeof buffer) == 0 ? buffer : "unknown error";
#endif
    ph_error_set(error, "cannot %s %s: %s", action, name, reason);
}
