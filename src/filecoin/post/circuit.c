/* The circuit is repeated. `build` gives one copy's rows, and `fill` gives the same wires' values.
 */
#include "filecoin/post/circuit.h"

#include "circuit/poseidon.h"
#include "filecoin/post/post.h"

#include <inttypes.h>

static void build(ph_builder *builder, const void *data)
{
    static const ph_merkle_proof blank;
    const ph_vanilla *vanilla = ((const ph_partition *)data)->vanilla;
    const ph_number comm_r_last = ph_new_number(builder, &blank.root);
    const ph_number comm_c = ph_new_number(builder, &blank.root);
    const ph_number comm_r = ph_new_number(builder, &blank.root);
    ph_publish_number(builder, &comm_r);
    const ph_number hash = ph_poseidon(builder, (ph_number[]){comm_c, comm_r_last}, 2);
    ph_enforce_equal(builder, &comm_r, &hash);
    for (unsigned i = 0; i < ph_post_shape_of(vanilla->kind, vanilla->sector).paths_per_copy; i++) {
        const ph_number leaf = ph_new_number(builder, &blank.leaf);
        ph_merkle_inclusion(builder, ph_sector_tree(vanilla->sector, PH_POSEIDON_TREE),
                            &comm_r_last, &leaf, blank.path.index, blank.path.siblings);
    }
}

/* What one copy opens. */
typedef struct {
    const ph_post_sector *sector;
    const ph_merkle_proof *paths;
    unsigned first_challenge;
} opening;

/* Copies past the request's last sector repeat it. */
static opening opening_of(const ph_vanilla *vanilla, uint64_t copy)
{
    const ph_post *post = vanilla->opened;
    const ph_post_shape shape = ph_post_shape_of(vanilla->kind, vanilla->sector);
    const uint64_t last = ph_post_copies(shape, post->sector_count) - 1;
    const uint64_t path = ph_min(copy, last) * shape.paths_per_copy;
    return (opening){(const ph_post_sector *)post->sectors.data + path / shape.challenges,
                     (const ph_merkle_proof *)post->paths.data + path,
                     (unsigned)(path % shape.challenges)};
}

/* The wires whose equality the other rows leave open. */
typedef struct {
    uint32_t comm_r;
    uint32_t hash;
    uint32_t comm_r_last;
    uint32_t roots[PH_WINDOW_CHALLENGES];
    unsigned root_count;
} claims;

static void fill_commitments(claims *c, ph_copy_batch *batch, const opening *openings)
{
    const ph_scalar *given[3][PH_BATCH_COPIES];
    for (size_t k = 0; k < batch->count; k++) {
        given[0][k] = &openings[k].sector->comm_r_last;
        given[1][k] = &openings[k].sector->comm_c;
        given[2][k] = &openings[k].sector->comm_r;
    }
    c->comm_r_last = ph_batch_number(batch, given[0]);
    const uint32_t comm_c = ph_batch_number(batch, given[1]);
    c->comm_r = ph_batch_number(batch, given[2]);
    ph_batch_publish(batch, c->comm_r);
    c->hash = ph_batch_poseidon(batch, (uint32_t[]){comm_c, c->comm_r_last}, 2);
}

static uint32_t fill_path(ph_copy_batch *batch, ph_tree tree, const opening *openings,
                          unsigned number)
{
    const ph_scalar *leaves[PH_BATCH_COPIES];
    const ph_scalar *siblings[PH_BATCH_COPIES];
    uint64_t indices[PH_BATCH_COPIES];
    for (size_t k = 0; k < batch->count; k++) {
        const ph_merkle_proof *proof = &openings[k].paths[number];
        leaves[k] = &proof->leaf;
        siblings[k] = proof->path.siblings;
        indices[k] = proof->path.index;
    }
    return ph_batch_inclusion(batch, tree, ph_batch_number(batch, leaves), indices, siblings);
}

static ph_status check_claims(const claims *c, const ph_copy_batch *batch, size_t copy,
                              const opening *o, ph_error *error)
{
    if (!ph_batch_equal(batch, copy, c->comm_r, c->hash))
        return ph_fail(error, PH_INVALID,
                       "sector %" PRIu64 ": comm_r is not the hash of comm_c and comm_r_last",
                       o->sector->number);
    for (unsigned i = 0; i < c->root_count; i++) {
        if (!ph_batch_equal(batch, copy, c->roots[i], c->comm_r_last))
            return ph_fail(error, PH_INVALID,
                           "sector %" PRIu64
                           ", challenge %u: the leaf and Merkle path do not lead to comm_r_last",
                           o->sector->number, o->first_challenge + i);
    }
    return PH_OK;
}

static ph_status fill(ph_copy_batch *batch, const void *data, ph_error *error)
{
    const ph_vanilla *vanilla = ((const ph_partition *)data)->vanilla;
    const ph_tree tree = ph_sector_tree(vanilla->sector, PH_POSEIDON_TREE);
    opening openings[PH_BATCH_COPIES];
    for (size_t k = 0; k < PH_BATCH_COPIES; k++)
        openings[k] = opening_of(vanilla, batch->first + k);
    claims c = {.root_count = ph_post_shape_of(vanilla->kind, vanilla->sector).paths_per_copy};
    fill_commitments(&c, batch, openings);
    for (unsigned i = 0; i < c.root_count; i++)
        c.roots[i] = fill_path(batch, tree, openings, i);
    for (size_t k = 0; k < batch->count; k++)
        PH_TRY(check_claims(&c, batch, k, &openings[k], error));
    return PH_OK;
}

ph_circuit ph_post_circuit(const ph_partition *partition, const ph_scalar_field *field)
{
    const ph_vanilla *vanilla = partition->vanilla;
    const ph_post *post = vanilla->opened;
    const ph_post_shape shape = ph_post_shape_of(vanilla->kind, vanilla->sector);
    const ph_repetition repetition = {
        .count = ph_post_copies(shape, shape.sectors),
        .distinct = ph_post_copies(shape, post ? post->sector_count : shape.sectors),
        .fill = fill};
    return (ph_circuit){
        .field = field, .build = build, .data = partition, .repetition = repetition};
}

void ph_post_inputs(ph_scalar *inputs, const ph_partition *partition)
{
    const ph_vanilla *vanilla = partition->vanilla;
    const ph_post_shape shape = ph_post_shape_of(vanilla->kind, vanilla->sector);
    for (uint64_t copy = 0; copy < ph_post_copies(shape, shape.sectors); copy++) {
        const opening o = opening_of(vanilla, copy);
        *inputs++ = o.sector->comm_r;
        for (unsigned i = 0; i < shape.paths_per_copy; i++)
            *inputs++ = (ph_scalar){{o.paths[i].path.index}};
    }
}
