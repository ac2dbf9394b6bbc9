#include "circom/zkey.h"

enum { PLONK = 2, FFLONK = 10, POINTS_PER_CHECK = 128 };

static const ph_container_format FORMAT = {
    PH_FILE_ZKEY,
    "a proving key (.zkey)",
    PH_ZKEY_VERSION,
    {NULL, "protocol", "header", "IC points", "coefficients", "A points", "B1 points", "B2 points",
     "C points", "H points", "contributions"},
};

static ph_status check_protocol(const ph_container *container, ph_error *error)
{
    ph_section section;
    uint32_t protocol = 0;
    PH_TRY(ph_container_find(container, &section, PH_ZKEY_PROTOCOL, error));
    PH_TRY(ph_section_take_u32(&section, &protocol, error));
    if (protocol == PLONK || protocol == FFLONK)
        return ph_fail(error, PH_BAD_INPUT,
                       "%s is a key for %s, and only Groth16 is supported. Make one with `snarkjs "
                       "groth16 setup` or `proofhouse setup`.",
                       container->input->name, protocol == PLONK ? "PLONK" : "FFLONK");
    if (protocol != PH_ZKEY_GROTH16)
        return ph_fail(error, PH_BAD_INPUT,
                       "%s is a key for unknown protocol %u, and only Groth16 is supported",
                       container->input->name, protocol);
    return PH_OK;
}

static ph_status read_shape(ph_zkey_shape *shape, ph_section *header, ph_error *error)
{
    ph_curve_id scalar_curve = PH_BN254;
    PH_TRY(ph_section_take_prime(header, &shape->curve, PH_BASE_FIELD, error));
    PH_TRY(ph_section_take_prime(header, &scalar_curve, PH_SCALAR_FIELD, error));
    if (scalar_curve != shape->curve)
        return ph_fail_section(error, header, "has the primes of two different curves");
    PH_TRY(ph_section_take_u32(header, &shape->wire_count, error));
    PH_TRY(ph_section_take_u32(header, &shape->public_count, error));
    PH_TRY(ph_section_take_u32(header, &shape->domain_size, error));
    if (shape->public_count >= shape->wire_count)
        return ph_fail_section(error, header, "claims %s public signals among %s wires",
                               PH_COUNT(shape->public_count), PH_COUNT(shape->wire_count));
    const unsigned most = ph_zkey_most_log_domain(shape->curve);
    if (__builtin_popcount(shape->domain_size) != 1 || shape->domain_size > ph_power_of_two(most))
        return ph_fail_section(error, header,
                               "claims a domain of %s rows, which is not a power of two up to 2^%u",
                               PH_COUNT(shape->domain_size), most);
    return PH_OK;
}

static ph_status read_constants(ph_zkey *zkey, ph_section *header, ph_error *error)
{
    ph_key_constants constants = {0};
    for (size_t i = 0; i < PH_LENGTH(PH_ZKEY_CONSTANTS); i++)
        PH_TRY(ph_section_take(header, (uint8_t *)&constants + PH_ZKEY_CONSTANTS[i].offset,
                               ph_zkey_point_bytes(&zkey->shape, PH_ZKEY_CONSTANTS[i].group),
                               error));
    ph_verifying_key *key = &zkey->key.verifying;
    key->alpha = constants.alpha_g1;
    key->beta = constants.beta_g2;
    key->gamma = constants.gamma_g2;
    key->delta = constants.delta_g2;
    key->public_count = zkey->shape.public_count;
    return PH_OK;
}

static ph_status find_arrays(ph_zkey *zkey, const ph_container *container, ph_error *error)
{
    for (ph_key_part part = 0; part < PH_PART_COUNT; part++) {
        ph_zkey_array *array = &zkey->arrays[part];
        array->point_bytes = ph_zkey_point_bytes(&zkey->shape, ph_key_part_group(part));
        PH_TRY(ph_container_find(container, &array->section, ph_zkey_part_section(part), error));
        PH_TRY(ph_section_expect(&array->section, ph_zkey_part_count(&zkey->shape, part),
                                 array->point_bytes, error));
    }
    PH_TRY(ph_container_find(container, &zkey->coefficients, PH_ZKEY_COEFFICIENTS, error));
    PH_TRY(ph_section_take_u32(&zkey->coefficients, &zkey->shape.coefficient_count, error));
    return ph_section_expect(&zkey->coefficients, zkey->shape.coefficient_count,
                             PH_ZKEY_RECORD_BYTES, error);
}

/* Proving needs nothing from this section, so a key may lack it. */
static ph_status count_contributions(ph_zkey *zkey, ph_section section, ph_error *error)
{
    if (section.size < PH_ZKEY_CIRCUIT_HASH_BYTES + sizeof(uint32_t))
        return PH_OK;
    section.offset += PH_ZKEY_CIRCUIT_HASH_BYTES;
    return ph_section_take_u32(&section, &zkey->contribution_count, error);
}

