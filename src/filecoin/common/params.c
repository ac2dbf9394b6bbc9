#include "filecoin/common/params.h"

#include "base/text.h"
#include "filecoin/common/points.h"

enum { PROBES = 64 };

static const char *const ARRAY_NAMES[PH_PART_COUNT] = {
    [PH_PART_INPUTS] = "ic", [PH_PART_H] = "h",          [PH_PART_C] = "l",
    [PH_PART_A] = "a",       [PH_PART_B_IN_G1] = "b_g1", [PH_PART_B_IN_G2] = "b_g2",
};

bool ph_is_bellperson_key(const ph_input *input)
{
    const ph_group *group = ph_curves_portable[PH_BLS12_381].group[PH_G1];
    ph_point alpha = {{0}};
    ph_error ignored;
    return input->size >= PH_G1_BYTES &&
           ph_input_read(input, &alpha, 0, PH_G1_BYTES, &ignored) == PH_OK &&
           ph_points_decode(&alpha, 1, group) == 1 && !ph_point_is_infinity_var(group, &alpha) &&
           group->check_curve_var(&alpha) == PH_POINT_VALID;
}

ph_status ph_identify_file_or_key(ph_file_identity *identity, const ph_input *input,
                                  ph_error *error)
{
    if (!ph_is_bellperson_key(input))
        return ph_identify_file(identity, input, error);
    *identity = (ph_file_identity){PH_FILE_FOREIGN, "a Filecoin key (.params or .vk)"};
    return PH_OK;
}

static ph_status refuse_foreign(const ph_input *input, ph_error *error)
{
    ph_file_identity found;
    PH_TRY(ph_identify_file(&found, input, error));
    return ph_fail(error, PH_BAD_INPUT, "%s is %s, where Filecoin's .params or .vk was expected",
                   input->name, found.description);
}

static ph_status need_bytes(const ph_input *input, uint64_t end, const char *what, ph_error *error)
{
    if (end <= input->size)
        return PH_OK;
    return ph_fail(error, PH_BAD_INPUT, "%s is truncated: it has %s bytes, and %s ends at byte %s",
                   input->name, PH_COUNT(input->size), what, PH_COUNT(end));
}

static ph_status read_and_decode(const ph_params_array *array, void *out, uint64_t first,
                                 size_t count, size_t (*decode)(void *, size_t, const ph_group *),
                                 ph_error *error)
{
    const size_t point_bytes = array->group->point_bytes;
    PH_TRY(ph_input_read(array->input, out, array->offset + first * point_bytes,
                         count * point_bytes, error));
    /* No point is written as zeros, but they would decode as infinity. */
    for (size_t i = 0; i < count; i++) {
        if (ph_is_zero((const uint8_t *)out + i * point_bytes, point_bytes))
            return ph_fail(error, PH_BAD_INPUT,
                           "%s is damaged: point %s of %s is all zeros. Did its download finish?",
                           array->input->name, PH_COUNT(first + i), array->name);
    }
    const size_t good = decode(out, count, array->group);
    if (good < count)
        return ph_fail(error, PH_BAD_INPUT, "%s is damaged: point %s of %s %s", array->input->name,
                       PH_COUNT(first + good), array->name,
                       ph_point_fault_text(PH_POINT_NOT_REDUCED));
    return PH_OK;
}

static ph_status read_points(const void *data, void *out, uint64_t first, size_t count,
                             ph_error *error)
{
    return read_and_decode(data, out, first, count, ph_points_decode, error);
}

static ph_status read_plain_points(const void *data, void *out, uint64_t first, size_t count,
                                   ph_error *error)
{
    return read_and_decode(data, out, first, count, ph_points_decode_plain, error);
}

/* Moves `offset` from the array's count to its end. */
static ph_status find_array(ph_params_array *array, ph_key_part part, const ph_input *input,
                            const ph_curve *curve, uint64_t *offset, ph_error *error)
{
    uint32_t count = 0;
    PH_TRY(need_bytes(input, *offset + sizeof count, "the next array's count", error));
    PH_TRY(ph_input_read(input, &count, *offset, sizeof count, error));
    *array = (ph_params_array){input, curve->group[ph_key_part_group(part)], ARRAY_NAMES[part],
                               *offset + sizeof count, __builtin_bswap32(count)};
    *offset = array->offset + array->count * ph_params_point_bytes(part);
    return need_bytes(input, *offset, "an array of points", error);
}

/* Sets `end` to the end of the verifying key. */
static ph_status find_inputs(ph_params_array *inputs, const ph_input *input, const ph_curve *curve,
                             uint64_t *end, ph_error *error)
{
    *end = PH_CONSTANT_BYTES;
    PH_TRY(find_array(inputs, PH_PART_INPUTS, input, curve, end, error));
    if (inputs->count == 0 || inputs->count > UINT16_MAX)
        return ph_fail(error, PH_BAD_INPUT, "%s is damaged: it counts %s inputs", input->name,
                       PH_COUNT(inputs->count));
    return PH_OK;
}

ph_status ph_params_measure(uint64_t *vk_bytes, const ph_input *input, ph_error *error)
{
    if (!ph_is_bellperson_key(input))
        return refuse_foreign(input, error);
    const ph_curve *curve = &ph_curves_portable[PH_BLS12_381];
    ph_params_array array;
    PH_TRY(find_inputs(&array, input, curve, vk_bytes, error));
    uint64_t offset = *vk_bytes;
    for (size_t i = 1; i < PH_PART_COUNT && input->size > *vk_bytes; i++)
        PH_TRY(find_array(&array, PH_PARAMS_ORDER[i], input, curve, &offset, error));
    return PH_OK;
}

