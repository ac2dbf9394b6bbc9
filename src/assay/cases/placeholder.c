#include "assay/cases/placeholder.h"

#include "assay/support/alloc.h"
#include "base/json.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    char *placeholder;
    const char *value;
} binding;

static json_t *substitute_text(const json_t *value, binding with)
{
    const char *rest = json_string_value(value);
    if (!rest)
        return json_incref((json_t *)value);
    char *text = NULL;
    size_t size = 0;
    FILE *out = as_must(open_memstream(&text, &size));
    for (const char *found; (found = strstr(rest, with.placeholder));
         rest = found + strlen(with.placeholder))
        fprintf(out, "%.*s%s", (int)(found - rest), rest, with.value);
    fputs(rest, out);
    fclose(out);
    json_t *result = ph_json_text(as_must(text));
    free(text);
    return result;
}

json_t *as_substitute(const json_t *value, const char *name, const char *text)
{
    const binding with = {as_format("{%s}", name), text};
    json_t *result = json_is_array(value) ? json_array() : substitute_text(value, with);
    for (size_t i = 0; i < json_array_size(value); i++)
        json_array_append_new(result, substitute_text(json_array_get(value, i), with));
    free(with.placeholder);
    return result;
}

bool as_holds_shell_variable(const json_t *value, const char *name)
{
    char *variable = as_format("${%s}", name);
    bool holds = json_is_string(value) && strstr(json_string_value(value), variable);
    for (size_t i = 0; i < json_array_size(value); i++) {
        const char *text = json_string_value(json_array_get(value, i));
        holds = holds || (text && strstr(text, variable));
    }
    free(variable);
    return holds;
}

bool as_holds_placeholder(const json_t *value, const char *name)
{
    json_t *without = value ? as_substitute(value, name, "") : NULL;
    const bool holds = value && !json_equal(without, value);
    json_decref(without);
    return holds;
}
