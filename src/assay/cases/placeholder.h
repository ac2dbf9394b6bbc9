/* {NAME} in the value of an option. */
#ifndef AS_CASES_PLACEHOLDER_H
#define AS_CASES_PLACEHOLDER_H

#include <jansson.h>
#include <stdbool.h>

/* A new text or list of texts, with `text` in place of each {name}. A boolean stays as it is. */
json_t *as_substitute(const json_t *value, const char *name, const char *text);

bool as_holds_placeholder(const json_t *value, const char *name);

/* ${name}, of which substitution would leave the dollar sign. */
bool as_holds_shell_variable(const json_t *value, const char *name);

#endif
