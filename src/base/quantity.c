#include "base/quantity.h"

#include "base/integer.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <strings.h>

static const char DIGITS[] = "0123456789";

bool ph_parse_count(uint64_t *count, const char *text)
{
    if (!*text || text[strspn(text, DIGITS)] != '\0')
        return false;
    errno = 0;
    *count = strtoull(text, NULL, 10);
    return errno == 0;
}

/* Returns what follows the number, or null. strtod alone would take signs, "nan" and hex. */
static const char *read_decimal(double *value, const char *text)
{
    const char *end = text + strspn(text, DIGITS);
    if (*end == '.')
        end += 1 + strspn(end + 1, DIGITS);
    char *parsed = NULL;
    *value = strtod(text, &parsed);
    return end > text && parsed == end ? end : NULL;
}

bool ph_parse_bytes(uint64_t *bytes, const char *text)
{
    static const char PREFIXES[] = "KMGT";
    double value = 0;
    const char *unit = read_decimal(&value, text);
    if (!unit)
        return false;
    const char *prefix = *unit ? strchr(PREFIXES, toupper((unsigned char)*unit)) : NULL;
    if (prefix) {
        value *= (double)ph_power_of_two(10 * (unsigned)(prefix - PREFIXES + 1));
        unit += strcasecmp(unit + 1, "iB") == 0 ? 2 : 1;
    }
    if ((*unit && strcasecmp(unit, "B") != 0) || value >= 0x1p63)
        return false;
    *bytes = (uint64_t)value;
    return true;
}

bool ph_parse_seconds(double *seconds, const char *text)
{
    static const struct {
        const char *name;
        double seconds;
    } UNITS[] = {{"", 1}, {"ms", 1e-3}, {"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86400}};
    double value = 0;
    const char *unit = read_decimal(&value, text);
    for (size_t i = 0; unit && i < PH_LENGTH(UNITS); i++) {
        if (strcmp(unit, UNITS[i].name) == 0) {
            *seconds = value * UNITS[i].seconds;
            return true;
        }
    }
    return false;
}
