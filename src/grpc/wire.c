#include "grpc/wire.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

ph_grpc_code ph_grpc_code_of(ph_status status)
{
    switch (status) {
    case PH_OK:
        return PH_GRPC_OK;
    case PH_CANCELLED:
        return PH_GRPC_CANCELLED;
    case PH_NOT_FOUND:
        return PH_GRPC_NOT_FOUND;
    case PH_TOO_LARGE:
    case PH_NO_SPACE:
    case PH_NO_MEMORY:
        return PH_GRPC_RESOURCE_EXHAUSTED;
    case PH_STOPPING:
    case PH_UNREACHABLE:
        return PH_GRPC_UNAVAILABLE;
    default:
        break;
    }
    if (status == PH_OVER_BUDGET || ph_fault_of(status) == PH_KEY_FAULT)
        return PH_GRPC_FAILED_PRECONDITION;
    return ph_fault_of(status) == PH_INPUT_FAULT ? PH_GRPC_INVALID_ARGUMENT : PH_GRPC_INTERNAL;
}

bool ph_grpc_parse_timeout(double *seconds, const char *text)
{
    enum { MOST_DIGITS = 8 };
    static const char UNITS[] = "HMSmun";
    static const double SECONDS[] = {3600, 60, 1, 1e-3, 1e-6, 1e-9};
    const size_t digits = strspn(text, "0123456789");
    const char *unit = text[digits] ? strchr(UNITS, text[digits]) : NULL;
    if (digits == 0 || digits > MOST_DIGITS || !unit || text[digits + 1])
        return false;
    *seconds = (double)strtoul(text, NULL, 10) * SECONDS[unit - UNITS];
    return true;
}

bool ph_is_grpc_type(const char *text)
{
    static const char TYPE[] = "application/grpc", SUFFIX[] = "+proto";
    if (strncmp(text, TYPE, strlen(TYPE)) != 0)
        return false;
    text += strlen(TYPE);
    text += strncmp(text, SUFFIX, strlen(SUFFIX)) == 0 ? strlen(SUFFIX) : 0;
    return !*text || *text == ';';
}

/* HTTP/2 forbids a space at either end of a value. */
void ph_grpc_encode_message(ph_grpc_message *encoded, const ph_error *error)
{
    char *out = encoded->text;
    for (const char *next = error->message; *next; next++) {
        const unsigned char byte = (unsigned char)*next;
        const bool is_at_end = next == error->message || !next[1];
        if (byte < ' ' || byte > '~' || byte == '%' || (byte == ' ' && is_at_end))
            out += snprintf(out, sizeof "%00", "%%%02X", byte);
        else
            *out++ = *next;
    }
    *out = '\0';
}
