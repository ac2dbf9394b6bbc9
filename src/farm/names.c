#include "farm/names.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define TOKEN_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz-_" DIGITS

ph_subject ph_name(const char *format, ...)
{
    ph_subject subject;
    va_list arguments;
    va_start(arguments, format);
    // NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): a false alarm in a file built twice.
    vsnprintf(subject.text, sizeof subject.text, format, arguments);
    va_end(arguments);
    return subject;
}

ph_subject ph_task_name(const ph_address *address)
{
    return ph_name("%s.%s.%u", address->front, address->job, address->partition);
}

ph_subject ph_task_subject(const char *farm, const char *kind, const ph_address *address)
{
    return ph_name("%s.%s.%s", farm, kind, ph_task_name(address).text);
}

ph_subject ph_work_subject(const char *farm, const char *queue, const ph_address *address)
{
    return ph_name("%s.work.%s.%s", farm, queue, ph_task_name(address).text);
}

/* Removes the last token and its dot, and returns the token, or null if there is no dot. */
static const char *cut_last_token(char *subject)
{
    char *dot = strrchr(subject, '.');
    if (!dot)
        return NULL;
    *dot = '\0';
    return dot + 1;
}

bool ph_read_address(ph_address *address, const char *subject)
{
    ph_subject rest = ph_name(".%s", subject);
    if (strcmp(rest.text + 1, subject) != 0)
        return false;
    const char *number = cut_last_token(rest.text);
    if (!number || !*number || number[strspn(number, DIGITS)])
        return false;
    unsigned long partition = strtoul(number, NULL, 10);
    address->partition = (unsigned)partition;
    return partition < PH_MOST_PARTITIONS &&
           ph_copy_token(address->job, cut_last_token(rest.text)) &&
           ph_copy_token(address->front, cut_last_token(rest.text));
}

bool ph_is_token(const char *text)
{
    size_t length = strspn(text, TOKEN_CHARACTERS);
    return length > 0 && length < PH_TOKEN_SIZE && text[length] == '\0';
}

bool ph_copy_token(char token[PH_TOKEN_SIZE], const char *text)
{
    if (!text || !ph_is_token(text))
        return false;
    memcpy(token, text, strlen(text) + 1);
    return true;
}
