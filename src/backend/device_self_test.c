#include "backend/device_self_test.h"

#include "base/clock.h"

/* The domain is the smallest whose NTT takes two passes. */
enum {
    LOG_SIZE = PH_MOST_LOG_TILE_ROWS + 1,
    SIZE = 1 << LOG_SIZE,
    DISTINCT_POINTS = 7,
    G2_POINTS = 64
};

typedef struct {
    size_t point_bytes;
    uint8_t points[DISTINCT_POINTS * sizeof(ph_point)];
} point_cycle;

typedef struct {
    ph_qap qap;
    ph_mont_scalar sides[2 * SIZE];
    ph_scalar g2_scalars[G2_POINTS];
    point_cycle cycles[PH_GROUP_COUNT];
    ph_points sets[PH_GROUP_COUNT];
    ph_point sums[PH_GROUP_COUNT];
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
    for (size_t side = 0; side < 2; side++) {
        if (rows->side[side])
            memcpy(rows->side[side], t->sides + side * SIZE + rows->first,
                   rows->count * sizeof(ph_mont_scalar));
    }
    return PH_OK;
}

/* The points repeat and include infinity, and a third of the values are bits. */
static void prepare(test *t, const ph_backend *cpu)
{
    const ph_curve *curve = cpu->curve;
    t->qap = ph_qap_bellperson(curve, LOG_SIZE);
    ph_scalar power = {{1}};
    for (size_t i = 0; i < PH_LENGTH(t->sides); i++) {
        curve->fr->mixed_mul(&power, &power, &t->qap.root);
        const ph_scalar value = i % 3 == 0 ? (ph_scalar){{i % 2}} : power;
        curve->fr->to_montgomery(&t->sides[i], &value);
        if (i < G2_POINTS)
            t->g2_scalars[i] = value;
    }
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
            cpu, id, {read_cycle, &t->cycles[id], id == PH_G1 ? SIZE - 1 : G2_POINTS, NULL}};
    }
}

static ph_status find_sums(const ph_backend *backend, void *context, ph_job *job)
{
    test *t = context;
    ph_vector h;
    memset(t->sums, 0, sizeof t->sums);
    PH_TRY(backend->ops->quotient(backend, &h, &(ph_row_source){.fill = fill, .data = t}, &t->qap,
                                  job));
    const ph_status status = backend->ops->msm(
        backend, &t->sums[PH_G1], &(ph_msm_part){.points = &t->sets[PH_G1], .vector = &h}, 1, job);
    backend->ops->vector_free(backend, &h);
    PH_TRY(status);
    const ph_msm_part part = {.points = &t->sets[PH_G2],
                              .scalars = ph_scalars_dense(t->g2_scalars, G2_POINTS)};
    return backend->ops->msm(backend, &t->sums[PH_G2], &part, 1, job);
}

static ph_status compare(bool *is_wrong, test *t, ph_device *device, const ph_cpu *cpu, ph_job *job)
{
    prepare(t, &cpu->backend);
    PH_TRY(find_sums(&cpu->backend, t, job));
    ph_point expected[PH_GROUP_COUNT];
    memcpy(expected, t->sums, sizeof expected);
    const ph_workload workload = {.rows = SIZE, .run = find_sums, .context = t};
    PH_TRY(ph_device_backend_run(&(ph_device_backend){.cpu = cpu,
                                                      .workload = &workload,
                                                      .limits = device->limits,
                                                      .job = job,
                                                      .device = device}));
    *is_wrong = memcmp(expected, t->sums, sizeof expected) != 0;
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
