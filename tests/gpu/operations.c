#include "gpu/operations.h"

#include "gpu/device_backend.h"
#include "gpu/pipeline.h"

enum { MOST_WITNESSES = 70, APPENDED_ROWS = 3, STREAMED_BYTES = 4096 };

static ph_status run_on_device(subject *s, const ph_workload *workload, bool is_streamed)
{
    const ph_device_info info = rig_device();
    ph_device device;
    ph_device_init(&device, &info, 0, SMALL_BUDGET);
    assert_ok(ph_device_open(&device, &s->job.error));
    if (is_streamed) {
        device.limits.largest_buffer = 0;
        device.limits.pinned_bytes = STREAMED_BYTES;
    }
    const ph_status status = ph_device_backend_run(&(ph_device_backend){.cpu = s->cpu,
                                                                        .workload = workload,
                                                                        .limits = device.limits,
                                                                        .job = &s->job,
                                                                        .device = &device});
    if (status == PH_OK)
        assert_int_equal(rig_unwiped_bytes(), device.cache_bytes);
    else
        print_message("%s\n", s->job.error.message);
    ph_device_destroy(&device);
    assert_in_range(rig.peak, 1, SMALL_BUDGET);
    rig_close();
    return status;
}

typedef struct {
    sum_recipe from;
    const ph_group *group;
    ph_point *points;
    atomic_size_t points_read;
    uint64_t *mask;
    ph_density density;
    ph_bit_values witnesses[MOST_WITNESSES];
    ph_points set;
    ph_point sums[MOST_WITNESSES];
} summing;

static ph_status read_points(const void *data, void *out, uint64_t first, size_t count,
                             ph_error *error)
{
    (void)error;
    summing *in = (summing *)data;
    const size_t size = in->group->point_bytes;
    for (size_t i = 0; i < count; i++)
        memcpy((uint8_t *)out + i * size, &in->points[first + i], size);
    in->points_read += count;
    return PH_OK;
}

static ph_scalar wide_value(const subject *s, bool has_few_digits)
{
    if (!has_few_digits)
        return big_to_scalar(big_awkward_below(s->reference.r));
    ph_scalar value = {{random_below(40)}};
    s->curve->fr->sub(&value, &value, &(ph_scalar){{20}});
    return value;
}

/* The bits of wide wires, and those past the last wire, are set at random too. */
static void make_witnesses(summing *in, const subject *s)
{
    const sum_recipe from = in->from;
    const size_t bit_bytes = ph_divide_up(from.wires, 64) * sizeof(uint64_t);
    uint64_t *wide = test_calloc(from.wires, sizeof *wide);
    size_t wide_count = 0;
    for (size_t wire = 0; wire < from.wires && from.wide_one_in; wire++) {
        if (random_below(from.wide_one_in) == 0)
            wide[wide_count++] = wire;
    }
    for (size_t k = 0; k < ph_max(from.witnesses, 1); k++) {
        uint64_t *bits = test_malloc(bit_bytes);
        ph_scalar *values = test_calloc(wide_count + 1, sizeof *values);
        random_bytes(bits, bit_bytes);
        for (size_t i = 0; i < wide_count; i++)
            values[i] = wide_value(s, from.has_few_digits);
        in->witnesses[k] = (ph_bit_values){bits, from.wires, wide, values, wide_count};
    }
}

static void make_points(summing *in, subject *s)
{
    const sum_recipe from = in->from;
    const known_point *known = known_points(s);
    size_t count = 0;
    in->points = test_calloc(from.wires, sizeof *in->points);
    in->mask = test_calloc(from.wires / 64 + 1, sizeof *in->mask);
    for (size_t wire = 0; wire < from.wires; wire++) {
        if (from.kept_one_in ? random_below(from.kept_one_in) != 0 : wire < from.first_wire)
            continue;
        in->mask[wire / 64] |= ph_power_of_two(wire % 64);
        ph_point *point = &in->points[count];
        *point = known[from.points(count++)].point;
        if (from.is_plain)
            s->group->to_plain(point, point);
    }
    assert_ok(ph_density_create(&in->density, in->mask, from.wires, &s->job.error));
    in->set = (ph_points){
        .backend = s->backend, .group = s->group_id, .source = {.data = in, .count = count}};
    *(from.is_plain ? &in->set.source.read_plain : &in->set.source.read) = read_points;
}

static ph_status find_sums(const ph_backend *backend, void *context, ph_job *job)
{
    summing *in = context;
    memset(in->sums, 0, sizeof in->sums);
    in->points_read = 0;
    if (in->from.witnesses == 0) {
        const ph_masked_values kept = {ph_scalars_from_bits(in->witnesses), &in->density};
        const ph_msm_part part = {.points = &in->set, .scalars = ph_scalars_masked(&kept)};
        return backend->ops->msm(backend, in->sums, &part, 1, job);
    }
    const ph_shared_input input = {&in->set, in->from.kept_one_in ? &in->density : NULL,
                                   in->from.first_wire, in->witnesses, in->from.witnesses};
    return backend->ops->msm_shared(backend, in->sums, &input, job);
}

bool sums_agree(subject *s, sum_recipe from)
{
    summing in = {.from = from, .group = s->group};
    make_witnesses(&in, s);
    make_points(&in, s);
    ph_point expected[MOST_WITNESSES];
    assert_ok(find_sums(s->backend, &in, &s->job));
    memcpy(expected, in.sums, sizeof expected);
    const ph_workload workload = {.rows = 1, .sets = {&in.set}, .run = find_sums, .context = &in};
    const ph_status status = run_on_device(s, &workload, false);
    if (status == PH_OK && from.witnesses <= 64)
        assert_int_equal(in.points_read, in.set.source.count);
    test_free((void *)in.witnesses->wide_indices);
    for (size_t k = 0; k < ph_max(from.witnesses, 1); k++) {
        test_free((void *)in.witnesses[k].bits);
        test_free((void *)in.witnesses[k].wide_values);
    }
    ph_density_free(&in.density);
    test_free(in.mask);
    test_free(in.points);
    return status == PH_OK && memcmp(expected, in.sums, sizeof expected) == 0;
}

