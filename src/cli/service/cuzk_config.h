/* Translates a cuzk.toml into options of `serve`. */
#ifndef PH_CLI_SERVICE_CUZK_CONFIG_H
#define PH_CLI_SERVICE_CUZK_CONFIG_H

#include "base/status.h"

#include <jansson.h>

typedef struct {
    json_t *options; /* An array of words such as "--keys=/data/zk/params". */
    json_t *unused;  /* An object of the file's keys that have no meaning here. */
} ph_cuzk_config;

ph_status ph_cuzk_config_read(ph_cuzk_config *config, const char *path, ph_error *error);
/* The same for a text in memory, without the file's name in messages. */
ph_status ph_cuzk_config_parse(ph_cuzk_config *config, const char *text, size_t size,
                               ph_error *error);
void ph_cuzk_config_free(ph_cuzk_config *config);

/* Logs the options, and the keys that were not used. */
void ph_cuzk_config_log(const ph_cuzk_config *config, const char *path);

/* Gives a command line, to free(), in which the options come before those of `argv`, which then
 * override them. It borrows the words. */
ph_status ph_cuzk_config_prepend(char ***words, const ph_cuzk_config *config, char **argv,
                                 ph_error *error);

#endif
