/* The log of a program that keeps running. Each call prints one line on standard error, with one
 * write. A line must hold no witness, token, password or whole id of a job. */
#ifndef PH_BASE_LOG_H
#define PH_BASE_LOG_H

#include "base/status.h"

#include <jansson.h>
#include <stdbool.h>

typedef enum { PH_LOG_INFO, PH_LOG_WARNING, PH_LOG_ERROR } ph_log_level;

/* Makes each later line a JSON object. Call it before any thread starts. */
void ph_log_use_json(void);
bool ph_log_is_json(void);

/* The level is PH_LOG_INFO, unless the text starts with "warning: ". In JSON, the level takes the
 * place of that word. */
void ph_log(const char *format, ...) PH_PRINTF(1, 2);

/* Only JSON shows the level. */
void ph_log_at(ph_log_level level, const char *format, ...) PH_PRINTF(2, 3);

/* As ph_log_at, but in JSON the line also has the members of this object. It consumes the object,
 * which may be null. */
void ph_log_with(ph_log_level level, json_t *members, const char *format, ...) PH_PRINTF(3, 4);

#endif
