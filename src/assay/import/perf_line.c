#include "assay/import/perf_line.h"

#include "assay/import/quantity.h"
#include "assay/import/text.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *scan_count(double *value, const char *text, char mark)
{
    const char *rest = as_after(text, "<not counted>");
    rest = rest ? rest : as_after(text, "<not supported>");
    *value = NAN;
    return rest ? rest : as_scan_number(value, text, mark);
}

/* Where digits are never grouped, whichever mark comes first is the decimal one. */
static char first_mark(const char *text)
{
    return text[strspn(text, AS_DIGITS)] == ',' ? ',' : '.';
}

static bool is_partial(const char *percentage)
{
    return isdigit((unsigned char)*percentage) && strtol(percentage, NULL, 10) < 100;
}

bool as_parse_perf_text(as_perf_line *out, const char *line, char mark)
{
    *out = (as_perf_line){0};
    const char *rest = scan_count(&out->value, line + strspn(line, AS_BLANKS), mark);
    char first[sizeof out->event] = "";
    if (!rest || sscanf(rest, " %127[^ \t#(] %127[^ \t#(]", first, out->event) < 1)
        return false;
    if (*out->event)
        snprintf(out->unit, sizeof out->unit, "%.31s", first);
    else
        memcpy(out->event, first, sizeof first);
    const char *bracket = strrchr(rest, '(');
    out->is_multiplexed = bracket && strstr(bracket, "%)") && is_partial(bracket + 1);
    out->is_mean = strstr(rest, "+-") != NULL;
    return isalpha((unsigned char)*first);
}

/* Returns the next field, or null. A raw event has separators of its own between its slashes. */
static const char *take_name(char *name, size_t size, const char *field, char separator)
{
    size_t length = 0;
    for (bool is_raw = false; field[length] && (is_raw || field[length] != separator); length++)
        is_raw ^= field[length] == '/';
    if (!field[length] || length >= size || isdigit((unsigned char)*field))
        return NULL;
    memcpy(name, field, length);
    return field + length + 1;
}

/* value,unit,event[,spread%],runtime,running%. Decimal commas are not quoted. */
bool as_parse_perf_csv(as_perf_line *out, const char *line)
{
    *out = (as_perf_line){0};
    const char mark = first_mark(line);
    const char *next = scan_count(&out->value, line, mark);
    if (!next)
        return false;
    while (next[-1] == '\t')
        next--;
    const char separator = *next;
    if (!separator || !strchr(",;|\t", separator))
        return false;
    next = take_name(out->unit, sizeof out->unit, next + 1, separator);
    next = next ? take_name(out->event, sizeof out->event, next, separator) : NULL;
    if (!next || !*out->event)
        return false;
    const char *spread_end = next + strspn(next, AS_DIGITS ".,");
    out->is_mean = spread_end[0] == '%' && spread_end[1] == separator;
    next = out->is_mean ? spread_end + 2 : next;
    const size_t runtime = strspn(next, AS_DIGITS);
    if (runtime == 0 || next[runtime] != separator)
        return false;
    const char *running = next + runtime + 1;
    const char *fraction = running + strspn(running, AS_DIGITS);
    out->is_multiplexed = is_partial(running);
    return (*fraction == '.' || *fraction == ',') && strspn(fraction + 1, AS_DIGITS) == 2;
}

/* With decimal commas, perf's JSON is not valid, so no JSON parser would do. */
static const char *find_value(const char *line, const char *quoted_key)
{
    const char *value = strstr(line, quoted_key);
    if (!value)
        return "";
    value += strlen(quoted_key);
    value += strspn(value, " :");
    return value + (*value == '"');
}

bool as_parse_perf_json(as_perf_line *out, const char *line)
{
    *out = (as_perf_line){.is_multiplexed = is_partial(find_value(line, "\"pcnt-running\"")),
                          .is_mean = strstr(line, "\"variance\"") != NULL};
    const char *count = find_value(line, "\"counter-value\"");
    sscanf(find_value(line, "\"unit\""), "%31[^\"]", out->unit);
    return as_after(line, "{\"counter-value\"") &&
           sscanf(find_value(line, "\"event\""), "%127[^\"]", out->event) == 1 &&
           scan_count(&out->value, count, first_mark(count));
}
