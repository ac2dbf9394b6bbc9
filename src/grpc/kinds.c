#include "grpc/kinds.h"
#include "filecoin/kinds.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

const ph_cuzk_kind ph_cuzk_kinds[PH_CUZK_KIND_COUNT] = {
    [PH_CUZK_POREP] = {"porep", "porep-c2", "porep_c2", "porep", PH_NORMAL, INFINITY, {0}, 0},
    [PH_CUZK_SNAP] = {"snap", "snap-update", "snap_update", "snap", PH_NORMAL, INFINITY, {0}, 1},
    [PH_CUZK_WINDOW] = {"window", "window-post", "window_post", "wpost", PH_HIGH, 120, {5, 10}, 2},
    [PH_CUZK_WINNING] =
        {"winning", "winning-post", "winning_post", "winning", PH_URGENT, 1, {0}, 1},
};

static void set_id(ph_cuzk_circuit *circuit, const ph_cuzk_kind *kind, const ph_sector *sector)
{
    static const char *const SIZES[PH_SECTOR_COUNT] = {"2k", "8m", "512m", "32g", "64g"};
    snprintf(circuit->id, sizeof circuit->id, "%s-%s", kind->circuit_stem,
             SIZES[sector - ph_sectors]);
}

ph_status ph_cuzk_circuit_of(ph_cuzk_circuit *circuit, const ph_cuzk_kind *kind,
                             const ph_sector *sector, ph_error *error)
{
    const ph_filecoin_kind *ours = NULL;
    char *name = NULL;
    PH_TRY(ph_filecoin_kind_parse(&ours, kind->name, error));
    PH_TRY(ours->key_name(&name, sector, error));
    set_id(circuit, kind, sector);
    snprintf(circuit->key_name, sizeof circuit->key_name, "%s", name);
    free(name);
    return PH_OK;
}

ph_status ph_cuzk_circuit_parse(ph_cuzk_circuit *circuit, const char *id, ph_error *error)
{
    for (size_t k = 0; k < PH_CUZK_KIND_COUNT; k++) {
        for (size_t s = 0; s < PH_SECTOR_COUNT; s++) {
            set_id(circuit, &ph_cuzk_kinds[k], &ph_sectors[s]);
            if (strcmp(circuit->id, id) == 0)
                return ph_cuzk_circuit_of(circuit, &ph_cuzk_kinds[k], &ph_sectors[s], error);
        }
    }
    return ph_fail(
        error, PH_BAD_INPUT,
        "\"%.40s\" is no circuit_id. One is porep, snap, wpost or winning, and then -2k, "
        "-8m, -512m, -32g or -64g.",
        id);
}
