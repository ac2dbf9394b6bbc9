#include "circom/ceremony/circuit_hash.h"

#include "circom/ceremony/stray_point.h"
#include "kernel/adder.h"

enum { FIRST_SIZE_WITH_EXTRA_POINT = 1 << 15, EARLY_INFINITY_FLAG = 0x40 };

typedef struct {
    ph_circuit_hasher *hasher;
    size_t point_bytes;
} run;

static ph_status hash_encoded(void *context, const void *bytes, size_t size, ph_error *error)
{
    static const uint8_t flagged[sizeof(ph_point)] = {EARLY_INFINITY_FLAG};
    (void)error;
    const run *r = context;
    ph_hash_bytes(&r->hasher->current, bytes, size);
    for (size_t offset = 0; r->hasher->wants_early && offset < size; offset += r->point_bytes) {
        const uint8_t *point = (const uint8_t *)bytes + offset;
        ph_hash_bytes(&r->hasher->early, ph_is_zero(point, r->point_bytes) ? flagged : point,
                      r->point_bytes);
    }
    return PH_OK;
}

static void hash_point(ph_circuit_hasher *hasher, const ph_group *group, ph_point point)
{
    ph_encode_for_hash(group, &point);
    (void)hash_encoded(&(run){hasher, group->point_bytes}, &point, group->point_bytes, NULL);
}

void ph_circuit_hash_start(ph_circuit_hasher *hasher, const ph_key_constants *constants,
                           const ph_curve *curve)
{
    ph_hash_start(&hasher->current);
    ph_hash_start(&hasher->early);
    for (size_t i = 0; i < PH_LENGTH(PH_ZKEY_CONSTANTS); i++)
        hash_point(hasher, curve->group[PH_ZKEY_CONSTANTS[i].group],
                   *ph_zkey_constant(constants, i));
}

void ph_circuit_hash_count(ph_circuit_hasher *hasher, uint64_t count)
{
    const uint32_t big_endian = __builtin_bswap32((uint32_t)count);
    ph_hash_bytes(&hasher->current, &big_endian, sizeof big_endian);
    ph_hash_bytes(&hasher->early, &big_endian, sizeof big_endian);
}

ph_status ph_circuit_hash_points(ph_circuit_hasher *hasher, const ph_group *group,
                                 const ph_point_source *points, ph_job *job)
{
    return ph_encode_points(hash_encoded, &(run){hasher, group->point_bytes}, group, points, job);
}

typedef struct {
    const ph_ptau *ptau;
    const ph_affine_kernel *kernel;
    uint64_t domain_size;
} differences;

typedef struct {
    uint8_t *powers[2]; /* The higher ones, and the lower. */
    ph_buckets buckets;
    void *adder;
} workspace;

static size_t lay_out(workspace *space, void *memory, const ph_affine_kernel *kernel)
{
    ph_arena arena = {.base = memory};
    for (size_t i = 0; i < 2; i++)
        space->powers[i] = ph_arena_take(&arena, PH_BATCH_CAPACITY, kernel->point_bytes);
    space->buckets.points = ph_arena_take(&arena, PH_BATCH_CAPACITY, kernel->point_bytes);
    space->buckets.states = ph_arena_take(&arena, PH_BATCH_CAPACITY, sizeof(uint16_t));
    space->adder = ph_arena_take(&arena, 1, ph_adder_bytes(kernel));
    return arena.used;
}

static ph_status subtract(const differences *d, const workspace *space, void *out, uint64_t first,
                          size_t count, ph_error *error)
{
    const size_t size = d->kernel->point_bytes;
    ph_adder *adder = ph_adder_start(space->adder, d->kernel, space->buckets);
    for (size_t is_lower = 0; is_lower < 2; is_lower++) {
        uint8_t *powers = space->powers[is_lower];
        PH_TRY(ph_ptau_read(d->ptau, &d->ptau->powers[PH_TAU_G1], powers,
                            first + (is_lower ? 0 : d->domain_size), count, error));
        d->kernel->enter(powers, powers, count);
        for (uint32_t i = 0; i < count; i++) {
            if (!ph_is_zero(powers + i * size, size))
                ph_adder_add(adder, i, powers + i * size, is_lower);
        }
    }
    ph_adder_finish(adder);
    ph_adder_read(adder, out, 0, count);
    return PH_OK;
}

/* Only ph_encode_points calls this, a batch at a time. */
static ph_status read_differences(const void *data, void *out, uint64_t first, size_t count,
                                  ph_error *error)
{
    assert(count <= PH_BATCH_CAPACITY);
    const differences *d = data;
    workspace space;
    ph_buffer memory;
    PH_TRY(ph_buffer_create(&memory, lay_out(&space, NULL, d->kernel), 1, error));
    lay_out(&space, memory.data, d->kernel);
    const ph_status status = subtract(d, &space, out, first, count, error);
    ph_buffer_free(&memory);
    return status;
}

static ph_status hash_stray_point(ph_circuit_hasher *hasher, const ph_ptau *ptau,
                                  uint64_t domain_size, const ph_curve *curve, ph_error *error)
{
    ph_point higher;
    ph_point lower;
    PH_TRY(ph_point_section_read(&ptau->powers[PH_TAU_G1], &higher, 2 * domain_size - 1, error));
    PH_TRY(ph_point_section_read(&ptau->powers[PH_TAU_G1], &lower, domain_size - 1, error));
    hash_point(hasher, curve->group[PH_G1], ph_subtract_from_stray(curve, &higher, &lower));
    return PH_OK;
}

/* The count says n - 1, but in a large domain snarkjs rounds the points up to whole chunks. */
ph_status ph_circuit_hash_h(ph_circuit_hasher *hasher, const ph_ptau *ptau, uint64_t domain_size,
                            const ph_cpu *cpu, ph_job *job)
{
    const ph_curve *curve = cpu->backend.curve;
    const bool has_extra = domain_size >= FIRST_SIZE_WITH_EXTRA_POINT;
    const bool is_stray = has_extra && domain_size == ph_power_of_two(ptau->power);
    const ph_point_source source = {read_differences,
                                    &(differences){ptau, cpu->affine[PH_G1], domain_size},
                                    domain_size - 1 + has_extra - is_stray, NULL};
    ph_circuit_hash_count(hasher, domain_size - 1);
    PH_TRY(ph_circuit_hash_points(hasher, curve->group[PH_G1], &source, job));
    return is_stray ? hash_stray_point(hasher, ptau, domain_size, curve, &job->error) : PH_OK;
}

uint64_t ph_circuit_hash_bytes(const ph_cpu *cpu, const ph_job *job)
{
    const size_t per_thread = lay_out(&(workspace){0}, NULL, cpu->affine[PH_G1]);
    return ph_buffer_footprint(ph_hash_points_bytes(job)) +
           ph_job_threads(job) * ph_buffer_footprint(per_thread);
}
