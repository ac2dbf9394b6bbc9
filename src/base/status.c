#include "base/status.h"

#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { KEPT_HEAD = 256, KEPT_TAIL = 760 };

const char *const PH_FAULT_NAMES[PH_FAULT_COUNT] = {"none", "input", "key", "machine"};

ph_fault ph_fault_of(ph_status status)
{
    switch (status) {
    case PH_OK:
    case PH_CANCELLED:
        return PH_NO_FAULT;
    case PH_INVALID:
    case PH_BAD_INPUT:
    case PH_BAD_ARGUMENT:
    case PH_FILE_EXISTS:
    case PH_NOT_FOUND:
    case PH_CONFLICT:
    case PH_TOO_LARGE:
        return PH_INPUT_FAULT;
    case PH_UNSAFE_KEY:
    case PH_BAD_KEY:
        return PH_KEY_FAULT;
    case PH_IO_ERROR:
    case PH_NO_MEMORY:
    case PH_DEVICE_ERROR:
    case PH_GENERATOR_ERROR:
    case PH_NO_SPACE:
    case PH_UNREACHABLE:
    case PH_OVER_BUDGET:
    case PH_STOPPING:
        break;
    }
    return PH_MACHINE_FAULT;
}

/* The first UTF-8 character that starts at or after `text`. */
static const char *next_character(const char *text)
{
    while (((unsigned char)*text & 0xc0) == 0x80)
        text++;
    return text;
}

/* Text that does not fit loses its middle, since the cause follows the long path. */
PH_PRINTF(2, 0) static void format_message(ph_error *error, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    const int length = vsnprintf(error->message, sizeof error->message, format, arguments);
    char *whole = NULL;
    if (length >= (int)sizeof error->message && vasprintf(&whole, format, again) == length) {
        snprintf(error->message, sizeof error->message, "%.*s...%s",
                 (int)(next_character(whole + KEPT_HEAD) - whole), whole,
                 next_character(whole + length - KEPT_TAIL));
        free(whole);
    }
    va_end(again);
}

void ph_error_set(ph_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    format_message(error, format, arguments);
    va_end(arguments);
    ph_make_printable(error->message);
}

void ph_error_prefix(ph_error *error, const char *format, ...)
{
    ph_error prefix;
    va_list arguments;
    va_start(arguments, format);
    format_message(&prefix, format, arguments);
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
