#include "filecoin/key_log.h"

#include "base/log.h"
#include "filecoin/kinds.h"
#include "filecoin/published.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { MOST_KINDS = 8 };

typedef struct {
    bool has_any;
    bool has_unpublished;
    /* For each kind, a bit for each size whose key is there under the name that requests pick. */
    unsigned sizes[MOST_KINDS];
} folder_keys;

static int is_params(const struct dirent *entry)
{
    const char *dot = strrchr(entry->d_name, '.');
    return entry->d_name[0] != '.' && dot && strcmp(dot, ".params") == 0;
}

/* Returns whether it is published. `sector` is the size that its name stands for, or null. */
static bool log_key(const ph_input *file, const char *name, const ph_filecoin_kind *kind,
                    const ph_sector *sector)
{
    ph_error error;
    ph_key_origin origin;
    if (ph_key_origin_read(&origin, file, &error) != PH_OK)
        ph_log("warning: %s", error.message);
    else if (!origin.has_params)
        ph_log("warning: %s is only a verifying key", name);
    else if (!origin.kind)
        ph_log("warning: the %s%s%s key is for development, and the network accepts no proof made "
               "with it: %s",
               sector ? sector->name : "", sector ? " " : "", kind->title, name);
    else if (sector && (origin.kind != kind || origin.sector != sector))
        ph_log("warning: the published %s %s key has the name of the %s %s key: %s",
               origin.sector->name, origin.kind->title, sector->name, kind->title, name);
    else {
        ph_log("the %s %s key is published: %s", origin.sector->name, origin.kind->title, name);
        return true;
    }
    return false;
}

/* A request picks its key by exactly this name. */
static bool find_name(const ph_filecoin_kind **kind, const ph_sector **sector, const char *name)
{
    char *expected = NULL;
    ph_error ignored;
    const bool is_exact =
        ph_filecoin_key_named(kind, sector, name) &&
        ph_filecoin_key_path(&expected, *kind, *sector, "", "params", &ignored) == PH_OK &&
        strcmp(expected, name) == 0;
    free(expected);
    return is_exact;
}

static void note_file(folder_keys *keys, const ph_input *file, const char *name)
{
    const ph_filecoin_kind *kind = NULL;
    const ph_sector *sector = NULL;
    const bool is_picked = find_name(&kind, &sector, name);
    /* Filecoin publishes keys for other circuits too, whose names also start with its version. */
    if (!kind && strncmp(name, "v28-", 4) != 0)
        kind = ph_filecoin_kind_of_key(file);
    if (!kind)
        return;
    keys->has_any = true;
    keys->has_unpublished |= !log_key(file, name, kind, sector);
    for (size_t k = 0; is_picked && k < MOST_KINDS && ph_filecoin_kinds[k]; k++) {
        if (ph_filecoin_kinds[k] == kind)
            keys->sizes[k] |= 1U << (sector - ph_sectors);
    }
}

static void note_entry(folder_keys *keys, const char *folder, const char *name)
{
    char path[PATH_MAX];
    struct stat about;
    if (snprintf(path, sizeof path, "%s/%s", folder, name) >= (int)sizeof path ||
        stat(path, &about) != 0 || !S_ISREG(about.st_mode))
        return;
    ph_input file;
    const ph_filecoin_kind *kind = NULL;
    const ph_sector *sector = NULL;
    ph_error error;
    if (ph_input_open(&file, path, &error) == PH_OK)
        note_file(keys, &file, name);
    else if (find_name(&kind, &sector, name))
        ph_log("warning: %s", error.message);
    ph_input_close(&file);
}

/* A provider needs only the sizes that it seals, which are taken to be those that have some key. */
static void log_missing(const folder_keys *keys)
{
    unsigned used = 0;
    for (size_t k = 0; k < MOST_KINDS; k++)
        used |= keys->sizes[k];
    if (!used)
        ph_log("warning: no key has Filecoin's name for it, so a job must name its key");
    for (size_t i = 0; i < PH_SECTOR_COUNT; i++) {
        char titles[128] = "";
        for (size_t k = 0; k < MOST_KINDS && ph_filecoin_kinds[k]; k++) {
            const size_t end = strlen(titles);
            if ((used & ~keys->sizes[k]) >> i & 1)
                snprintf(titles + end, sizeof titles - end, "%s%s", end ? ", " : "",
                         ph_filecoin_kinds[k]->title);
        }
        if (titles[0])
            ph_log("warning: missing keys for %s sectors: %s", ph_sectors[i].name, titles);
    }
}

ph_status ph_log_filecoin_keys(const char *folder, bool are_expected, ph_error *error)
{
    struct dirent **entries = NULL;
    const int count = scandir(folder, &entries, is_params, alphasort);
    if (count < 0)
        return ph_fail_system(error, errno, "read", folder);
    folder_keys keys = {0};
    for (int i = 0; i < count; i++) {
        note_entry(&keys, folder, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    if (!keys.has_any && are_expected)
        ph_log("warning: %s has none of Filecoin's parameters, so PoRep, SnapDeals, WindowPoSt and "
               "WinningPoSt will all be refused",
               folder);
    if (!keys.has_any)
        return PH_OK;
    log_missing(&keys);
    bool is_required = false;
    PH_TRY(ph_requires_published(&is_required, error));
    if (is_required && keys.has_unpublished)
        ph_log("warning: keys that are not published will be refused, because "
               "FIL_PROOFS_VERIFY_PRODUCTION_PARAMS is set");
    return PH_OK;
}
