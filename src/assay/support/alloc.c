#include "assay/support/alloc.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *as_must(void *allocated)
{
    if (!allocated) {
        fputs("assay: out of memory\n", stderr);
        _Exit(2);
    }
    return allocated;
}

void *as_allocate(size_t count, size_t item_size)
{
    return as_must(calloc(count ? count : 1, item_size));
}

void *as_resize(void *array, size_t count, size_t item_size)
{
    return as_must(reallocarray(array, count ? count : 1, item_size));
}

char *as_copy(const char *text)
{
    return as_must(strdup(text));
}

char *as_format_list(const char *format, va_list arguments)
{
    char *text = NULL;
    return as_must(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *as_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = as_format_list(format, arguments);
    va_end(arguments);
    return text;
}

static void *allocate_for_json(size_t size)
{
    return as_must(malloc(size));
}

void as_route_json_allocation(void)
{
    json_set_alloc_funcs(allocate_for_json, free);
}

ph_status as_check_utf8(const char *text, ph_error *error)
{
    json_t *string = json_string(text);
    const int is_valid = string != NULL;
    json_decref(string);
    return is_valid ? PH_OK : ph_fail(error, PH_BAD_ARGUMENT, "\"%s\" is not valid UTF-8", text);
}
