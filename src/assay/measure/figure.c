#include "assay/measure/figure.h"

#include "assay/import/quantity.h"
#include "assay/import/text.h"
#include "assay/support/alloc.h"
#include "assay/support/units.h"
#include "base/integer.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NO_UNIT "none"

enum { LONGEST_FIGURE = 63, LONGEST_UNIT = 15 };

/* Commas may group thousands. Any other comma could be a decimal one, and stays. */
static void drop_group_commas(char *text)
{
    char *next = text + strspn(text, " +-");
    const size_t leading = strspn(next, AS_DIGITS);
    if (leading == 0 || leading > 3 || *next == '0')
        return;
    for (next += leading; *next == ',' && strspn(next + 1, AS_DIGITS) == 3; next += 3)
        memmove(next, next + 1, strlen(next));
}

/* Returns what follows the word. A plural is the same word. */
static const char *take_word(char word[LONGEST_UNIT + 1], const char *text)
{
    text += strspn(text, AS_BLANKS);
    size_t length = 0;
    while (isalpha((unsigned char)text[length]) || as_after(text + length, "\u00b5"))
        length += isalpha((unsigned char)text[length]) ? 1 : strlen("\u00b5");
    const size_t kept = length - (length > 3 && text[length - 1] == 's');
    const bool is_unit = length > 0 && kept <= LONGEST_UNIT;
    snprintf(word, LONGEST_UNIT + 1, "%.*s", is_unit ? (int)kept : LONGEST_UNIT,
             is_unit ? text : NO_UNIT);
    return text + length;
}

/* The word may have lost the s of its plural. */
static as_unit find_unit(const char *word)
{
    char plural[LONGEST_UNIT + 2];
    snprintf(plural, sizeof plural, "%.*ss", LONGEST_UNIT, word);
    const as_unit unit = as_find_unit(word);
    return unit.base || strlen(word) < 3 ? unit : as_find_unit(plural);
}

static const char *first_word(as_case *c, const as_metric *metric, const char *word,
                              bool is_outside)
{
    char *key =
        as_format(AS_PRINTED_UNIT "%s%s", metric->name, is_outside ? ", after its group" : "");
    if (!json_is_string(json_object_get(c->conditions, key)))
        as_case_note_condition(c, key, "%s", word);
    const char *first = json_string_value(json_object_get(c->conditions, key));
    free(key);
    return first ? first : word;
}

static double find_scale(as_case *c, const as_metric *metric, const char *word)
{
    const as_unit unit = find_unit(word);
    if (unit.base && strcmp(unit.base, metric->unit) == 0)
        return unit.scale;
    /* K, M and G are powers of 1024 only where the figure is known to be a size. */
    const char *multiples = "KMG";
    const char *multiple = word[1] ? NULL : strchr(multiples, word[0]);
    if (multiple && strcmp(metric->unit, AS_BYTES) == 0)
        return pow(1024, (double)(multiple - multiples + 1));
    const char *first = first_word(c, metric, word, false);
    if (strcmp(first, word) == 0)
        return 1;
    const as_unit wanted = find_unit(first);
    if (unit.base && wanted.base && strcmp(unit.base, wanted.base) == 0)
        return unit.scale / wanted.scale;
    as_case_note_deviation(c, "The unit of %s changes from %s to %s, which cannot be converted.",
                           metric->name, first, word);
    return NAN;
}

/* A pattern that leaves the unit out must not make 2 s look shorter than 900 ms. */
static double find_scale_after(as_case *c, const as_metric *metric, const char *following)
{
    char word[LONGEST_UNIT + 1];
    take_word(word, following);
    const as_unit unit = find_unit(word);
    if (!unit.base)
        return 1;
    const as_unit wanted = find_unit(first_word(c, metric, word, true));
    return wanted.base && strcmp(unit.base, wanted.base) == 0 ? unit.scale / wanted.scale : NAN;
}

/* Whether a pattern that ends with its group stopped inside a number, as (\d+) does in 1,200. */
static bool stops_in_number(const char *pattern, const char *following)
{
    const size_t digits = *following ? strspn(following + 1, AS_DIGITS) : 0;
    return pattern[strlen(pattern) - 1] == ')' &&
           ((*following == '.' && digits > 0) || (*following == ',' && digits == 3));
}

double as_read_figure(as_case *c, size_t metric, as_slice found, size_t bytes_after)
{
    const as_metric *m = &c->metrics[metric];
    char following[LONGEST_FIGURE + 1];
    snprintf(following, sizeof following, "%.*s", (int)ph_min(bytes_after, LONGEST_FIGURE),
             found.start + found.length);
    const size_t missed =
        found.length > 0 && stops_in_number(as_plan_extract_pattern(&c->plan, m->name), following)
            ? strspn(following, AS_DIGITS ",.")
            : 0;
    found.length += missed;
    char text[LONGEST_FIGURE + 1];
    snprintf(text, sizeof text, "%.*s", (int)ph_min(found.length, LONGEST_FIGURE), found.start);
    drop_group_commas(text);
    char *end = NULL;
    const double figure = strtod(text, &end);
    char word[LONGEST_UNIT + 1];
    const char *rest = take_word(word, end);
    /* As in 1,5 or 1:30 or 1m30s. */
    const bool is_cut_short = *end == ',' || *end == ':'
                                  ? isdigit((unsigned char)end[1])
                                  : isalpha((unsigned char)*end) && isdigit((unsigned char)*rest);
    if (end == text || is_cut_short || !isfinite(figure))
        return NAN;
    /* "12 ms" is a duration, but "12 MB/s" and "12 MB" need not be costs. */
    const char *base = find_unit(word).base;
    if (c->metrics[metric].sense == AS_UNKNOWN_SENSE && base && strcmp(base, AS_SECONDS) == 0 &&
        *rest != '/')
        as_case_set_sense(c, metric, AS_LOWER_IS_BETTER);
    return figure * find_scale(c, m, word) *
           (*end ? 1 : find_scale_after(c, m, following + missed));
}
