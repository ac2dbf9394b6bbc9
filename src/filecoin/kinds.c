#include "filecoin/kinds.h"

#include "filecoin/common/params_layout.h"
#include "filecoin/porep/kind.h"
#include "filecoin/post/kind.h"
#include "filecoin/snap/kind.h"

#include <stdlib.h>

const ph_filecoin_kind *const ph_filecoin_kinds[] = {
    &ph_porep_kind, &ph_snap_kind, &ph_window_kind, &ph_winning_kind, NULL,
};

ph_status ph_filecoin_kind_parse(const ph_filecoin_kind **kind, const char *name, ph_error *error)
{
    for (const ph_filecoin_kind *const *each = ph_filecoin_kinds; *each; each++) {
        *kind = *each;
        if (strcmp((*each)->name, name) == 0)
            return PH_OK;
    }
    return ph_fail(error, PH_BAD_ARGUMENT,
                   "\"%.40s\" is no kind of proof. They are porep, snap, window and winning.",
                   name);
}

bool ph_filecoin_key_named(const ph_filecoin_kind **kind, const ph_sector **sector,
                           const char *path)
{
    for (const ph_filecoin_kind *const *each = ph_filecoin_kinds; *each; each++) {
        for (size_t i = 0; i < PH_SECTOR_COUNT && strstr(path, (*each)->key_prefix); i++) {
            char *name = NULL;
            ph_error ignored;
            const bool is_named =
                (*each)->key_name(&name, &ph_sectors[i], &ignored) == PH_OK && strstr(path, name);
            free(name);
            if (is_named) {
                *kind = *each;
                *sector = &ph_sectors[i];
                return true;
            }
        }
    }
    return false;
}

/* All of Filecoin's circuits share one format, but each kind has its own numbers of inputs. */
static const ph_filecoin_kind *kind_by_inputs(const ph_input *file)
{
    uint32_t big_endian_count = 0;
    ph_error ignored;
    if (ph_input_read(file, &big_endian_count, PH_CONSTANT_BYTES, sizeof big_endian_count,
                      &ignored) != PH_OK)
        return NULL;
    for (const ph_filecoin_kind *const *kind = ph_filecoin_kinds; *kind; kind++) {
        for (size_t i = 0; i < PH_SECTOR_COUNT; i++) {
            if (__builtin_bswap32(big_endian_count) == 1 + (*kind)->input_count(&ph_sectors[i]))
                return *kind;
        }
    }
    return NULL;
}

const ph_filecoin_kind *ph_filecoin_kind_of_key(const ph_input *file)
{
    const ph_filecoin_kind *kind = kind_by_inputs(file);
    const ph_sector *sector = NULL;
    return kind || ph_filecoin_key_named(&kind, &sector, file->name) ? kind : NULL;
}
