#include "base/log.h"

#include "base/json.h"
#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static const char *const LEVEL_NAMES[] = {"info", "warning", "error"};
static const char WARNING[] = "warning: ";

static bool is_json;

void ph_log_use_json(void)
{
    is_json = true;
}

bool ph_log_is_json(void)
{
    return is_json;
}

/* RFC 3339, in UTC and to the millisecond. */
static ph_label format_now(void)
{
    struct timespec now;
    struct tm parts;
    ph_label label;
    clock_gettime(CLOCK_REALTIME, &now);
    const size_t length =
        strftime(label.text, sizeof label.text, "%Y-%m-%dT%H:%M:%S", gmtime_r(&now.tv_sec, &parts));
    snprintf(label.text + length, sizeof label.text - length, ".%03ldZ", now.tv_nsec / 1000000);
    return label;
}

static void print_json(ph_log_level level, json_t *members, const char *message)
{
    const ph_label now = format_now();
    json_t *object = json_pack("{ss ss so}", "time", now.text, "level", LEVEL_NAMES[level],
                               "message", ph_json_text(message));
    json_object_update_missing(object, members);
    char *line = object ? json_dumps(object, JSON_COMPACT | JSON_REAL_PRECISION(15)) : NULL;
    json_decref(object);
    if (!line) {
        fprintf(stderr,
                "{\"time\":\"%s\",\"level\":\"error\","
                "\"message\":\"a line of the log was lost, because memory ran out\"}\n",
                now.text);
        return;
    }
    const size_t length = strlen(line);
    line[length] = '\n';
    fwrite(line, 1, length + 1, stderr);
    free(line);
}

PH_PRINTF(3, 0)
static void print_line(ph_log_level level, json_t *members, const char *format, va_list arguments)
{
    char text[2048];
    vsnprintf(text, sizeof text, format, arguments);
    ph_make_printable(text);
    if (!is_json)
        fprintf(stderr, "proofhouse: %s\n", text);
    else if (level == PH_LOG_INFO && strncmp(text, WARNING, strlen(WARNING)) == 0)
        print_json(PH_LOG_WARNING, members, text + strlen(WARNING));
    else
        print_json(level, members, text);
}

void ph_log(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line(PH_LOG_INFO, NULL, format, arguments);
    va_end(arguments);
}

void ph_log_at(ph_log_level level, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line(level, NULL, format, arguments);
    va_end(arguments);
}

void ph_log_with(ph_log_level level, json_t *members, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line(level, members, format, arguments);
    va_end(arguments);
    json_decref(members);
}
