#include "circom/ceremony/initial_key.h"

#include "circom/ceremony/circuit_hash.h"
#include "circom/ceremony/wire_sums.h"

/* Each run of a part's points reads the whole circuit, so this bounds the cost of a low limit. */
enum { MOST_RUNS = 4, MOST_LEAN_RUNS = 32 };

static const struct {
    ph_key_part part;
    const char *phase;
} PARTS[] = {
    {PH_PART_INPUTS, "IC points"}, {PH_PART_H, "H points"},        {PH_PART_C, "C points"},
    {PH_PART_A, "A points"},       {PH_PART_B_IN_G1, "B1 points"}, {PH_PART_B_IN_G2, "B2 points"},
};

ph_status ph_initial_constants(ph_key_constants *constants, const ph_ptau *ptau, ph_error *error)
{
    const ph_group *const *groups = ph_curves_portable[ptau->curve].group;
    *constants = (ph_key_constants){.gamma_g2 = ph_generator(groups[PH_G2]),
                                    .delta_g1 = ph_generator(groups[PH_G1]),
                                    .delta_g2 = ph_generator(groups[PH_G2])};
    PH_TRY(ph_ptau_read(ptau, &ptau->powers[PH_ALPHA_TAU], &constants->alpha_g1, 0, 1, error));
    PH_TRY(ph_ptau_read(ptau, &ptau->powers[PH_BETA_TAU], &constants->beta_g1, 0, 1, error));
    return ph_ptau_read(ptau, &ptau->beta_g2, &constants->beta_g2, 0, 1, error);
}

/* H is the coset's half of the basis for twice the domain. Those points are the odd ones, except
 * that the field's largest domain has its coset after it. */
static ph_status read_h(const void *data, void *out, uint64_t first, size_t count, ph_error *error)
{
    enum { BLOCK = 128 };
    const ph_initial_h *h = data;
    const ph_point_section *all = &h->ptau->lagrange[PH_TAU_G1];
    const uint64_t start = 2 * h->domain_size - 1;
    if (h->domain_size >> ph_curves_portable[h->ptau->curve].two_adicity)
        return ph_ptau_read(h->ptau, all, out, start + h->domain_size + first, count, error);
    const size_t size = all->point_bytes;
    _Alignas(ph_point) uint8_t pairs[BLOCK * sizeof(ph_point)];
    for (size_t done = 0; done < count; done += BLOCK) {
        const size_t length = ph_min(BLOCK, count - done);
        PH_TRY(ph_ptau_read(h->ptau, all, pairs, start + 2 * (first + done), 2 * length, error));
        for (size_t i = 0; i < length; i++)
            memcpy((uint8_t *)out + (done + i) * size, pairs + (2 * i + 1) * size, size);
    }
    return PH_OK;
}

ph_point_source ph_initial_h_points(const ph_initial_h *h)
{
    return (ph_point_source){.read = read_h, .data = h, .count = h->domain_size};
}

typedef struct {
    const ph_initial_key *key;
    const ph_r1cs *r1cs;
} plan;

static uint64_t least_sum_bytes(const plan *p, const ph_job *job)
{
    return ph_divide_up(p->r1cs->wire_count, job->is_lean ? MOST_LEAN_RUNS : MOST_RUNS) *
           p->key->cpu->backend.curve->group[PH_G2]->point_bytes;
}

static uint64_t least_bytes(const void *data, const ph_job *job)
{
    const plan *p = data;
    const ph_cpu *cpu = p->key->cpu;
    const uint64_t sums = ph_sparse_bytes(cpu, PH_G2, 0, job) + least_sum_bytes(p, job);
    /* The sums may grow to any size, so this allows for the most that rounding can add. */
    return ph_buffers_footprint(sums, 2) + ph_sum_wires_bytes(job) +
           ph_zkey_circuit_bytes(p->r1cs, job) + ph_circuit_hash_bytes(cpu, job) +
           p->key->taker.bytes(p->key->taker.data, job);
}

/* The sums get all the memory that the rest leaves. */
static ph_status plan_memory(ph_initial_key *key, const ph_r1cs *r1cs, ph_job *job)
{
    const plan p = {key, r1cs};
    PH_TRY(ph_fit_memory(job, least_bytes, &p));
    const uint64_t used = ph_own_bytes(ph_job_threads(job)) + least_bytes(&p, job);
    const uint64_t limit = job->memory_limit ? job->memory_limit : UINT64_MAX;
    key->sum_bytes = least_sum_bytes(&p, job) + (limit - ph_min(used, limit));
    return PH_OK;
}

