#include "cli/service/cuzk_config.h"

#include "base/cores.h"
#include "base/integer.h"
#include "base/log.h"
#include "base/quantity.h"
#include "base/text.h"
#include "base/unicode.h"
#include "cli/service/toml.h"

#include <stdio.h>
#include <stdlib.h>

enum { LARGEST_FILE = 64 << 10 };

typedef struct {
    ph_cuzk_config *config;
    json_t *taken; /* Keeps the values that have left `config->unused`. */
    ph_error *error;
} translation;

/* Gives the key's value, or null if the file lacks it, and marks the key as used. */
static const json_t *take(const translation *t, const char *key)
{
    json_t *value = json_object_get(t->config->unused, key);
    if (!value || json_array_append(t->taken, value) != 0)
        return NULL;
    json_object_del(t->config->unused, key);
    return value;
}

/* These two leave `out` as it is if the file lacks the key. */
static ph_status take_text(const char **out, const translation *t, const char *key)
{
    const json_t *value = take(t, key);
    if (value && json_string_length(value) == 0)
        return ph_fail(t->error, PH_BAD_INPUT, "%s must be a text in quotes, and not empty", key);
    *out = value ? json_string_value(value) : *out;
    return PH_OK;
}

static bool is_count(const json_t *value)
{
    return json_is_integer(value) && json_integer_value(value) >= 0;
}

static ph_status take_count(json_int_t *out, const translation *t, const char *key)
{
    const json_t *value = take(t, key);
    if (value && !is_count(value))
        return ph_fail(t->error, PH_BAD_INPUT, "%s must be a whole number from 0, without quotes",
                       key);
    *out = value ? json_integer_value(value) : *out;
    return PH_OK;
}

/* Takes over the word, which is null if memory ran out. */
static ph_status add(const translation *t, json_t *word)
{
    return json_array_append_new(t->config->options, word) == 0 ? PH_OK : ph_fail_memory(t->error);
}

/* These two have cuzk's defaults, since Curio and the parameters are where cuzk had them. */
static ph_status translate_places(const translation *t)
{
    const char *address = "unix:///run/curio/cuzk.sock", *folder = "/data/zk/params";
    PH_TRY(take_text(&address, t, "daemon.listen"));
    PH_TRY(take_text(&folder, t, "srs.param_cache"));
    PH_TRY(add(t, json_sprintf("--grpc=%s", address)));
    return add(t, json_sprintf("--keys=%s", folder));
}

/* Unlike in our options, GB and MB are powers of ten. */
static ph_status parse_size(uint64_t *bytes, const char *key, const char *text,
                            const char *alternative, ph_error *error)
{
    static const struct {
        const char *name;
        uint64_t bytes;
    } UNITS[] = {{"", 1}, {"MiB", 1 << 20}, {"GiB", 1 << 30}, {"MB", 1000000}, {"GB", 1000000000}};
    char digits[21] = "", unit[5] = "", extra = 0;
    uint64_t count = 0;
    const int found = sscanf(text, " %20[0-9] %4s %c", digits, unit, &extra);
    for (size_t i = 0; i < PH_LENGTH(UNITS) && found < 3; i++) {
        if (strcmp(unit, UNITS[i].name) == 0 && ph_parse_count(&count, digits) &&
            !__builtin_mul_overflow(count, UNITS[i].bytes, bytes))
            return PH_OK;
    }
    return ph_fail(error, PH_BAD_INPUT,
                   "%s is \"%s\", and must be %sa whole number of GiB, MiB, GB, MB or bytes", key,
                   text, alternative);
}

static ph_status translate_memory(const translation *t)
{
    static const char BUDGET[] = "memory.total_budget", MARGIN[] = "memory.safety_margin";
    const char *budget = "auto", *margin = NULL;
    uint64_t bytes = 0;
    PH_TRY(take_text(&budget, t, BUDGET));
    if (strcmp(budget, "auto") != 0) {
        PH_TRY(parse_size(&bytes, BUDGET, budget, "\"auto\" or ", t->error));
    } else {
        PH_TRY(take_text(&margin, t, MARGIN));
        if (!margin)
            return PH_OK;
        PH_TRY(parse_size(&bytes, MARGIN, margin, "", t->error));
        const uint64_t usable = ph_usable_memory();
        if (bytes >= usable)
            return ph_fail(t->error, PH_BAD_INPUT, "%s leaves nothing of this machine's %s", MARGIN,
                           ph_format_bytes(usable).text);
        bytes = usable - bytes;
    }
    return add(t, json_sprintf("--memory-limit=%llu", (unsigned long long)bytes));
}

