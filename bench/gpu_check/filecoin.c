#include "filecoin.h"

#include "made_up.h"
#include "totals.h"

#include "backend/select.h"
#include "base/clock.h"
#include "base/cores.h"
#include "base/text.h"
#include "filecoin/sharing.h"

#include <stdio.h>

enum { OF_2_KIB = 0, OF_32_GIB = 3 };

/* The last of each is the real shape. The others nearly fill their domains. */
static const made_up_shape POSTS[] = {{false, OF_2_KIB, 1},    {false, OF_32_GIB, 9},
                                      {false, OF_32_GIB, 39},  {false, OF_32_GIB, 157},
                                      {false, OF_32_GIB, 628}, {false, OF_32_GIB, 2349}};
static const made_up_shape POREPS[] = {
    {true, OF_2_KIB, 1}, {true, OF_32_GIB, 1}, {true, OF_32_GIB, 4}, {true, OF_32_GIB, 18}};

/* No shape but the second PoSt has more than this many times the rows of the one before it. */
#define GROWTH 6.0

typedef struct {
    const filecoin_subject *subject;
    ph_job job;
    made_up input;
    totals totals;
    ph_proof proofs[MADE_UP_PARTITIONS];
} run;

static ph_status prove_on(run *r, ph_proof *proofs, const ph_backend *backend)
{
    ph_filecoin_key key;
    PH_TRY(made_up_open_key(&key, &r->input, backend, &r->job));
    const ph_status status = made_up_prove(proofs, &r->input, &key, &r->job);
    ph_filecoin_key_close(&key);
    return status;
}

/* A PoRep may synthesise all its partitions at once. */
static ph_status check_memory(run *r)
{
    ph_filecoin_key key;
    PH_TRY(made_up_open_key(&key, &r->input, r->subject->cpu, &r->job));
    const uint64_t bytes =
        key.kind->partitions(key.sector) * ph_synthesis_bytes(&key) +
        ph_groth16_proving_bytes(&key.params.key, ph_wire_count(&key.size), true, &r->job);
    ph_filecoin_key_close(&key);
    if (bytes <= ph_usable_memory() / 4 * 3)
        return PH_OK;
    return ph_fail(&r->job.error, PH_OVER_BUDGET, "it may need %s of the host's memory",
                   ph_format_bytes(bytes).text);
}

static ph_status time_on_device(run *r)
{
    ph_backend_choice choice;
    PH_TRY(
        ph_backend_open(&choice, &(ph_backend_request){.name = r->subject->name}, &r->job.error));
    r->job.watcher = totals_watcher(&r->totals);
    const double start = ph_monotonic_seconds();
    const ph_status status = prove_on(r, r->proofs, choice.on_curve[PH_BLS12_381]);
    const double seconds = ph_monotonic_seconds() - start - r->totals.self_test_seconds;
    r->job.watcher = (ph_watcher){0};
    ph_backend_close(&choice);
    if (status == PH_OK)
        printf("%s rows in %.2f s, without the self-test", PH_COUNT(r->input.circuit.size.rows),
               seconds);
    return status;
}

static ph_status compare_with_cpu(run *r)
{
    ph_proof expected[MADE_UP_PARTITIONS];
    PH_TRY(prove_on(r, expected, r->subject->cpu));
    if (memcmp(expected, r->proofs, sizeof expected) != 0)
        return ph_fail(&r->job.error, PH_INVALID, "its result differs from the CPU's");
    printf("; equal to the CPU");
    return PH_OK;
}

/* Sets `seconds` to the part of its time that would grow with the shape. */
static ph_status run_shape(double *seconds, run *r, made_up_shape shape, bool is_compared)
{
    const double start = ph_monotonic_seconds();
    printf(shape.is_porep ? "PoRep of %s, ten partitions, challenges in each: %u\n  %s: "
                          : "WindowPoSt of %s, sectors: %u\n  %s: ",
           ph_sectors[shape.sector_size].name, shape.count, r->subject->name);
    PH_TRY(made_up_create(&r->input, shape, r->subject->cpu, &r->job));
    ph_status status = check_memory(r);
    if (status == PH_OK)
        status = time_on_device(r);
    *seconds = ph_monotonic_seconds() - start - r->totals.self_test_seconds;
    if (status == PH_OK && is_compared)
        status = compare_with_cpu(r);
    if (status == PH_OK)
        totals_print(&r->totals, 1);
    made_up_free(&r->input);
    return status;
}

static bool run_shapes(const filecoin_subject *subject, const made_up_shape *shapes, size_t count)
{
    const double deadline = ph_monotonic_seconds() + subject->seconds;
    double seconds = 0;
    for (size_t i = 0; i < count && ph_monotonic_seconds() + GROWTH * seconds < deadline; i++) {
        run r = {.subject = subject, .job.pool = subject->pool};
        const ph_status status = run_shape(&seconds, &r, shapes[i], i == 0);
        if (status != PH_OK) {
            printf(" %s: %s\n", status == PH_OVER_BUDGET ? "left out" : "FAILED",
                   r.job.error.message);
            return status == PH_OVER_BUDGET;
        }
        printf("\n");
    }
    return true;
}

unsigned time_filecoin(const filecoin_subject *subject)
{
    unsigned failures = !run_shapes(subject, POSTS, subject->is_gpu ? PH_LENGTH(POSTS) : 1);
    if (subject->is_gpu)
        failures += !run_shapes(subject, POREPS, PH_LENGTH(POREPS));
    else
        printf("PoRep is left out on %s, which is no GPU.\n", subject->name);
    return failures;
}
