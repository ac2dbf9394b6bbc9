#include "circom/ceremony/wire_sums.h"

/* A wire is mostly used in neighbouring rows, so a thread takes a run of pieces. */
enum { PIECES_PER_TASK = 8, CACHED_ROWS = 128, UNUSED = PH_SERIES_COUNT };

/* The series whose Lagrange points the terms of A, B and C multiply, for each part. */
static const unsigned SERIES[][3] = {
    [PH_PART_INPUTS] = {PH_BETA_TAU, PH_ALPHA_TAU, PH_TAU_G1},
    [PH_PART_A] = {PH_TAU_G1, UNUSED, UNUSED},
    [PH_PART_B_IN_G1] = {UNUSED, PH_TAU_G1, UNUSED},
    [PH_PART_B_IN_G2] = {UNUSED, PH_TAU_G2, UNUSED},
    [PH_PART_C] = {PH_BETA_TAU, PH_ALPHA_TAU, PH_TAU_G1},
};

typedef struct {
    uint64_t first;
    uint64_t count;
    _Alignas(PH_CACHE_LINE) uint8_t points[CACHED_ROWS * sizeof(ph_point)];
} row_cache;

typedef struct {
    ph_sparse *sums;
    const ph_point_run *range;
    uint32_t first_wire;
    unsigned worker;
    row_cache caches[3];
} gatherer;

static ph_status find_point(gatherer *g, const void **point, size_t side, uint64_t row,
                            ph_error *error)
{
    const uint64_t size = g->range->circuit->shape.domain_size;
    const ph_point_section *all = &g->range->ptau->lagrange[SERIES[g->range->part][side]];
    row_cache *cache = &g->caches[side];
    if (row - cache->first >= cache->count) {
        cache->first = row;
        cache->count = ph_min(CACHED_ROWS, size - row);
        PH_TRY(
            ph_ptau_read(g->range->ptau, all, cache->points, size - 1 + row, cache->count, error));
    }
    *point = cache->points + (row - cache->first) * all->point_bytes;
    return PH_OK;
}

static ph_status gather_row(void *context, uint64_t row, const ph_terms sides[3], ph_error *error)
{
    gatherer *g = context;
    for (size_t side = 0; side < 3; side++) {
        for (size_t i = 0; i < sides[side].count && SERIES[g->range->part][side] != UNUSED; i++) {
            const uint32_t sum = ph_term_wire(&sides[side], i) - g->first_wire;
            if (sum >= g->range->count)
                continue;
            const void *point = NULL;
            PH_TRY(find_point(g, &point, side, row, error));
            ph_sparse_add(g->sums, g->worker, sum, ph_term_coefficient(&sides[side], i), point);
        }
    }
    return PH_OK;
}

/* After the constraints, A has a row for the constant and for each public wire. */
static ph_status gather_public_rows(gatherer *g, ph_error *error)
{
    const ph_zkey_circuit *circuit = g->range->circuit;
    uint8_t term[PH_TERM_BYTES] = {[sizeof(uint32_t)] = 1};
    const ph_terms sides[3] = {{term, PH_TERM_BYTES, 1}};
    for (uint32_t wire = 0; wire <= circuit->shape.public_count; wire++) {
        memcpy(term, &wire, sizeof wire);
        PH_TRY(
            gather_row(g, (uint64_t)circuit->pieces.r1cs->constraint_count + wire, sides, error));
    }
    return PH_OK;
}

static uint64_t task_count(const ph_zkey_circuit *circuit)
{
    return ph_divide_up(circuit->pieces.count + 1, PIECES_PER_TASK);
}

/* The public rows count as one more piece. */
static ph_status gather_pieces(void *context, uint64_t task, unsigned worker, ph_error *error)
{
    gatherer *g = (gatherer *)context + worker;
    const ph_r1cs_pieces *pieces = &g->range->circuit->pieces;
    const uint64_t end = (task + 1) * PIECES_PER_TASK;
    for (uint64_t i = task * PIECES_PER_TASK; i < ph_min(end, pieces->count); i++)
        PH_TRY(ph_r1cs_visit_piece(pieces, i, gather_row, g, error));
    return end > pieces->count ? gather_public_rows(g, error) : PH_OK;
}

ph_status ph_sum_wires(ph_sparse *sums, const ph_point_run *range, ph_job *job)
{
    const uint32_t skipped = range->part == PH_PART_C ? range->circuit->shape.public_count + 1 : 0;
    ph_buffer memory;
    PH_TRY(ph_buffer_create(&memory, ph_job_threads(job), sizeof(gatherer), &job->error));
    gatherer *gatherers = memory.data;
    for (unsigned i = 0; i < ph_job_threads(job); i++)
        gatherers[i] = (gatherer){sums, range, skipped + range->first, .worker = i};
    const ph_status status = ph_job_run(job, task_count(range->circuit), gather_pieces, gatherers);
    ph_buffer_free(&memory);
    return status == PH_OK ? ph_sparse_finish(sums, job) : status;
}

uint64_t ph_sum_wires_steps(const ph_zkey_circuit *circuit, const ph_job *job)
{
    return task_count(circuit) + ph_job_threads(job);
}

uint64_t ph_sum_wires_bytes(const ph_job *job)
{
    return ph_buffer_footprint(ph_job_threads(job) * sizeof(gatherer));
}
