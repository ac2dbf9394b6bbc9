#include "assay/import/quantity.h"

#include "assay/import/text.h"
#include "assay/support/units.h"
#include "base/integer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_NUMBER = 80 };

as_unit as_find_unit(const char *name)
{
    static const struct {
        const char *names;
        as_unit unit;
    } units[] = {
        {"s|sec|secs|second|seconds", {AS_SECONDS, 1}},
        {"ms|msec|millisecond|milliseconds", {AS_SECONDS, 1e-3}},
        {"us|\u00b5s|\u03bcs|usec|microsecond|microseconds", {AS_SECONDS, 1e-6}},
        {"ns|nsec|nanosecond|nanoseconds", {AS_SECONDS, 1e-9}},
        {"min|minutes", {AS_SECONDS, 60}},
        {"h|hours", {AS_SECONDS, 3600}},
        {"B|byte|bytes", {AS_BYTES, 1}},
        {"KB|KiB|kbytes", {AS_BYTES, 0x1p10}},
        {"MB|MiB", {AS_BYTES, 0x1p20}},
        {"GB|GiB", {AS_BYTES, 0x1p30}},
    };
    for (size_t i = 0; *name && i < PH_LENGTH(units); i++) {
        if (as_is_one_of(name, units[i].names))
            return units[i].unit;
    }
    return (as_unit){NULL, 1};
}

/* The digits after a group separator, or null. Indian groups have two, except for the last. */
static const char *next_group(const char *text, char mark)
{
    const char *const separators[] = {
        mark == '.' ? "," : ".", " ", "'", "\u00a0", "\u202f", "\u2019"};
    for (size_t i = 0; i < PH_LENGTH(separators); i++) {
        const char *group = as_after(text, separators[i]);
        const size_t digits = group ? strspn(group, AS_DIGITS) : 0;
        if (digits == 3 || (digits == 2 && *text == ',' && group[2] == ','))
            return group;
    }
    return NULL;
}

typedef struct {
    char text[LONGEST_NUMBER + 1];
    size_t length;
} numeral;

static const char *append(numeral *plain, const char *from, size_t count)
{
    if (plain->length + count <= LONGEST_NUMBER)
        memcpy(plain->text + plain->length, from, count);
    plain->length += count;
    return from + count;
}

static const char *append_digits(numeral *plain, const char *from)
{
    return append(plain, from, strspn(from, AS_DIGITS));
}

char *as_scan_number(double *value, const char *text, char mark)
{
    numeral plain = {0};
    const char *first = append(&plain, text, *text == '-' || *text == '+');
    const char *next = append_digits(&plain, first);
    const bool may_be_grouped = next > first && next - first <= 3 && *first != '0';
    while (may_be_grouped && next_group(next, mark))
        next = append_digits(&plain, next_group(next, mark));
    if (*next == mark && strspn(next + 1, AS_DIGITS) > 0) {
        append(&plain, ".", 1);
        next = append_digits(&plain, next + 1);
    }
    if (next == first)
        return NULL;
    if (*next == 'e' || *next == 'E') {
        const size_t lead = next[1] == '-' || next[1] == '+' ? 2 : 1;
        if (strspn(next + lead, AS_DIGITS) > 0)
            next = append_digits(&plain, append(&plain, next, lead));
    }
    *value = strtod(plain.text, NULL);
    if (plain.length > LONGEST_NUMBER || !isfinite(*value))
        return NULL;
    return (char *)next + strspn(next, AS_BLANKS);
}

bool as_scan_quantity(double *value, as_unit *unit, const char *text, char mark)
{
    const char *rest = as_scan_number(value, text, mark);
    if (!rest)
        return false;
    *unit = as_find_unit(rest);
    return !*rest || unit->base;
}

bool as_is_quantity(const char *text)
{
    double value;
    as_unit unit;
    return as_scan_quantity(&value, &unit, text, '.') || as_scan_quantity(&value, &unit, text, ',');
}
