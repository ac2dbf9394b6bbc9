/* Quantities, as people type and read them. */
#ifndef AS_SUPPORT_UNITS_H
#define AS_SUPPORT_UNITS_H

#include <stdbool.h>

/* Times are held in seconds and sizes in bytes. Any other unit is only a name. */
#define AS_SECONDS "s"
#define AS_BYTES "B"
#define AS_PER_SECOND "/s"

/* Each reads a whole string that is finite and not negative. A bare number is seconds or bytes.
 * K, M, G and T are powers of 1024, with or without "iB" or "B". */
bool as_parse_seconds(double *seconds, const char *text);
bool as_parse_bytes(double *bytes, const char *text);
bool as_parse_percent(double *fraction, const char *text);
bool as_parse_number(double *number, const char *text);

/* Returned by value, so that `as_show(x, unit).text` can be an argument of printf. */
typedef struct {
    char text[64];
} as_shown;

/* In a unit that suits the size, with five significant digits. NaN is "not measured". */
as_shown as_show(double value, const char *unit);
/* The same, with a sign. */
as_shown as_show_change(double value, const char *unit);
/* 0.083 gives "8.30%", or "+8.30%". */
as_shown as_show_percent(double fraction);
as_shown as_show_percent_change(double fraction);

/* As the three above, with only the digits that are known. `reach` is half the width of the value's
 * interval. If it is zero or not finite, nothing is rounded away. */
as_shown as_round_value(double value, const char *unit, double reach);
as_shown as_round_change(double value, const char *unit, double reach);
as_shown as_round_percent(double fraction, double reach);
int as_percent_decimals(double reach);

/* Roughly, for a wait or an age: "40 s", "12 min". */
as_shown as_show_duration(double seconds);

/* As precise as as_show, but in minutes or hours where it is long. */
as_shown as_show_span(double seconds, bool has_sign);

#endif