static ph_status translate_devices(const translation *t)
{
    enum { MOST = 32 };
    const json_t *devices = take(t, "gpus.devices");
    const size_t count = json_array_size(devices);
    bool is_valid = !devices || (json_is_array(devices) && count <= MOST);
    char list[MOST * sizeof ",9223372036854775807"] = "";
    for (size_t i = 0; i < count && is_valid; i++) {
        const json_t *device = json_array_get(devices, i);
        is_valid = is_count(device);
        snprintf(list + strlen(list), sizeof list - strlen(list), "%s%" JSON_INTEGER_FORMAT,
                 i ? "," : "", json_integer_value(device));
    }
    if (!is_valid)
        return ph_fail(t->error, PH_BAD_INPUT,
                       "gpus.devices must be a list of up to %d numbers, such as [0, 1]", MOST);
    return count ? add(t, json_sprintf("--backend=cuda:%s", list)) : PH_OK;
}

static ph_status translate_count(const translation *t, const char *key, json_int_t least,
                                 const char *option, const char *unit)
{
    json_int_t count = -1;
    PH_TRY(take_count(&count, t, key));
    return count < least
               ? PH_OK
               : add(t, json_sprintf("%s=%" JSON_INTEGER_FORMAT "%s", option, count, unit));
}

static ph_status translate_pipeline(const translation *t)
{
    const json_t *is_enabled = take(t, "pipeline.enabled");
    if (is_enabled && !json_is_boolean(is_enabled))
        return ph_fail(t->error, PH_BAD_INPUT, "pipeline.enabled must be true or false");
    if (json_is_false(is_enabled))
        return add(t, json_string("--lookahead=0"));
    return translate_count(t, "pipeline.synthesis_lookahead", 0, "--lookahead", "");
}

static ph_status translate(const translation *t)
{
    PH_TRY(translate_places(t));
    PH_TRY(translate_memory(t));
    PH_TRY(translate_devices(t));
    PH_TRY(translate_count(t, "synthesis.threads", 1, "--threads", ""));
    PH_TRY(translate_count(t, "scheduler.max_batch_size", 1, "--batch-size", ""));
    PH_TRY(translate_count(t, "scheduler.max_batch_wait_ms", 0, "--batch-wait", "ms"));
    return translate_pipeline(t);
}

ph_status ph_cuzk_config_parse(ph_cuzk_config *config, const char *text, size_t size,
                               ph_error *error)
{
    *config = (ph_cuzk_config){0};
    PH_TRY(ph_toml_parse(&config->unused, text, size, error));
    config->options = json_array();
    const translation t = {.config = config, .taken = json_array(), .error = error};
    const ph_status status = config->options && t.taken ? translate(&t) : ph_fail_memory(error);
    json_decref(t.taken);
    if (status != PH_OK)
        ph_cuzk_config_free(config);
    return status;
}

ph_status ph_cuzk_config_read(ph_cuzk_config *config, const char *path, ph_error *error)
{
    ph_input file;
    ph_buffer text = {0};
    size_t size = 0;
    PH_TRY(ph_input_open(&file, path, error));
    ph_status status = file.size <= LARGEST_FILE
                           ? ph_read_whole_text(&text, &size, &file, error)
                           : ph_fail(error, PH_BAD_INPUT, "%s is over %s, so it is not a cuzk.toml",
                                     path, ph_format_bytes(LARGEST_FILE).text);
    ph_input_close(&file);
    PH_TRY(status);
    status = ph_cuzk_config_parse(config, text.data, size, error);
    ph_buffer_free(&text);
    if (status != PH_OK)
        ph_error_prefix(error, "%s: ", path);
    return status;
}

void ph_cuzk_config_free(ph_cuzk_config *config)
{
    json_decref(config->options);
    json_decref(config->unused);
    *config = (ph_cuzk_config){0};
}

void ph_cuzk_config_log(const ph_cuzk_config *config, const char *path)
{
    char options[768] = "";
    for (size_t i = 0; i < json_array_size(config->options); i++)
        snprintf(options + strlen(options), sizeof options - strlen(options), " %s",
                 json_string_value(json_array_get(config->options, i)));
    ph_log("%s gives%s", path, options);
    for (void *key = json_object_iter(config->unused); key;
         key = json_object_iter_next(config->unused, key))
        ph_log("%s: %s has no meaning here, and is ignored", path, json_object_iter_key(key));
}

ph_status ph_cuzk_config_prepend(char ***words, const ph_cuzk_config *config, char **argv,
                                 ph_error *error)
{
    const size_t added = json_array_size(config->options);
    size_t count = 1;
    while (argv[count])
        count++;
    *words = calloc(count + added + 1, sizeof **words);
    if (!*words)
        return ph_fail_memory(error);
    (*words)[0] = argv[0];
    for (size_t i = 0; i < added; i++)
        (*words)[1 + i] = (char *)json_string_value(json_array_get(config->options, i));
    memcpy(*words + 1 + added, argv + 1, (count - 1) * sizeof *argv);
    return PH_OK;
}
