/* A change that someone claims, as --stated takes it. */
#ifndef AS_PLAN_STATED_H
#define AS_PLAN_STATED_H

#include <stdbool.h>

typedef enum { AS_STATED_PERCENT, AS_STATED_FACTOR, AS_STATED_SECONDS } as_statement_kind;
typedef enum {
    AS_STATED_EITHER_WAY,
    AS_STATED_LOWER,
    AS_STATED_HIGHER,
    AS_STATED_BETTER,
    AS_STATED_WORSE
} as_stated_way;

typedef struct {
    as_statement_kind kind;
    as_stated_way way;
    double size;     /* A fraction, a factor or seconds. It is never negative. */
    double rounding; /* Half of its last digit. */
} as_statement;

bool as_parse_statement(as_statement *statement, const char *text);

#endif
