#include "filecoin/porep/kind.h"

#include "filecoin/common/request.h"
#include "filecoin/porep/circuit.h"
#include "filecoin/porep/phase1_check.h"
#include "filecoin/porep/phase1_read.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static const char KEY_PREFIX[] = "v28-stacked-proof-of-replication-";
static const char WEAKER_CHECK[] =
    "without the miner's id, the challenged nodes and their parents are taken\n"
    "from the input, so this check is weaker than Filecoin's verify_seal.";

/* The name ends in the hash of this description, which must be exactly Filecoin's. */
static ph_status key_name(char **name, const ph_sector *sector, ph_error *error)
{
    char description[512];
    snprintf(description, sizeof description,
             "layered_drgporep::PublicParams{ graph: stacked_graph::StackedGraph{"
             "expansion_degree: 8 base_graph: drgraph::BucketGraph{size: %" PRIu64
             "; degree: 6; hasher: poseidon_hasher} }, challenges: LayerChallenges { layers: %u, "
             "max_count: %u }, tree: %s }",
             ph_power_of_two(sector->index_bits), sector->layers, sector->challenges,
             ph_sector_tree_name(sector));
    return ph_filecoin_key_name(name, KEY_PREFIX, sector, "-sha256_hasher", description, error);
}

static unsigned partitions(const ph_sector *sector)
{
    return sector->partitions;
}

static ph_status read_phase1(ph_phase1 *phase1, const ph_filecoin_request *request, ph_job *job)
{
    if (request->phase1)
        return ph_phase1_read_document(phase1, request->phase1, job);
    if (request->proof_count != 1)
        return ph_fail(&job->error, PH_BAD_INPUT,
                       "a PoRep request has one vanilla proof: the output of seal commit phase 1");
    const ph_text *text = request->proofs;
    ph_input input;
    PH_TRY(ph_input_borrow(&input, "the vanilla proof", text->bytes, text->size, &job->error));
    const ph_status status = ph_phase1_read(phase1, &input, job);
    ph_input_close(&input);
    return status;
}

static void free_opened(void *opened)
{
    ph_phase1_free(opened);
    free(opened);
}

static ph_status check_nodes(ph_phase1 *phase1, const ph_filecoin_request *request, ph_error *error)
{
    ph_seal *seal = &phase1->seal;
    if (request->has_sector_number) {
        if (seal->has_number && seal->number != request->sector_number)
            return ph_fail(error, PH_BAD_INPUT,
                           "the request is for sector %" PRIu64
                           ", but its vanilla proof has SectorNum %" PRIu64,
                           request->sector_number, seal->number);
        seal->has_number = true;
        seal->number = request->sector_number;
    }
    return ph_phase1_check(phase1, request->miner, error);
}

static ph_status decode(ph_vanilla *vanilla, const ph_filecoin_request *request, ph_job *job)
{
    ph_phase1 *phase1 = calloc(1, sizeof *phase1);
    if (!phase1)
        return ph_fail_memory(&job->error);
    ph_status status = read_phase1(phase1, request, job);
    if (status == PH_OK && request->miner)
        status = check_nodes(phase1, request, &job->error);
    if (status != PH_OK) {
        free_opened(phase1);
        return status;
    }
    vanilla->sector = phase1->sector;
    vanilla->opened = phase1;
    vanilla->caveat = request->miner ? NULL : WEAKER_CHECK;
    return PH_OK;
}

static uint64_t opened_bytes(const ph_sector *sector)
{
    return ph_buffer_footprint((uint64_t)sector->partitions * sector->challenges *
                               sizeof(ph_challenge));
}

const ph_filecoin_kind ph_porep_kind = {
    .name = "porep",
    .title = "PoRep",
    .key_prefix = KEY_PREFIX,
    .key_name = key_name,
    .partitions = partitions,
    .input_count = ph_porep_input_count,
    .decode = decode,
    .free_opened = free_opened,
    .opened_bytes = opened_bytes,
    .circuit = ph_porep_partition_circuit,
    .inputs = ph_porep_partition_inputs,
};
