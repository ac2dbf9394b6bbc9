/* Synthesises the first partition of a phase-1 output on one thread. It prints the time, and a
 * checksum of a, b and c, by which assay sees that two arms did the same work. */
#include "arm.h"
#include "backend/select.h"
#include "base/timeline.h"
#include "filecoin/porep/circuit.h"
#include "filecoin/porep/phase1_read.h"

#include <inttypes.h>
#include <stdio.h>

enum { BLOCK_ROWS = 256 };

typedef struct {
    ph_input input;
    ph_phase1 phase1;
    dense_values dense;
    ph_assignment compact;
} trial;

static uint64_t absorb(uint64_t checksum, const ph_mont_scalar *values, size_t count)
{
    for (size_t i = 0; i < count * PH_SCALAR_WORDS; i++) {
        checksum = (checksum ^ ((const uint64_t *)values)[i]) * 0x9e3779b97f4a7c15;
        checksum ^= checksum >> 29;
    }
    return checksum;
}

static uint64_t checksum_of(const trial *t, uint64_t rows)
{
    uint64_t checksum = rows;
    ph_mont_scalar block[3][BLOCK_ROWS] = {0};
    for (uint64_t first = 0; first < rows; first += BLOCK_ROWS) {
        const size_t count = ph_min(BLOCK_ROWS, rows - first);
        if (!t->dense.witness.data)
            ph_assignment_read_rows(
                &t->compact, (ph_mont_scalar *const[]){block[0], block[1], block[2]}, first, count);
        for (size_t i = 0; i < 3; i++) {
            const ph_mont_scalar *dense = t->dense.rows[i].data;
            checksum = absorb(checksum, dense ? dense + first : block[i], count);
        }
    }
    return checksum;
}

static ph_status run(trial *t, const char *path, ph_job *job)
{
    ph_backend_choice backends;
    PH_TRY(ph_backend_select(&backends, "auto", &job->error));
    PH_TRY(ph_pool_create(&job->pool, 1, &job->error));
    PH_TRY(ph_input_open(&t->input, path, &job->error));
    PH_TRY(ph_phase1_read(&t->phase1, &t->input, job));
    const ph_porep porep = {t->phase1.sector, &t->phase1, 0};
    ph_circuit circuit = ph_porep_circuit(&porep, backends.on_curve[PH_BLS12_381]->curve->fr);

    const double start = ph_monotonic_seconds();
    PH_TRY(ph_circuit_count(&circuit, job));
    PH_TRY(arm_synthesize(&t->dense, &t->compact, &circuit, job));
    printf("synthesis: %.4f s\n", ph_monotonic_seconds() - start);
    printf("a, b and c: %016" PRIx64 "\n", checksum_of(t, circuit.size.rows));
    return PH_OK;
}

int main(int argc, char **argv)
{
    static trial t;
    static ph_job job;
    if (argc != 2) {
        fprintf(stderr, "Usage: %s C1.json\n", argv[0]);
        return 2;
    }
    if (run(&t, argv[1], &job) == PH_OK)
        return 0;
    fprintf(stderr, "%s: %s\n", argv[0], job.error.message);
    return 2;
}
