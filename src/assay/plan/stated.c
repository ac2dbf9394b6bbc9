#include "assay/plan/stated.h"

#include "assay/support/alloc.h"
#include "assay/support/units.h"
#include "base/integer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const struct {
    const char *word;
    as_stated_way way;
} ENDINGS[] = {
    {"faster", AS_STATED_BETTER},  {"as fast", AS_STATED_BETTER}, {"speedup", AS_STATED_BETTER},
    {"better", AS_STATED_BETTER},  {"slower", AS_STATED_WORSE},   {"as slow", AS_STATED_WORSE},
    {"slowdown", AS_STATED_WORSE}, {"worse", AS_STATED_WORSE},    {"lower", AS_STATED_LOWER},
    {"less", AS_STATED_LOWER},     {"higher", AS_STATED_HIGHER},  {"more", AS_STATED_HIGHER},
};

/* Removes the ending, and any blanks before it, if the text has it. */
static bool cut_ending(char *text, const char *ending)
{
    size_t length = strlen(text);
    if (length < strlen(ending) || strcasecmp(text + length - strlen(ending), ending) != 0)
        return false;
    length -= strlen(ending);
    while (length > 0 && text[length - 1] == ' ')
        length--;
    text[length] = '\0';
    return true;
}

static bool parse_size(as_statement *statement, char *text)
{
    if (cut_ending(text, "x") || cut_ending(text, "\u00d7") || cut_ending(text, "times")) {
        statement->kind = AS_STATED_FACTOR;
        const bool has_sign = statement->way == AS_STATED_LOWER && *text == '-';
        return !has_sign && as_parse_number(&statement->size, text) && statement->size > 0;
    }
    text += *text == '-';
    statement->kind = AS_STATED_PERCENT;
    if (as_parse_percent(&statement->size, text))
        return true;
    statement->kind = AS_STATED_SECONDS;
    return !as_parse_number(&statement->size, text) && as_parse_seconds(&statement->size, text);
}

bool as_parse_statement(as_statement *statement, const char *text)
{
    char *rest = as_copy(text);
    *statement = (as_statement){.way = *text == '-'   ? AS_STATED_LOWER
                                       : *text == '+' ? AS_STATED_HIGHER
                                                      : AS_STATED_EITHER_WAY};
    for (size_t i = 0; statement->way == AS_STATED_EITHER_WAY && i < PH_LENGTH(ENDINGS); i++) {
        if (cut_ending(rest, ENDINGS[i].word))
            statement->way = ENDINGS[i].way;
    }
    const bool is_valid = parse_size(statement, rest);
    const double typed = fabs(strtod(rest, NULL));
    const char *point = strchr(rest, '.');
    const double last_digit = pow(10, point ? -(double)strspn(point + 1, "0123456789") : 0);
    const double unit = typed > 0                              ? statement->size / typed
                        : statement->kind == AS_STATED_PERCENT ? 0.01
                                                               : 0;
    statement->rounding = 0.5001 * last_digit * unit;
    free(rest);
    return is_valid;
}