typedef struct {
    uint64_t size;
    ph_mont_scalar *sides; /* a, b and c in turn. */
    ph_row_source rows;
} random_rows;

static ph_status fill(const void *data, const ph_rows *rows, ph_job *job)
{
    (void)job;
    const random_rows *d = data;
    for (size_t side = 0; side < 3; side++) {
        if (rows->side[side])
            memcpy(rows->side[side], d->sides + side * d->size + rows->first,
                   rows->count * sizeof *d->sides);
    }
    return PH_OK;
}

/* The groups are random throughout, also under wide rows and past the last row. */
static void make_rows(random_rows *d, const subject *s, quotient_recipe from)
{
    const ph_scalar_field *field = s->curve->fr;
    const uint64_t count = from.compact_count;
    const uint64_t end = count ? ph_min(count + APPENDED_ROWS, d->size) : d->size;
    const size_t group_bytes = (count / PH_GROUP_ROWS + 1) * sizeof(ph_row_group);
    ph_row_group *groups = test_malloc(group_bytes);
    ph_wide_row *wide = test_calloc(count + 1, sizeof *wide);
    size_t wide_count = 0;
    random_bytes(groups, group_bytes);
    ph_mont_scalar small[4] = {{{0}}, field->one, ph_mont_from_u64(field, 2)};
    field->mont_sub(&small[3], &small[0], &small[1]);
    for (uint64_t row = 0; row < end; row++) {
        const bool is_small =
            row < count && !(from.wide_one_in && random_below(from.wide_one_in) == 0);
        ph_wide_row values = {.row = row};
        for (size_t side = 0; side < 3; side++) {
            if (is_small) {
                const ph_row_group *group = &groups[row / PH_GROUP_ROWS];
                values.side[side] = small[(group->side[side].low >> row % PH_GROUP_ROWS & 1) +
                                          2 * (group->side[side].high >> row % PH_GROUP_ROWS & 1)];
            } else {
                const ph_scalar value = wide_value(s, false);
                field->to_montgomery(&values.side[side], &value);
            }
            d->sides[side * d->size + row] = values.side[side];
        }
        if (row < count && !is_small)
            wide[wide_count++] = values;
    }
    d->rows =
        (ph_row_source){fill, d, count > 0, count > 0, {groups, count, wide, wide_count, end}};
}

typedef struct {
    const ph_row_source *rows;
    ph_qap qap;
    uint64_t size;
    ph_scalar *h;
} dividing;

static ph_status keep_h(const void *data, void *items, uint64_t first, size_t count, ph_job *job)
{
    (void)first, (void)job;
    memcpy((void *)data, items, count * sizeof(ph_scalar));
    return PH_OK;
}

static ph_status download_h(const ph_backend *backend, const dividing *d, ph_job *job)
{
    const ph_device_backend *self = (const ph_device_backend *)backend;
    const uint64_t most = self->limits.pinned_bytes / sizeof *d->h;
    ph_pipeline pipeline;
    ph_pipeline_begin(&pipeline, self->device, backend->curve->id, PH_G1, job);
    for (uint64_t first = 0; first < d->size; first += most) {
        const ph_download download = ph_pipeline_download(
            &pipeline, &(ph_device_transfer){self->h, ph_min(most, d->size), sizeof *d->h, keep_h,
                                             d->h + first, first});
        ph_pipeline_receive(&pipeline, &download);
    }
    return ph_pipeline_end(&pipeline);
}

static ph_status find_h(const ph_backend *backend, void *context, ph_job *job)
{
    const dividing *d = context;
    ph_vector h;
    PH_TRY(backend->ops->quotient(backend, &h, d->rows, &d->qap, job));
    const ph_status status =
        h.on_device ? download_h(backend, d, job) : keep_h(d->h, h.host.data, 0, d->size, job);
    backend->ops->vector_free(backend, &h);
    return status;
}

bool quotients_agree_on(subject *s, const ph_row_source *rows, ph_qap qap, bool is_streamed)
{
    const uint64_t size = ph_qap_size(&qap);
    ph_scalar *expected = test_calloc(2 * size, sizeof *expected);
    dividing d = {rows, qap, size, expected};
    assert_ok(find_h(s->backend, &d, &s->job));
    d.h = expected + size;
    const ph_workload workload = {.rows = size, .run = find_h, .context = &d};
    const bool agree = run_on_device(s, &workload, is_streamed) == PH_OK &&
                       memcmp(expected, d.h, size * sizeof *expected) == 0;
    test_free(expected);
    return agree;
}

bool quotients_agree(subject *s, quotient_recipe from)
{
    const uint64_t size = ph_power_of_two(from.log_size);
    const ph_qap qap = (from.convention == PH_H_COSET_VALUES ? ph_qap_circom : ph_qap_bellperson)(
        s->curve, from.log_size);
    random_rows d = {.size = size, .sides = test_calloc(3 * size, sizeof *d.sides)};
    make_rows(&d, s, from);
    const bool agree = quotients_agree_on(s, &d.rows, qap, from.is_streamed);
    test_free((void *)d.rows.compact.groups);
    test_free((void *)d.rows.compact.wide);
    test_free(d.sides);
    return agree;
}
