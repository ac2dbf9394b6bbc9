/* Every value is a function of its place, so a node that comes up twice agrees with itself. Only
 * the challenged nodes' labels are computed, and all others are invented. */
#include "filecoin/porep/sample.h"

#include "circuit/poseidon.h"
#include "filecoin/common/sample_sparse_tree.h"
#include "filecoin/porep/challenges.h"
#include "filecoin/porep/graph.h"
#include "filecoin/porep/phase1_write.h"

#include <stdlib.h>

typedef enum {
    REPLICA_ID,
    NODE,
    PARENT,
    DATA,
    LABEL,
    TREE_D,
    TREE_C,
    TREE_R,
    TICKET,
    SEED
} purpose;

/* A miner's data repeats after the nodes of the smallest sector. */
enum { PERIOD = 64, MOST_INDEX_BITS = 32 };

static uint64_t invent_even_node(const ph_sector *sector, purpose what, uint64_t where,
                                 uint64_t detail)
{
    return ph_invent(what, where, detail).word[0] & (ph_power_of_two(sector->index_bits) - 2);
}

static ph_scalar label_of(const ph_phase1 *phase1, const ph_challenge *challenge, unsigned layer)
{
    ph_scalar message[2 + PH_LABEL_PARENTS] = {phase1->replica_id};
    uint8_t *place = (uint8_t *)&message[1];
    memcpy(place, &(uint32_t){__builtin_bswap32(layer + 1)}, sizeof(uint32_t));
    memcpy(place + sizeof(uint32_t), &(uint64_t){__builtin_bswap64(challenge->node)},
           sizeof(uint64_t));
    for (size_t i = 0; i < PH_LABEL_PARENTS; i++)
        message[2 + i] = *ph_parent_label(challenge, layer, i);
    return ph_truncated_sha256(message, sizeof message);
}

static size_t challenge_count(const ph_phase1 *phase1)
{
    return (size_t)phase1->sector->partitions * phase1->sector->challenges;
}

static void set_node(ph_challenge *challenge, uint64_t node)
{
    challenge->node = challenge->in_d.index = challenge->in_r.index = node;
    challenge->column.path.index = node;
}

/* Challenged nodes are odd, and their parents even. */
static void open_any_nodes(ph_phase1 *phase1)
{
    phase1->seal.ticket[0] = phase1->seal.seed[0] = 1;
    phase1->replica_id = ph_invent(REPLICA_ID, 0, 0);
    for (size_t number = 0; number < challenge_count(phase1); number++) {
        ph_challenge *challenge = ph_challenge_at(phase1, 0, number);
        const uint64_t node = invent_even_node(phase1->sector, NODE, number, 0) + 1;
        set_node(challenge, node);
        challenge->data = ph_invent(DATA, node, 0);
        for (size_t i = 0; i < PH_PARENTS; i++)
            challenge->parents[i].path.index = invent_even_node(phase1->sector, PARENT, node, i);
    }
}

/* The challenges depend on comm_d, so tree D must be whole before any node is opened. Its leaves
 * repeat, so each level repeats too, and is kept as its first PERIOD nodes. */
typedef struct {
    ph_scalar levels[MOST_INDEX_BITS + 1][PERIOD];
} periodic_tree;

static void build_periodic_tree(periodic_tree *tree, unsigned index_bits)
{
    for (size_t i = 0; i < PERIOD; i++)
        tree->levels[0][i] = ph_invent(DATA, i, 0);
    for (unsigned level = 0; level < index_bits; level++) {
        for (size_t i = 0; i < PERIOD; i++)
            tree->levels[level + 1][i] =
                ph_truncated_sha256(&tree->levels[level][2 * i % PERIOD], 2 * sizeof(ph_scalar));
    }
}

static void open_true_nodes(ph_phase1 *phase1, uint64_t miner)
{
    const unsigned index_bits = phase1->sector->index_bits;
    periodic_tree tree;
    build_periodic_tree(&tree, index_bits);
    phase1->comm_d = tree.levels[index_bits][0];
    phase1->seal.number = 1;
    memcpy(phase1->seal.ticket, ph_invent(TICKET, 0, 0).word, sizeof phase1->seal.ticket);
    memcpy(phase1->seal.seed, ph_invent(SEED, 0, 0).word, sizeof phase1->seal.seed);
    phase1->replica_id = ph_replica_id(phase1, miner);

    const ph_graph graph = ph_graph_of(phase1->sector, phase1->seal.version);
    for (uint32_t number = 0; number < challenge_count(phase1); number++) {
        ph_challenge *challenge = ph_challenge_at(phase1, 0, number);
        const uint32_t node = ph_challenged_node(phase1, number);
        set_node(challenge, node);
        challenge->data = tree.levels[0][node % PERIOD];
        for (unsigned level = 0; level < index_bits; level++)
            challenge->in_d.siblings[level] = tree.levels[level][(node >> level ^ 1) % PERIOD];
        uint32_t parents[PH_PARENTS];
        ph_graph_parents(parents, &graph, node);
        for (size_t i = 0; i < PH_PARENTS; i++)
            challenge->parents[i].path.index = parents[i];
    }
}

