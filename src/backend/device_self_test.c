#include "backend/device_self_test.h"

#include "base/clock.h"

/* The domain is the smallest whose NTT takes two passes. */
enum {
    LOG_SIZE = PH_MOST_LOG_TILE_ROWS + 1,
    SIZE = 1 << LOG_SIZE,
    DISTINCT_POINTS = 7,
    G2_POINTS = 64,
    WITNESSES = 2
};

typedef struct {
    size_t point_bytes;
    uint8_t points[DISTINCT_POINTS * sizeof(ph_point)];
} point_cycle;

typedef struct {
    ph_point of_h[2]; /* Under each convention. */
    ph_point in_g2;
    ph_point shared[WITNESSES];
} test_sums;

typedef struct {
    ph_mont_scalar sides[3][SIZE];
    ph_row_group groups[SIZE / PH_GROUP_ROWS];
    ph_wide_row wide_rows[SIZE / 2];
    ph_scalar scalars[G2_POINTS];
    point_cycle cycles[PH_GROUP_COUNT];
    ph_points sets[PH_GROUP_COUNT];
    test_sums sums;
} test;

static ph_status read_cycle(const void *data, void *out, uint64_t first, size_t count,
                            ph_error *error)
{
    (void)error;
    const point_cycle *cycle = data;
    for (size_t i = 0; i < count; i++)
        memcpy((uint8_t *)out + i * cycle->point_bytes,
               cycle->points + (first + i) % DISTINCT_POINTS * cycle->point_bytes,
               cycle->point_bytes);
    return PH_OK;
}

static ph_status fill(const void *data, const ph_rows *rows, ph_job *job)
{
    (void)job;
    const test *t = data;
    for (size_t side = 0; side < 3; side++) {
        if (rows->side[side])
            memcpy(rows->side[side], t->sides[side] + rows->first,
                   rows->count * sizeof(ph_mont_scalar));
    }
    return PH_OK;
}

/* Odd rows are wide, and the sides of the others are bits. A third of the scalars are bits. */
static void prepare_values(test *t, const ph_curve *curve)
{
    const ph_mont_scalar ratio = ph_qap_bellperson(curve, LOG_SIZE).shift;
    ph_mont_scalar power = ph_qap_bellperson(curve, LOG_SIZE).root;
    for (size_t row = 0; row < SIZE; row++) {
        t->wide_rows[row / 2].row = row;
        for (size_t side = 0; side < 3; side++) {
            curve->fr->mont_mul(&power, &power, &ratio);
            const uint64_t bit = power.word[0] & 1;
            t->groups[row / PH_GROUP_ROWS].side[side].low |= bit << row % PH_GROUP_ROWS;
            t->wide_rows[row / 2].side[side] = power;
            t->sides[side][row] = row % 2 ? power : ph_mont_from_u64(curve->fr, bit);
        }
        if (row < G2_POINTS && row % 3 == 0)
            t->scalars[row] = (ph_scalar){{row % 2}};
        else if (row < G2_POINTS)
            curve->fr->from_montgomery(&t->scalars[row], &power);
    }
}

/* The points repeat and include infinity. */
static void prepare_points(test *t, const ph_backend *cpu)
{
    const ph_curve *curve = cpu->curve;
    for (ph_group_id id = 0; id < PH_GROUP_COUNT; id++) {
        const ph_group *group = curve->group[id];
        const ph_point generator = ph_generator(group);
        ph_point multiple = {{0}};
        t->cycles[id].point_bytes = group->point_bytes;
        for (size_t i = 0; i < DISTINCT_POINTS; i++) {
            memcpy(t->cycles[id].points + i * group->point_bytes, &multiple, group->point_bytes);
            ph_point_add_var(group, &multiple, &multiple, &generator);
        }
        t->sets[id] = (ph_points){
            .backend = cpu,
            .group = id,
            .source = {read_cycle, &t->cycles[id], id == PH_G1 ? SIZE - 1 : G2_POINTS, NULL}};
    }
}

