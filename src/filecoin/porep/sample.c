/* Every value is a function of its place, so a node that comes up twice agrees with itself.
 * Challenged nodes are odd and parents even, so no label depends on another that is computed. */
#include "filecoin/porep/sample.h"

#include "circuit/poseidon.h"
#include "filecoin/porep/phase1_write.h"

#include <sodium.h>
#include <stdlib.h>

typedef enum { REPLICA_ID, NODE, PARENT, DATA, LABEL, TREE_D, TREE_C, TREE_R } purpose;

/* A path being filled in, and the node that it has reached. */
typedef struct {
    ph_path *path;
    ph_scalar value;
} climber;

/* Filecoin keeps 254 bits of a digest. */
static ph_scalar truncated_sha256(const void *message, size_t size)
{
    ph_scalar digest;
    crypto_hash_sha256((uint8_t *)&digest, message, size);
    digest.word[PH_SCALAR_WORDS - 1] &= UINT64_MAX >> 2;
    return digest;
}

static ph_scalar invent(purpose what, uint64_t where, uint64_t detail)
{
    const uint64_t place[] = {what, where, detail};
    return truncated_sha256(place, sizeof place);
}

static uint64_t invent_even_node(const ph_sector *sector, purpose what, uint64_t where,
                                 uint64_t detail)
{
    return invent(what, where, detail).word[0] & (ph_power_of_two(sector->index_bits) - 2);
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
    return truncated_sha256(message, sizeof message);
}

static void invent_challenge(const ph_phase1 *phase1, ph_challenge *challenge, size_t number)
{
    const ph_sector *sector = phase1->sector;
    const uint64_t node = invent_even_node(sector, NODE, number, 0) + 1;
    challenge->node = challenge->in_d.index = challenge->in_r.index = node;
    challenge->column.path.index = node;
    challenge->data = invent(DATA, node, 0);
    for (size_t i = 0; i < PH_PARENTS; i++) {
        ph_column *parent = &challenge->parents[i];
        parent->path.index = invent_even_node(sector, PARENT, node, i);
        for (unsigned layer = 0; layer < sector->layers; layer++)
            parent->labels[layer] = invent(LABEL, parent->path.index, layer);
    }
    for (unsigned layer = 0; layer < sector->layers; layer++)
        challenge->column.labels[layer] = label_of(phase1, challenge, layer);
}

typedef struct {
    const ph_scalar_field *field;
    purpose which;
    ph_tree tree;
    climber *climbers;
    size_t count;
} sparse_tree;

static int compare_leaves(const void *a, const void *b)
{
    const uint64_t first = ((const climber *)a)->path->index;
    const uint64_t second = ((const climber *)b)->path->index;
    return (first > second) - (first < second);
}

/* Takes the climbers that share the first one's next node up to it. Returns how many did. */
static size_t climb(const sparse_tree *t, climber *first, unsigned position, size_t siblings_below)
{
    const unsigned bits = ph_level_bits(t->tree, position);
    const size_t arity = ph_power_of_two(bits);
    const uint64_t parent = first->path->index >> position >> bits;
    ph_scalar children[PH_MOST_ARITY];
    for (size_t i = 0; i < arity; i++)
        children[i] = invent(t->which, parent * arity + i, position);
    climber *end = first;
    for (; end < t->climbers + t->count && end->path->index >> position >> bits == parent; end++)
        children[(end->path->index >> position) % arity] = end->value;
    const ph_scalar hash = t->tree.kind == PH_SHA256_TREE
                               ? truncated_sha256(children, arity * sizeof *children)
                               : ph_poseidon_value(t->field, children, arity);
    for (climber *c = first; c < end; c++) {
        const size_t own = (c->path->index >> position) % arity;
        for (size_t i = 0; i + 1 < arity; i++)
            c->path->siblings[siblings_below + i] = children[i + (i >= own)];
        c->value = hash;
    }
    return (size_t)(end - first);
}

static ph_scalar find_root(const sparse_tree *t)
{
    qsort(t->climbers, t->count, sizeof *t->climbers, compare_leaves);
    size_t siblings_below = 0;
    for (unsigned position = 0; position < t->tree.index_bits;) {
        for (size_t i = 0; i < t->count;)
            i += climb(t, &t->climbers[i], position, siblings_below);
        siblings_below += ph_power_of_two(ph_level_bits(t->tree, position)) - 1;
        position += ph_level_bits(t->tree, position);
    }
    return t->climbers[0].value;
}

static void add_leaves(sparse_tree *t, ph_challenge *challenge, unsigned layers)
{
    if (t->which == TREE_D) {
        t->climbers[t->count++] = (climber){&challenge->in_d, challenge->data};
    } else if (t->which == TREE_R) {
        climber *leaf = &t->climbers[t->count++];
        leaf->path = &challenge->in_r;
        t->field->add(&leaf->value, &challenge->column.labels[layers - 1], &challenge->data);
    }
    for (size_t i = 0; i <= PH_PARENTS && t->which == TREE_C; i++) {
        ph_column *column = i < PH_PARENTS ? &challenge->parents[i] : &challenge->column;
        t->climbers[t->count++] =
            (climber){&column->path, ph_poseidon_value(t->field, column->labels, layers)};
    }
}

static ph_status make_up(ph_phase1 *phase1, const ph_sector *sector, const ph_scalar_field *field,
                         ph_job *job)
{
    const size_t count = (size_t)sector->partitions * sector->challenges;
    PH_TRY(ph_buffer_create(&phase1->challenges, count, sizeof(ph_challenge), &job->error));
    ph_challenge *challenges = phase1->challenges.data;
    for (size_t i = 0; i < count; i++)
        invent_challenge(phase1, &challenges[i], i);

    ph_buffer climbers;
    PH_TRY(ph_buffer_create(&climbers, count * (PH_PARENTS + 1), sizeof(climber), &job->error));
    ph_scalar roots[TREE_R + 1];
    for (purpose which = TREE_D; which <= TREE_R; which++) {
        const ph_tree_kind kind = which == TREE_D ? PH_SHA256_TREE : PH_POSEIDON_TREE;
        sparse_tree t = {field, which, ph_sector_tree(sector, kind), climbers.data, 0};
        for (size_t i = 0; i < count; i++)
            add_leaves(&t, &challenges[i], sector->layers);
        roots[which] = find_root(&t);
    }
    ph_buffer_free(&climbers);
    phase1->comm_d = roots[TREE_D];
    phase1->comm_c = roots[TREE_C];
    phase1->comm_r_last = roots[TREE_R];
    phase1->comm_r = ph_poseidon_value(field, &roots[TREE_C], 2);
    return ph_job_poll(job);
}

ph_status ph_phase1_make_up(ph_phase1 *phase1, const ph_sector *sector,
                            const ph_scalar_field *field, ph_job *job)
{
    *phase1 = (ph_phase1){.sector = sector, .replica_id = invent(REPLICA_ID, 0, 0)};
    const ph_status status = make_up(phase1, sector, field, job);
    if (status != PH_OK)
        ph_phase1_free(phase1);
    return status;
}

ph_status ph_porep_write_sample(ph_output *output, const ph_sample_order *order, ph_job *job)
{
    ph_phase1 phase1;
    ph_job_phase(job, "trees");
    PH_TRY(ph_phase1_make_up(&phase1, order->sector, order->field, job));
    ph_job_phase(job, "write");
    const ph_status status = ph_phase1_write(output, &phase1, order->field, &job->error);
    ph_phase1_free(&phase1);
    return status;
}
