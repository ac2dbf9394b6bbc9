#include "assay/support/units.h"

#include "base/integer.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

typedef struct {
    const char *suffix;
    double scale;
} scaled_unit;

static bool parse_with(double *value, const char *text, const scaled_unit *units, size_t count)
{
    char *rest = NULL;
    const double number = strtod(text, &rest);
    const bool is_decimal =
        rest != text && strspn(text, " +.0123456789eE-") >= (size_t)(rest - text);
    rest += strspn(rest, " ");
    for (size_t i = 0; is_decimal && i < count; i++) {
        if (strcasecmp(rest, units[i].suffix) == 0) {
            *value = number * units[i].scale;
            return isfinite(*value) && *value >= 0;
        }
    }
    return false;
}

bool as_parse_seconds(double *seconds, const char *text)
{
    static const scaled_unit units[] = {{"", 1},      {"ns", 1e-9}, {"us", 1e-6}, {"µs", 1e-6},
                                        {"ms", 1e-3}, {"s", 1},     {"min", 60},  {"h", 3600}};
    return parse_with(seconds, text, units, PH_LENGTH(units));
}

bool as_parse_bytes(double *bytes, const char *text)
{
#define MULTIPLE(letter, scale)                                                                    \
    {letter, scale}, {letter "B", scale},                                                          \
    {                                                                                              \
        letter "iB", scale                                                                         \
    }
    static const scaled_unit units[] = {{"", 1},
                                        {"B", 1},
                                        MULTIPLE("K", 0x1p10),
                                        MULTIPLE("M", 0x1p20),
                                        MULTIPLE("G", 0x1p30),
                                        MULTIPLE("T", 0x1p40)};
    return parse_with(bytes, text, units, PH_LENGTH(units));
}

bool as_parse_percent(double *fraction, const char *text)
{
    return parse_with(fraction, text, &(scaled_unit){"%", 0.01}, 1);
}

bool as_parse_number(double *number, const char *text)
{
    return parse_with(number, text, &(scaled_unit){"", 1}, 1);
}

/* The last of the rising units that is no larger than the value, or else the first. */
static scaled_unit choose(double size, const scaled_unit *units, size_t count)
{
    size_t i = 0;
    while (i + 1 < count && size >= units[i + 1].scale)
        i++;
    return units[i];
}

static scaled_unit choose_unit(double size, const char *unit)
{
    static const scaled_unit times[] = {{"ns", 1e-9}, {"µs", 1e-6}, {"ms", 1e-3}, {"s", 1}};
    static const scaled_unit sizes[] = {
        {"B", 1}, {"KiB", 0x1p10}, {"MiB", 0x1p20}, {"GiB", 0x1p30}, {"TiB", 0x1p40}};
    if (size > 0 && strcmp(unit, AS_SECONDS) == 0)
        return choose(size, times, PH_LENGTH(times));
    if (strcmp(unit, AS_BYTES) == 0)
        return choose(size, sizes, PH_LENGTH(sizes));
    return (scaled_unit){unit, 1};
}

static as_shown show(double value, const char *unit, bool has_sign)
{
    if (isnan(value))
        return (as_shown){"not measured"};
    if (isinf(value))
        return (as_shown){"unbounded"};
    const scaled_unit chosen = choose_unit(fabs(value), unit);
    const double number = value / chosen.scale;
    const char *sign = has_sign && number > 0 ? "+" : "";
    const char *gap = *chosen.suffix ? " " : "";
    as_shown shown;
    if (fabs(number) >= 1e5 && fabs(number) < 1e18)
        snprintf(shown.text, sizeof shown.text, "%s%.0f%s%.24s", sign, number, gap, chosen.suffix);
    else
        snprintf(shown.text, sizeof shown.text, "%s%.5g%s%.24s", sign, number, gap, chosen.suffix);
    return shown;
}

as_shown as_show(double value, const char *unit)
{
    return show(value, unit, false);
}

as_shown as_show_change(double value, const char *unit)
{
    return show(value, unit, true);
}

/* The power of ten of the last digit that is worth showing. */
static double last_known_digit(double reach)
{
    return floor(log10(reach / 2));
}

static as_shown show_rounded(double value, const char *unit, double reach, bool is_change)
{
    if (!(reach > 0) || !isfinite(reach + value) || value == 0)
        return show(value, unit, is_change);
    const scaled_unit chosen = choose_unit(fabs(value), unit);
    const double number = value / chosen.scale;
    const double first = floor(log10(fabs(number)));
    const double known = last_known_digit(reach / chosen.scale);
    /* A mean keeps two digits in any case. A change that is lost in the noise keeps one. */
    const double coarsest = is_change && first < known ? first : first - 1;
    const double last = fmax(first - 4, fmin(known, coarsest));
    const double rounded = pow(10, last) * round(number / pow(10, last));
    if (last < -9 || first > 15)
        return show(rounded * chosen.scale, unit, is_change);
    as_shown shown;
    snprintf(shown.text, sizeof shown.text, is_change ? "%+.*f%s%.24s" : "%.*f%s%.24s",
             (int)fmax(0, -last), rounded, *chosen.suffix ? " " : "", chosen.suffix);
    return shown;
}

as_shown as_round_value(double value, const char *unit, double reach)
{
    return show_rounded(value, unit, reach, false);
}

as_shown as_round_change(double value, const char *unit, double reach)
{
    return show_rounded(value, unit, reach, true);
}

int as_percent_decimals(double reach)
{
    return reach > 0 && isfinite(reach) ? (int)fmax(0, fmin(2, -last_known_digit(100 * reach))) : 2;
}

as_shown as_round_percent(double fraction, double reach)
{
    if (!isfinite(fraction) || fabs(fraction) > 1e15)
        return (as_shown){"unbounded"};
    const int decimals = as_percent_decimals(reach);
    const double percent = round(fraction * pow(10, 2 + decimals)) / pow(10, decimals);
    as_shown shown;
    snprintf(shown.text, sizeof shown.text, percent == 0 ? "%.*f%%" : "%+.*f%%", decimals,
             percent + 0.0);
    return shown;
}

as_shown as_show_span(double seconds, bool has_sign)
{
    if (fabs(seconds) >= 2 * 3600)
        return show(seconds / 3600, "h", has_sign);
    return fabs(seconds) >= 120 ? show(seconds / 60, "min", has_sign)
                                : show(seconds, AS_SECONDS, has_sign);
}

static as_shown show_percent(double fraction, bool has_sign)
{
    if (!isfinite(fraction) || fabs(fraction) > 1e15)
        return (as_shown){"unbounded"};
    as_shown shown;
    snprintf(shown.text, sizeof shown.text, has_sign ? "%+.2f%%" : "%.2f%%", 100 * fraction);
    return shown;
}

as_shown as_show_percent(double fraction)
{
    return show_percent(fraction, false);
}

as_shown as_show_percent_change(double fraction)
{
    return show_percent(fraction, true);
}

as_shown as_show_duration(double seconds)
{
    as_shown shown;
    if (seconds < 120)
        snprintf(shown.text, sizeof shown.text, "%.0f s", fmax(1, seconds));
    else if (seconds < 2 * 3600)
        snprintf(shown.text, sizeof shown.text, "%.0f min", seconds / 60);
    else if (seconds < 48 * 3600)
        snprintf(shown.text, sizeof shown.text, "%.1f h", seconds / 3600);
    else
        snprintf(shown.text, sizeof shown.text, "%.4g days", seconds / 86400);
    return shown;
}