static ph_status read_points(const void *data, void *out, uint64_t first, size_t count,
                             ph_error *error)
{
    const ph_zkey_array *array = data;
    return ph_input_read(array->section.input, out,
                         array->section.offset + first * array->point_bytes,
                         count * array->point_bytes, error);
}

static ph_status load_verifying_key(ph_zkey *zkey, ph_job *job)
{
    ph_verifying_key *key = &zkey->key.verifying;
    const ph_zkey_array *inputs = &zkey->arrays[PH_PART_INPUTS];
    PH_TRY(ph_buffer_create(&key->inputs, inputs->section.size, 1, &job->error));
    PH_TRY(read_points(inputs, key->inputs.data, 0, key->public_count + 1, &job->error));
    const ph_status status = ph_verifying_key_prepare(key, job);
    if (status == PH_BAD_INPUT)
        ph_error_prefix(&job->error, "%s is damaged or unsafe: ", zkey->input->name);
    return status;
}

static ph_status open_points(ph_zkey *zkey, ph_points **out, ph_key_part part, ph_job *job)
{
    const ph_backend *backend = zkey->key.verifying.backend;
    const ph_point_source source = {read_points, &zkey->arrays[part],
                                    ph_zkey_part_count(&zkey->shape, part), NULL};
    return backend->ops->points_open(backend, out, ph_key_part_group(part), source, job);
}

static ph_status open_key(ph_zkey *zkey, const ph_input *input, const ph_backend_choice *backends,
                          ph_job *job)
{
    ph_error *error = &job->error;
    ph_container container;
    ph_section header;
    PH_TRY(ph_container_open(&container, input, &FORMAT, error));
    PH_TRY(check_protocol(&container, error));
    PH_TRY(ph_container_find(&container, &header, PH_ZKEY_HEADER, error));
    PH_TRY(read_shape(&zkey->shape, &header, error));
    PH_TRY(read_constants(zkey, &header, error));
    PH_TRY(find_arrays(zkey, &container, error));
    PH_TRY(count_contributions(zkey, container.sections[PH_ZKEY_CONTRIBUTIONS], error));

    ph_proving_key *key = &zkey->key;
    key->verifying.backend = backends->on_curve[zkey->shape.curve];
    key->qap =
        ph_qap_circom(key->verifying.backend->curve, ph_bit_length(zkey->shape.domain_size) - 1);
    PH_TRY(load_verifying_key(zkey, job));
    PH_TRY(open_points(zkey, &key->a, PH_PART_A, job));
    PH_TRY(open_points(zkey, &key->b, PH_PART_B_IN_G2, job));
    PH_TRY(open_points(zkey, &key->c, PH_PART_C, job));
    return open_points(zkey, &key->h, PH_PART_H, job);
}

ph_status ph_zkey_open(ph_zkey *zkey, const ph_input *input, const ph_backend_choice *backends,
                       ph_job *job)
{
    *zkey = (ph_zkey){.input = input};
    const ph_status status = open_key(zkey, input, backends, job);
    if (status != PH_OK)
        ph_zkey_close(zkey);
    return status;
}

void ph_zkey_close(ph_zkey *zkey)
{
    ph_proving_key_free(&zkey->key);
    *zkey = (ph_zkey){0};
}

typedef struct {
    const ph_zkey_array *array;
    const ph_group *group;
    uint64_t count;
} array_check;

static ph_status check_some_points(void *context, uint64_t index, unsigned worker, ph_error *error)
{
    (void)worker;
    const array_check *check = context;
    const uint64_t first = index * POINTS_PER_CHECK;
    const size_t count = ph_min(POINTS_PER_CHECK, check->count - first);
    uint8_t points[POINTS_PER_CHECK * sizeof(ph_point)];
    PH_TRY(read_points(check->array, points, first, count, error));
    for (size_t i = 0; i < count; i++) {
        const ph_point_fault fault =
            check->group->check_curve_var(points + i * check->array->point_bytes);
        if (fault != PH_POINT_VALID)
            return ph_fail_section(error, &check->array->section, "has a point, number %s, that %s",
                                   PH_COUNT(first + i), ph_point_fault_text(fault));
    }
    return PH_OK;
}

ph_status ph_zkey_check_points(const ph_zkey *zkey, ph_job *job)
{
    static const ph_key_part used[] = {PH_PART_A, PH_PART_B_IN_G2, PH_PART_C, PH_PART_H};
    const ph_curve *curve = zkey->key.verifying.backend->curve;
    for (size_t i = 0; i < PH_LENGTH(used); i++) {
        array_check check = {&zkey->arrays[used[i]], curve->group[ph_key_part_group(used[i])],
                             ph_zkey_part_count(&zkey->shape, used[i])};
        const uint64_t tasks = ph_divide_up(check.count, POINTS_PER_CHECK);
        ph_job_expect(job, tasks);
        PH_TRY(ph_job_run(job, tasks, check_some_points, &check));
    }
    return PH_OK;
}