static ph_status sum_h(ph_point *sum, const ph_backend *backend, const test *t,
                       const ph_row_source *rows, ph_qap qap, ph_job *job)
{
    ph_vector h;
    PH_TRY(backend->ops->quotient(backend, &h, rows, &qap, job));
    const ph_status status = backend->ops->msm(
        backend, sum, &(ph_msm_part){.points = &t->sets[PH_G1], .vector = &h}, 1, job);
    backend->ops->vector_free(backend, &h);
    return status;
}

/* Any words will do as the witnesses' bits. */
static ph_status sum_witnesses(const ph_backend *backend, test *t, ph_job *job)
{
    static const uint64_t wide[] = {2, 100, SIZE - 1};
    uint64_t bits[WITNESSES][SIZE / 64];
    ph_bit_values witnesses[WITNESSES];
    memcpy(bits, t->scalars, sizeof bits);
    for (size_t k = 0; k < WITNESSES; k++)
        witnesses[k] = (ph_bit_values){bits[k], SIZE, wide, t->scalars + k, PH_LENGTH(wide)};
    return backend->ops->msm_shared(
        backend, t->sums.shared, &(ph_shared_input){&t->sets[PH_G1], NULL, 1, witnesses, WITNESSES},
        job);
}

static ph_status find_sums(const ph_backend *backend, void *context, ph_job *job)
{
    test *t = context;
    const ph_curve *curve = backend->curve;
    const ph_row_source without_c = {.fill = fill, .data = t};
    const ph_row_source compact = {
        fill, t, true, true, {t->groups, SIZE, t->wide_rows, SIZE / 2, SIZE}};
    t->sums = (test_sums){0};
    PH_TRY(sum_h(&t->sums.of_h[0], backend, t, &without_c, ph_qap_circom(curve, LOG_SIZE), job));
    PH_TRY(sum_h(&t->sums.of_h[1], backend, t, &compact, ph_qap_bellperson(curve, LOG_SIZE), job));
    PH_TRY(sum_witnesses(backend, t, job));
    const ph_msm_part part = {.points = &t->sets[PH_G2],
                              .scalars = ph_scalars_dense(t->scalars, G2_POINTS)};
    return backend->ops->msm(backend, &t->sums.in_g2, &part, 1, job);
}

static ph_status compare(bool *is_wrong, test *t, ph_device *device, const ph_cpu *cpu, ph_job *job)
{
    prepare_values(t, cpu->backend.curve);
    prepare_points(t, &cpu->backend);
    PH_TRY(find_sums(&cpu->backend, t, job));
    const test_sums expected = t->sums;
    const ph_workload workload = {.rows = SIZE, .run = find_sums, .context = t};
    PH_TRY(ph_device_backend_run(&(ph_device_backend){.cpu = cpu,
                                                      .workload = &workload,
                                                      .limits = device->limits,
                                                      .job = job,
                                                      .device = device}));
    *is_wrong = memcmp(&expected, &t->sums, sizeof expected) != 0;
    if (!*is_wrong)
        return PH_OK;
    ph_error_set(&job->error, "it failed its self-test: its sums on %s differ from the CPU's",
                 cpu->backend.curve->name);
    return ph_device_fail(device, &job->error);
}

ph_status ph_device_self_test(bool *is_wrong, ph_device *device, const ph_cpu *cpu, ph_job *job)
{
    ph_buffer memory;
    *is_wrong = false;
    PH_TRY(ph_buffer_create(&memory, 1, sizeof(test), &job->error));
    const double start = ph_monotonic_seconds();
    ph_job testing = ph_job_within(job);
    const ph_status status = compare(is_wrong, memory.data, device, cpu, &testing);
    ph_buffer_free(&memory);
    ph_job_report(job, &(ph_activity){.kind = PH_PREPARATION,
                                      .device = device->index,
                                      .start = start,
                                      .end = ph_monotonic_seconds()});
    return ph_job_return(job, &testing, status);
}
