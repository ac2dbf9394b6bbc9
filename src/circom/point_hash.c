#include "circom/point_hash.h"

#include "base/ordered.h"

enum { BLOCK = 1024 };

/* Reversing a whole coordinate also puts its imaginary part first. */
void ph_encode_for_hash(const ph_group *group, void *point)
{
    ph_point plain = {{0}};
    memcpy(&plain, point, group->point_bytes);
    group->to_plain(&plain, &plain);
    const size_t words = group->point_bytes / 2 / sizeof(uint64_t);
    for (size_t i = 0; i < 2 * words; i++) {
        const size_t mirrored = (i < words ? words : 3 * words) - 1 - i;
        const uint64_t word = __builtin_bswap64(plain.word[mirrored]);
        memcpy((uint8_t *)point + i * sizeof word, &word, sizeof word);
    }
}

void ph_hash_start(ph_point_hasher *hasher)
{
    /* This lets libsodium pick its vector code. Without it, the hash is only slower. */
    const int is_ready = sodium_init();
    (void)is_ready;
    crypto_generichash_init(hasher, NULL, 0, sizeof(ph_ceremony_hash));
}

void ph_hash_bytes(ph_point_hasher *hasher, const void *bytes, size_t size)
{
    crypto_generichash_update(hasher, bytes, size);
}

void ph_hash_point(ph_point_hasher *hasher, const ph_group *group, const ph_point *point)
{
    ph_point encoded = *point;
    ph_encode_for_hash(group, &encoded);
    ph_hash_bytes(hasher, &encoded, group->point_bytes);
}

ph_ceremony_hash ph_hash_so_far(const ph_point_hasher *hasher)
{
    ph_point_hasher copy = *hasher;
    ph_ceremony_hash hash;
    crypto_generichash_final(&copy, hash.bytes, sizeof hash);
    return hash;
}

typedef struct {
    ph_encoded_taker *take;
    void *context;
    const ph_group *group;
    const ph_point_source *points;
} stream;

static ph_status encode_block(void *context, void *block, size_t *size, uint64_t index,
                              unsigned worker, ph_error *error)
{
    (void)worker;
    const stream *s = context;
    const size_t count = ph_min(BLOCK, s->points->count - index * BLOCK);
    PH_TRY(s->points->read(s->points->data, block, index * BLOCK, count, error));
    *size = count * s->group->point_bytes;
    for (size_t offset = 0; offset < *size; offset += s->group->point_bytes)
        ph_encode_for_hash(s->group, (uint8_t *)block + offset);
    return PH_OK;
}

static ph_status take_block(void *context, const void *block, size_t size, ph_error *error)
{
    const stream *s = context;
    return s->take(s->context, block, size, error);
}

ph_status ph_encode_points(ph_encoded_taker *take, void *context, const ph_group *group,
                           const ph_point_source *points, ph_job *job)
{
    const ph_ordered_work blocks = {ph_divide_up(points->count, BLOCK), BLOCK * group->point_bytes,
                                    encode_block, take_block,
                                    &(stream){take, context, group, points}};
    ph_job_expect(job, blocks.count);
    return ph_run_ordered(&blocks, job);
}

static ph_status hash_block(void *hasher, const void *block, size_t size, ph_error *error)
{
    (void)error;
    ph_hash_bytes(hasher, block, size);
    return PH_OK;
}

ph_status ph_hash_points(ph_point_hasher *hasher, const ph_group *group,
                         const ph_point_source *points, ph_job *job)
{
    return ph_encode_points(hash_block, hasher, group, points, job);
}

size_t ph_hash_points_bytes(const ph_job *job)
{
    return ph_ordered_bytes(UINT64_MAX, BLOCK * sizeof(ph_point), job);
}
