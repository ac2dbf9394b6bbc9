/* A PoSt's challenges depend on no commitment, so only the challenged paths need hashing. */
#include "filecoin/post/sample.h"

#include "circuit/poseidon.h"
#include "filecoin/common/sample_sparse_tree.h"
#include "filecoin/post/kind.h"

/* Sector n's tree is FIRST_TREE + n. */
enum { RANDOMNESS, COMM_C, LEAF, FIRST_TREE };

typedef struct {
    const ph_sample_order *order;
    ph_filecoin_request request;
    unsigned challenges;
    ph_post *post;
} sample;

static ph_filecoin_request request_of(const ph_sample_order *order)
{
    const unsigned type = order->kind == &ph_window_kind ? PH_WINDOW_V1_2 : PH_WINNING_V1;
    ph_filecoin_request request = {.kind = order->kind,
                                   .registered_proof =
                                       type + (uint64_t)(order->sector - ph_sectors),
                                   .miner = order->miner,
                                   .randomness.is_given = true};
    memcpy(request.randomness.bytes, ph_invent(RANDOMNESS, 0, 0).word,
           sizeof request.randomness.bytes);
    return request;
}

static ph_status make_up_sector(void *context, uint64_t position, unsigned worker, ph_error *error)
{
    (void)worker, (void)error;
    const sample *s = context;
    const ph_scalar_field *field = s->order->field;
    const uint64_t number = position + 1;
    ph_merkle_proof *proofs = (ph_merkle_proof *)s->post->paths.data + position * s->challenges;
    ph_climber climbers[PH_WINNING_CHALLENGES];
    for (unsigned i = 0; i < s->challenges; i++) {
        ph_path *path = &proofs[i].path;
        path->index = ph_post_challenged_node(&s->request, s->order->sector, position, number, i);
        proofs[i].leaf = ph_invent(LEAF, number, path->index);
        climbers[i] = (ph_climber){path, proofs[i].leaf};
    }
    const ph_tree tree = ph_sector_tree(s->order->sector, PH_POSEIDON_TREE);
    const ph_scalar comm_c = ph_invent(COMM_C, number, 0);
    const ph_scalar root = ph_sparse_tree_root(
        &(ph_sparse_tree){field, FIRST_TREE + number, tree, climbers, s->challenges});
    for (unsigned i = 0; i < s->challenges; i++)
        proofs[i].root = root;
    ((ph_post_sector *)s->post->sectors.data)[position] =
        (ph_post_sector){.number = number,
                         .comm_r = ph_poseidon_value(field, (ph_scalar[]){comm_c, root}, 2),
                         .comm_c = comm_c,
                         .comm_r_last = root};
    return PH_OK;
}

ph_status ph_post_make_up(ph_post **out, const ph_sample_order *order, size_t sector_count,
                          ph_job *job)
{
    const ph_post_shape shape = ph_post_shape_of(order->kind, order->sector);
    sample s = {order, request_of(order), shape.challenges, NULL};
    PH_TRY(ph_post_create(&s.post, shape, sector_count, &job->error));
    ph_job_expect(job, sector_count);
    const ph_status status = ph_job_run(job, sector_count, make_up_sector, &s);
    if (status == PH_OK)
        *out = s.post;
    else
        ph_post_free(s.post);
    return status;
}

static void write_sector(ph_bincode_writer *writer, const ph_post_sector *sector,
                         const ph_merkle_proof *proofs, unsigned count, const ph_sector *size)
{
    ph_bincode_write_u64(writer, sector->number);
    ph_bincode_write_scalar(writer, &sector->comm_r);
    ph_bincode_write_u64(writer, 1);
    ph_bincode_write_u64(writer, count);
    for (unsigned i = 0; i < count; i++)
        ph_bincode_write_merkle_proof(writer, &proofs[i], size, PH_POSEIDON_TREE);
    ph_bincode_write_scalar(writer, &sector->comm_c);
    ph_bincode_write_scalar(writer, &sector->comm_r_last);
}

ph_status ph_post_write_sample(ph_output *output, const ph_sample_order *order, ph_job *job)
{
    const ph_post_shape shape = ph_post_shape_of(order->kind, order->sector);
    ph_post *post = NULL;
    ph_job_phase(job, "trees");
    PH_TRY(ph_post_make_up(&post, order, shape.sectors, job));
    ph_job_phase(job, "write");
    ph_bincode_writer writer = {.error = &job->error};
    for (size_t i = 0; i < shape.sectors; i++)
        write_sector(&writer, (const ph_post_sector *)post->sectors.data + i,
                     (const ph_merkle_proof *)post->paths.data + i * shape.challenges,
                     shape.challenges, order->sector);
    ph_post_free(post);
    const ph_filecoin_request request = request_of(order);
    const ph_status status = ph_sample_write_request(output, &request, &writer, shape.sectors);
    ph_buffer_free(&writer.buffer);
    return status;
}
