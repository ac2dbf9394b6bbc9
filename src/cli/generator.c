#include "cli/generator.h"

#include "api/generator.h"
#include "base/quantity.h"

#include <stdlib.h>
#include <sys/stat.h>

static bool is_file(const char *path)
{
    struct stat about;
    return stat(path, &about) == 0 && S_ISREG(about.st_mode);
}

/* circom writes NAME.r1cs, NAME.sym and NAME_js/NAME.wasm. */
const char *cli_find_symbols(char room[PATH_MAX], const cli_run *run, const char *beside)
{
    if (run->options[CLI_SYMBOLS])
        return run->options[CLI_SYMBOLS];
    const char *slash = strrchr(beside, '/'), *name = slash ? slash + 1 : beside;
    const char *dot = strrchr(name, '.');
    if (!dot)
        return NULL;
    const int folder = (int)(name - beside), stem = (int)(dot - name);
    if (snprintf(room, PATH_MAX, "%.*s.sym", folder + stem, beside) < PATH_MAX && is_file(room))
        return room;
    const bool is_module = strcmp(dot, ".wasm") == 0;
    if (is_module &&
        snprintf(room, PATH_MAX, "%.*s../%.*s.sym", folder, beside, stem, name) < PATH_MAX &&
        is_file(room))
        return room;
    return NULL;
}

/* The XDG specification says to ignore a path that is not absolute. */
static const char *find_cache_folder(char room[PATH_MAX])
{
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    const bool has_cache = cache && cache[0] == '/';
    if (!has_cache && !(home && home[0] == '/'))
        return NULL;
    const int length = snprintf(room, PATH_MAX, "%s%s/proofhouse/tapes", has_cache ? cache : home,
                                has_cache ? "" : "/.cache");
    return length < PATH_MAX ? room : NULL;
}

/* A .sym that was found by its name is an input too, but the arguments' check did not know of it.
 */
static ph_status spare_symbols(const cli_run *run, const char *symbols, ph_error *error)
{
    for (size_t i = 0; symbols && i < run->command->output_count; i++)
        PH_TRY(ph_output_must_spare(run->files[run->command->input_count + i], symbols, error));
    return PH_OK;
}

proofhouse_status cli_open_generator(cli_run *run, proofhouse_generator **generator,
                                     const char *path)
{
    char symbols[PATH_MAX], cache[PATH_MAX];
    const char *timeout = run->options[CLI_TIMEOUT];
    const bool uses_cache = !run->options[CLI_NO_CACHE] && !run->options[CLI_LOG];
    proofhouse_generator_options options = {
        .size = sizeof options,
        .cache_folder = uses_cache ? find_cache_folder(cache) : NULL,
        .symbols = proofhouse_file(cli_find_symbols(symbols, run, path))};
    ph_error cause;
    const ph_status spared = spare_symbols(run, options.symbols.name, &cause);
    if (spared != PH_OK)
        return cli_result(run, spared, &cause);
    if (timeout && (!ph_parse_seconds(&options.timeout, timeout) || options.timeout <= 0))
        return cli_result(run,
                          ph_fail(&cause, PH_BAD_ARGUMENT,
                                  "--timeout takes a time such as 30s or 2h, not \"%.40s\"",
                                  timeout),
                          &cause);
    const proofhouse_status status = proofhouse_generator_open(
        generator, run->context, proofhouse_file(path), &options, run->monitor, &run->error);
    if (status == PROOFHOUSE_OK && run->options[CLI_LOG])
        ph_generator_log_to(*generator, stderr);
    return status;
}