static ph_status read_constants(ph_verifying_key *key, const ph_input *input, ph_error *error)
{
    PH_TRY(need_bytes(input, PH_CONSTANT_BYTES, "the verifying key", error));
    ph_key_constants constants = {0};
    ph_params_array array = {.input = input, .name = "a fixed part of the verifying key"};
    for (size_t i = 0; i < PH_LENGTH(PH_PARAMS_CONSTANTS); i++) {
        array.group = key->backend->curve->group[PH_PARAMS_CONSTANTS[i].group];
        PH_TRY(read_points(&array, (uint8_t *)&constants + PH_PARAMS_CONSTANTS[i].offset, 0, 1,
                           error));
        array.offset += array.group->point_bytes;
    }
    key->alpha = constants.alpha_g1;
    key->beta = constants.beta_g2;
    key->gamma = constants.gamma_g2;
    key->delta = constants.delta_g2;
    return PH_OK;
}

static ph_status read_vk(ph_verifying_key *key, const ph_input *input, ph_job *job)
{
    ph_error *error = &job->error;
    if (!ph_is_bellperson_key(input))
        return refuse_foreign(input, error);
    PH_TRY(read_constants(key, input, error));
    ph_params_array inputs;
    PH_TRY(find_inputs(&inputs, input, key->backend->curve, &(uint64_t){0}, error));
    key->public_count = inputs.count - 1;
    PH_TRY(ph_buffer_create(&key->inputs, inputs.count, PH_G1_BYTES, error));
    PH_TRY(read_points(&inputs, key->inputs.data, 0, inputs.count, error));
    const ph_status status = ph_verifying_key_prepare(key, job);
    if (status == PH_BAD_INPUT)
        ph_error_prefix(error, "%s is damaged: ", input->name);
    return status;
}

ph_status ph_vk_read(ph_verifying_key *key, const ph_input *input, const ph_backend *backend,
                     ph_job *job)
{
    *key = (ph_verifying_key){.backend = backend};
    const ph_status status = read_vk(key, input, job);
    if (status != PH_OK)
        ph_verifying_key_free(key);
    return status;
}

ph_status ph_params_find_arrays(ph_params *params, const ph_input *input, ph_error *error)
{
    const ph_verifying_key *key = &params->key.verifying;
    if (!ph_has_params(input, key))
        return ph_fail(error, PH_BAD_INPUT,
                       "%s is only a verifying key (.vk), and proving needs the .params",
                       input->name);
    uint64_t offset = PH_CONSTANT_BYTES;
    for (size_t i = 0; i < PH_PART_COUNT; i++) {
        const ph_key_part part = PH_PARAMS_ORDER[i];
        PH_TRY(find_array(&params->arrays[part], part, input, key->backend->curve, &offset, error));
    }
    return PH_OK;
}

ph_status ph_params_open(ph_params *params, const ph_input *input, const ph_backend *backend,
                         ph_job *job)
{
    *params = (ph_params){0};
    PH_TRY(ph_vk_read(&params->key.verifying, input, backend, job));
    const ph_status status = ph_params_find_arrays(params, input, &job->error);
    if (status != PH_OK)
        ph_params_close(params);
    return status;
}

bool ph_params_fit(const ph_params *params, const ph_circuit *circuit)
{
    static const ph_key_part whole[] = {PH_PART_INPUTS, PH_PART_H, PH_PART_C};
    for (size_t i = 0; i < PH_LENGTH(whole); i++) {
        if (params->arrays[whole[i]].count != ph_params_count(whole[i], circuit, NULL))
            return false;
    }
    return true;
}

/* Reads evenly spaced points, up to the last. */
static ph_status probe(const ph_params_array *array, ph_error *error)
{
    for (uint64_t i = 1; i <= PROBES && array->count > 0; i++) {
        ph_point point;
        PH_TRY(read_points(array, &point, (array->count - 1) * i / PROBES, 1, error));
    }
    return PH_OK;
}

static ph_status open_points(ph_points **points, const ph_params *params, ph_key_part part,
                             ph_job *job)
{
    const ph_backend *backend = params->key.verifying.backend;
    const ph_params_array *array = &params->arrays[part];
    PH_TRY(probe(array, &job->error));
    return backend->ops->points_open(
        backend, points, ph_key_part_group(part),
        (ph_point_source){read_points, array, array->count, read_plain_points}, job);
}

ph_status ph_params_bind(ph_params *params, const ph_circuit *circuit, ph_job *job)
{
    PH_TRY(ph_circuit_mark_wires(&params->density, circuit, job));
    for (ph_key_part part = 0; part < PH_PART_COUNT; part++) {
        const ph_params_array *array = &params->arrays[part];
        const uint64_t needed = ph_params_count(part, circuit, &params->density);
        if (array->count != needed)
            return ph_fail(&job->error, PH_BAD_INPUT,
                           "%s is for another circuit: it has %s points in %s, where %s are needed",
                           array->input->name, PH_COUNT(array->count), array->name,
                           PH_COUNT(needed));
    }
    ph_proving_key *key = &params->key;
    key->qap = ph_qap_bellperson(key->verifying.backend->curve, ph_params_log_domain(circuit));
    key->a_density = &params->density.of[PH_A];
    key->b_density = &params->density.of[PH_B];
    PH_TRY(open_points(&key->a, params, PH_PART_A, job));
    PH_TRY(open_points(&key->b, params, PH_PART_B_IN_G2, job));
    PH_TRY(open_points(&key->c, params, PH_PART_C, job));
    return open_points(&key->h, params, PH_PART_H, job);
}

void ph_params_close(ph_params *params)
{
    ph_proving_key_free(&params->key);
    ph_circuit_density_free(&params->density);
    *params = (ph_params){0};
}
