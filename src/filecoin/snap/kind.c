#include "filecoin/snap/kind.h"

#include "filecoin/snap/circuit.h"
#include "filecoin/snap/decode.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static const char KEY_PREFIX[] = "v28-empty-sector-update-";

/* The name ends in the hash of this description, which must be exactly Filecoin's. */
static ph_status key_name(char **name, const ph_sector *sector, ph_error *error)
{
    char description[128];
    snprintf(description, sizeof description,
             "empty_sector_update::PublicParams{ sector_nodes: %" PRIu64 " }",
             ph_power_of_two(sector->index_bits));
    return ph_filecoin_key_name(name, KEY_PREFIX, sector, "", description, error);
}

static unsigned partitions(const ph_sector *sector)
{
    const ph_snap_shape shape = ph_snap_shape_of(sector);
    return ph_snap_partitions(&shape);
}

static size_t input_count(const ph_sector *sector)
{
    (void)sector;
    return PH_SNAP_INPUTS;
}

static ph_status decode(ph_vanilla *vanilla, const ph_filecoin_request *request, ph_job *job)
{
    static const unsigned TYPES[] = {0};
    const ph_sector *sector = NULL;
    PH_TRY(ph_request_sector(&sector, request, TYPES, PH_LENGTH(TYPES), &job->error));
    ph_snap_update *update = malloc(sizeof *update);
    const ph_status status =
        update ? ph_snap_decode(update, sector, request, &job->error) : ph_fail_memory(&job->error);
    if (status != PH_OK) {
        free(update);
        return status;
    }
    vanilla->sector = sector;
    vanilla->opened = update;
    vanilla->caveat = NULL;
    return PH_OK;
}

static void free_opened(void *opened)
{
    ph_snap_update *update = opened;
    ph_buffer_free(&update->partitions);
    free(update);
}

static uint64_t opened_bytes(const ph_sector *sector)
{
    return ph_buffer_footprint(partitions(sector) * sizeof(ph_snap_partition));
}

const ph_filecoin_kind ph_snap_kind = {
    .name = "snap",
    .title = "SnapDeals",
    .key_prefix = KEY_PREFIX,
    .key_name = key_name,
    .partitions = partitions,
    .input_count = input_count,
    .decode = decode,
    .free_opened = free_opened,
    .opened_bytes = opened_bytes,
    .circuit = ph_snap_circuit,
    .inputs = ph_snap_inputs,
};
