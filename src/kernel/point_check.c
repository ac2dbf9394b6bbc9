#include "kernel/point_check.h"

#include "base/text.h"
#include "kernel/subgroup_sums.h"

enum { BLOCK = 128 };

typedef struct {
    const ph_group *group;
    const ph_jacobian_kernel *kernel;
    const ph_point_source *points;
    ph_buffer scratch; /* For each worker. It is empty unless subgroups are checked. */
} checker;

static ph_status refuse(uint64_t index, ph_point_fault fault, ph_error *error)
{
    return ph_fail(error, PH_INVALID, "has a point, number %s, that %s", PH_COUNT(index),
                   ph_point_fault_text(fault));
}

ph_status ph_check_on_curve(const ph_group *group, const void *points, uint64_t first, size_t count,
                            ph_error *error)
{
    for (size_t i = 0; i < count; i++) {
        const ph_point_fault fault =
            group->check_curve_var((const uint8_t *)points + i * group->point_bytes);
        if (fault != PH_POINT_VALID)
            return refuse(first + i, fault, error);
    }
    return PH_OK;
}

static ph_status check_block(void *context, uint64_t index, unsigned worker, ph_error *error)
{
    const checker *c = context;
    const size_t size = c->group->point_bytes;
    const uint64_t first = index * BLOCK;
    const size_t count = ph_min(BLOCK, c->points->count - first);
    _Alignas(ph_point) uint8_t points[BLOCK * sizeof(ph_point)];
    PH_TRY(c->points->read(c->points->data, points, first, count, error));
    PH_TRY(ph_check_on_curve(c->group, points, first, count, error));
    if (!c->scratch.data)
        return PH_OK;
    const void *finite[BLOCK] = {0};
    size_t finite_count = 0;
    for (size_t i = 0; i < count; i++) {
        finite[finite_count] = points + i * size;
        finite_count += !ph_point_is_infinity_var(c->group, points + i * size);
    }
    const size_t outside = c->kernel->find_outside_subgroup(
        finite, finite_count, (uint8_t *)c->scratch.data + worker * c->kernel->scratch_bytes);
    if (outside == finite_count)
        return PH_OK;
    const size_t offset = (size_t)((const uint8_t *)finite[outside] - points);
    return refuse(first + offset / size, PH_POINT_OUTSIDE_SUBGROUP, error);
}

static ph_status check_each(const ph_cpu *cpu, ph_group_id group, const ph_point_source *points,
                            ph_point_demand demand, ph_job *job)
{
    checker c = {cpu->backend.curve->group[group], cpu->jacobian[group], .points = points};
    if (demand == PH_IN_SUBGROUP)
        PH_TRY(ph_buffer_create(&c.scratch, ph_job_threads(job), c.kernel->scratch_bytes,
                                &job->error));
    const uint64_t blocks = ph_divide_up(points->count, BLOCK);
    ph_job_expect(job, blocks);
    const ph_status status = ph_job_run(job, blocks, check_block, &c);
    ph_buffer_free(&c.scratch);
    return status;
}

ph_status ph_check_points(const ph_cpu *cpu, ph_group_id group, const ph_point_source *points,
                          ph_point_demand demand, ph_job *job)
{
    if (demand == PH_IN_SUBGROUP && ph_can_test_together(cpu, group, points->count)) {
        bool are_all_inside = false;
        PH_TRY(ph_test_subgroup_together(&are_all_inside, cpu, group, points, job));
        if (are_all_inside)
            return PH_OK;
    }
    return check_each(cpu, group, points, demand, job);
}

size_t ph_check_points_bytes(const ph_cpu *cpu, ph_group_id group, const ph_job *job)
{
    return ph_max(ph_job_threads(job) * cpu->jacobian[group]->scratch_bytes,
                  ph_test_together_bytes(cpu, group, job));
}
