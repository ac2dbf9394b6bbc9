/* Nodes' numbers are public inputs, so messages may give them. */
#include "filecoin/porep/phase1_check.h"

#include "filecoin/porep/challenges.h"
#include "filecoin/porep/graph.h"

#include <inttypes.h>

static ph_status require_seal(const ph_seal *seal, ph_error *error)
{
    if (!seal->has_number)
        return ph_fail(error, PH_BAD_INPUT,
                       "the challenges depend on the sector's number, which is missing. Add "
                       "\"SectorNum\" to the phase-1 output, or \"sector_number\" to a request.");
    if (!seal->has_ticket || !seal->has_seed)
        return ph_fail(error, PH_BAD_INPUT,
                       "the challenges depend on \"%s\", which must be there once, as a list of 32 "
                       "numbers from 0 to 255",
                       seal->has_ticket ? "seed" : "ticket");
    return PH_OK;
}

static bool has_true_replica_id(const ph_phase1 *phase1, uint64_t miner)
{
    const ph_scalar derived = ph_replica_id(phase1, miner);
    return ph_scalar_equal(&derived, &phase1->replica_id);
}

static ph_status check_replica_id(ph_phase1 *phase1, uint64_t miner, ph_error *error)
{
    ph_seal *seal = &phase1->seal;
    for (ph_seal_version each = 0; !seal->has_version && each < PH_SEAL_VERSION_COUNT; each++) {
        seal->version = each;
        seal->has_version = has_true_replica_id(phase1, miner);
    }
    if (has_true_replica_id(phase1, miner))
        return PH_OK;
    return ph_fail(error, PH_INVALID,
                   "replica_id is not the one that the network derives for sector %" PRIu64
                   " of miner %" PRIu64 ". Either the sector is another miner's, or its number, "
                   "ticket, comm_d or registered_proof is wrong.",
                   seal->number, miner);
}

static ph_status check_node(const ph_challenge *challenge, uint32_t node, ph_error *error)
{
    const struct {
        const char *name;
        uint64_t node;
    } opened[] = {
        {"comm_d_proofs", challenge->in_d.index},
        {"comm_r_last_proof", challenge->in_r.index},
        {"c_x", challenge->column.path.index},
        {"labeling_proofs[0]", challenge->node},
    };
    for (size_t i = 0; i < PH_LENGTH(opened); i++) {
        if (opened[i].node != node)
            return ph_fail(error, PH_INVALID,
                           "%s opens node %" PRIu64
                           ", but with this seed the network challenges node %" PRIu32,
                           opened[i].name, opened[i].node, node);
    }
    return PH_OK;
}

static ph_status check_challenge(const ph_challenge *challenge, const ph_graph *graph,
                                 uint32_t node, ph_error *error)
{
    PH_TRY(check_node(challenge, node, error));
    uint32_t parents[PH_PARENTS];
    ph_graph_parents(parents, graph, node);
    for (size_t i = 0; i < PH_PARENTS; i++) {
        const bool is_drg = i < PH_DRG_PARENTS;
        if (challenge->parents[i].path.index != parents[i])
            return ph_fail(error, PH_INVALID,
                           "%s_parents[%zu] opens node %" PRIu64
                           ", but that parent of node %" PRIu32 " is node %" PRIu32,
                           is_drg ? "drg" : "exp", is_drg ? i : i - PH_DRG_PARENTS,
                           challenge->parents[i].path.index, node, parents[i]);
    }
    return PH_OK;
}

ph_status ph_phase1_check(ph_phase1 *phase1, uint64_t miner, ph_error *error)
{
    PH_TRY(require_seal(&phase1->seal, error));
    PH_TRY(check_replica_id(phase1, miner, error));
    const ph_sector *sector = phase1->sector;
    const ph_graph graph = ph_graph_of(sector, phase1->seal.version);
    for (unsigned k = 0; k < sector->partitions; k++) {
        for (unsigned i = 0; i < sector->challenges; i++) {
            const uint32_t node = ph_challenged_node(phase1, k * sector->challenges + i);
            const ph_status status =
                check_challenge(ph_challenge_at(phase1, k, i), &graph, node, error);
            if (status != PH_OK) {
                ph_error_prefix(error, "partition %u, challenge %u: ", k, i);
                return status;
            }
        }
    }
    return PH_OK;
}