ph_status ph_initial_key_open(ph_initial_key *key, const ph_r1cs *r1cs, const ph_ptau *ptau,
                              const ph_cpu *cpu, ph_part_taker taker, ph_job *job)
{
    *key = (ph_initial_key){.ptau = ptau, .cpu = cpu, .taker = taker};
    unsigned log_size = 0;
    PH_TRY(ph_zkey_log_domain(&log_size, r1cs, &job->error));
    PH_TRY(
        ph_ptau_require(ptau, r1cs->constraints.input->name, r1cs->curve, log_size, &job->error));
    PH_TRY(ph_initial_constants(&key->constants, ptau, &job->error));
    PH_TRY(plan_memory(key, r1cs, job));
    ph_job_phase(job, "read circuit");
    return ph_zkey_circuit_open(&key->circuit, r1cs, job);
}

void ph_initial_key_close(ph_initial_key *key)
{
    ph_zkey_circuit_close(&key->circuit);
}

static ph_status derive_h(const ph_initial_key *key, ph_circuit_hasher *hasher, ph_job *job)
{
    const ph_initial_h h = {key->ptau, key->circuit.shape.domain_size};
    const ph_point_source points = ph_initial_h_points(&h);
    PH_TRY(ph_circuit_hash_h(hasher, key->ptau, h.domain_size, key->cpu, job));
    return key->taker.take(key->taker.data, PH_PART_H, 0, &points, job);
}

static ph_status derive_run(const ph_initial_key *key, ph_sparse *sums, const ph_point_run *range,
                            ph_circuit_hasher *hasher, ph_job *job)
{
    PH_TRY(ph_sum_wires(sums, range, job));
    const ph_packed_points packed = {sums->sums, sums->group->point_bytes};
    const ph_point_source points = ph_points_in_memory(&packed, range->count);
    ph_job step = ph_job_within(job);
    ph_status status = ph_circuit_hash_points(hasher, sums->group, &points, &step);
    if (status == PH_OK)
        status = key->taker.take(key->taker.data, range->part, range->first, &points, &step);
    return ph_job_return(job, &step, status);
}

static ph_status derive_wires(const ph_initial_key *key, ph_key_part part,
                              ph_circuit_hasher *hasher, ph_job *job)
{
    const ph_group_id group = ph_key_part_group(part);
    const uint64_t count = ph_zkey_part_count(&key->circuit.shape, part);
    const uint64_t room = key->sum_bytes / ph_zkey_point_bytes(&key->circuit.shape, group);
    const uint64_t runs = ph_max(ph_divide_up(count, room), 1);
    ph_job_expect(job, runs * ph_sum_wires_steps(&key->circuit, job));
    ph_circuit_hash_count(hasher, count);
    for (uint64_t run = 0; run < runs; run++) {
        const uint64_t first = run * count / runs;
        const ph_point_run range = {&key->circuit, key->ptau, part, (uint32_t)first,
                                    (uint32_t)((run + 1) * count / runs - first)};
        ph_sparse sums;
        PH_TRY(ph_sparse_create(&sums, key->cpu, group, range.count, job));
        const ph_status status = derive_run(key, &sums, &range, hasher, job);
        ph_sparse_free(&sums);
        PH_TRY(status);
    }
    return PH_OK;
}

ph_status ph_initial_key_derive(const ph_initial_key *key, ph_ceremony_hash *circuit_hash,
                                ph_ceremony_hash *early_hash, ph_job *job)
{
    ph_circuit_hasher hasher = {.wants_early = early_hash != NULL};
    ph_circuit_hash_start(&hasher, &key->constants, key->cpu->backend.curve);
    for (size_t i = 0; i < PH_LENGTH(PARTS); i++) {
        ph_job_phase(job, PARTS[i].phase);
        PH_TRY(PARTS[i].part == PH_PART_H ? derive_h(key, &hasher, job)
                                          : derive_wires(key, PARTS[i].part, &hasher, job));
    }
    *circuit_hash = ph_hash_so_far(&hasher.current);
    if (early_hash)
        *early_hash = ph_hash_so_far(&hasher.early);
    return PH_OK;
}
