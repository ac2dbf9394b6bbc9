/* Members of JSON objects that may be damaged: each of these accepts anything. */
#ifndef AS_SUPPORT_FIELDS_H
#define AS_SUPPORT_FIELDS_H

#include <jansson.h>
#include <math.h>

/* NaN unless it is a number. */
static inline double as_number_of(const json_t *value)
{
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static inline double as_number_in(const json_t *object, const char *key)
{
    return as_number_of(json_object_get(object, key));
}

static inline double as_number_at(const json_t *array, size_t index)
{
    return as_number_of(json_array_get(array, index));
}

/* Empty unless it is a text. */
static inline const char *as_text_in(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

#endif