/* Sets a parent's label in one layer. If that node is challenged, its label must be known. */
static void label_parent(const ph_phase1 *phase1, ph_column *parent, unsigned layer)
{
    parent->labels[layer] = ph_invent(LABEL, parent->path.index, layer);
    for (size_t number = 0; number < challenge_count(phase1); number++) {
        const ph_challenge *challenge = ph_challenge_at(phase1, 0, number);
        if (challenge->node == parent->path.index)
            parent->labels[layer] = challenge->column.labels[layer];
    }
}

static int compare_nodes(const void *a, const void *b)
{
    const uint64_t first = (*(ph_challenge *const *)a)->node;
    const uint64_t second = (*(ph_challenge *const *)b)->node;
    return (first > second) - (first < second);
}

/* One challenged node may be another's parent, so labels are found in the order of sealing: layer
 * by layer, and from the first node to the last. */
static ph_status label_nodes(ph_phase1 *phase1, ph_error *error)
{
    const size_t count = challenge_count(phase1);
    ph_buffer buffer;
    PH_TRY(ph_buffer_create(&buffer, count, sizeof(ph_challenge *), error));
    ph_challenge **sorted = buffer.data;
    for (size_t number = 0; number < count; number++)
        sorted[number] = ph_challenge_at(phase1, 0, number);
    qsort(sorted, count, sizeof(ph_challenge *), compare_nodes);
    for (unsigned layer = 0; layer < phase1->sector->layers; layer++) {
        for (ph_challenge **each = sorted; each < sorted + count; each++) {
            for (size_t i = 0; i < PH_DRG_PARENTS; i++)
                label_parent(phase1, &(*each)->parents[i], layer);
            (*each)->column.labels[layer] = label_of(phase1, *each, layer);
        }
        for (ph_challenge **each = sorted; each < sorted + count; each++) {
            for (size_t i = PH_DRG_PARENTS; i < PH_PARENTS; i++)
                label_parent(phase1, &(*each)->parents[i], layer);
        }
    }
    ph_buffer_free(&buffer);
    return PH_OK;
}

static void add_leaves(ph_sparse_tree *t, ph_challenge *challenge, unsigned layers)
{
    if (t->which == TREE_D) {
        t->climbers[t->count++] = (ph_climber){&challenge->in_d, challenge->data};
    } else if (t->which == TREE_R) {
        ph_climber *leaf = &t->climbers[t->count++];
        leaf->path = &challenge->in_r;
        t->field->add(&leaf->value, &challenge->column.labels[layers - 1], &challenge->data);
    }
    for (size_t i = 0; i <= PH_PARENTS && t->which == TREE_C; i++) {
        ph_column *column = i < PH_PARENTS ? &challenge->parents[i] : &challenge->column;
        t->climbers[t->count++] =
            (ph_climber){&column->path, ph_poseidon_value(t->field, column->labels, layers)};
    }
}

static ph_status make_up(ph_phase1 *phase1, uint64_t miner, const ph_scalar_field *field,
                         ph_job *job)
{
    const ph_sector *sector = phase1->sector;
    const size_t count = challenge_count(phase1);
    PH_TRY(ph_buffer_create(&phase1->challenges, count, sizeof(ph_challenge), &job->error));
    ph_challenge *challenges = phase1->challenges.data;
    if (miner)
        open_true_nodes(phase1, miner);
    else
        open_any_nodes(phase1);
    PH_TRY(label_nodes(phase1, &job->error));

    ph_buffer climbers;
    PH_TRY(ph_buffer_create(&climbers, count * (PH_PARENTS + 1), sizeof(ph_climber), &job->error));
    ph_scalar roots[TREE_R + 1] = {[TREE_D] = phase1->comm_d};
    for (purpose which = miner ? TREE_C : TREE_D; which <= TREE_R; which++) {
        const ph_tree_kind kind = which == TREE_D ? PH_SHA256_TREE : PH_POSEIDON_TREE;
        ph_sparse_tree t = {field, which, ph_sector_tree(sector, kind), climbers.data, 0};
        for (size_t i = 0; i < count; i++)
            add_leaves(&t, &challenges[i], sector->layers);
        roots[which] = ph_sparse_tree_root(&t);
    }
    ph_buffer_free(&climbers);
    phase1->comm_d = roots[TREE_D];
    phase1->comm_c = roots[TREE_C];
    phase1->comm_r_last = roots[TREE_R];
    phase1->comm_r = ph_poseidon_value(field, &roots[TREE_C], 2);
    return ph_job_poll(job);
}

ph_status ph_phase1_make_up(ph_phase1 *phase1, const ph_sector *sector, uint64_t miner,
                            const ph_scalar_field *field, ph_job *job)
{
    const ph_seal seal = {.has_version = true,
                          .has_number = true,
                          .has_ticket = true,
                          .has_seed = true,
                          .version = PH_SEAL_V1_1};
    *phase1 = (ph_phase1){.sector = sector, .seal = seal};
    const ph_status status = make_up(phase1, miner, field, job);
    if (status != PH_OK)
        ph_phase1_free(phase1);
    return status;
}

ph_status ph_porep_write_sample(ph_output *output, const ph_sample_order *order, ph_job *job)
{
    ph_phase1 phase1;
    ph_job_phase(job, "trees");
    PH_TRY(ph_phase1_make_up(&phase1, order->sector, order->miner, order->field, job));
    ph_job_phase(job, "write");
    const ph_status status = ph_phase1_write(output, &phase1, order->field, &job->error);
    ph_phase1_free(&phase1);
    return status;
}
