#include "circom/zkey.h"

static ph_status load_verifying_key(ph_zkey *zkey, ph_job *job)
{
    const ph_zkey_file *file = &zkey->file;
    ph_verifying_key *key = &zkey->key.verifying;
    key->alpha = file->constants.alpha_g1;
    key->beta = file->constants.beta_g2;
    key->gamma = file->constants.gamma_g2;
    key->delta = file->constants.delta_g2;
    key->public_count = file->shape.public_count;
    ph_section inputs = file->parts[PH_PART_INPUTS].section;
    PH_TRY(ph_buffer_create(&key->inputs, inputs.size, 1, &job->error));
    PH_TRY(ph_section_take(&inputs, key->inputs.data, inputs.size, &job->error));
    const ph_status status = ph_verifying_key_prepare(key, job);
    if (status == PH_BAD_INPUT)
        ph_error_prefix(&job->error, "%s is damaged or unsafe: ", file->input->name);
    return status;
}

static ph_status open_points(ph_zkey *zkey, ph_points **out, ph_key_part part, ph_job *job)
{
    const ph_backend *backend = zkey->key.verifying.backend;
    return backend->ops->points_open(backend, out, ph_key_part_group(part),
                                     ph_point_section_source(&zkey->file.parts[part]), job);
}

static ph_status open_key(ph_zkey *zkey, const ph_input *input, const ph_backend_choice *backends,
                          ph_job *job)
{
    PH_TRY(ph_zkey_file_open(&zkey->file, input, &job->error));
    const ph_zkey_shape *shape = &zkey->file.shape;
    ph_proving_key *key = &zkey->key;
    key->verifying.backend = backends->on_curve[shape->curve];
    key->qap = ph_qap_circom(key->verifying.backend->curve, ph_bit_length(shape->domain_size) - 1);
    PH_TRY(load_verifying_key(zkey, job));
    PH_TRY(open_points(zkey, &key->a, PH_PART_A, job));
    PH_TRY(open_points(zkey, &key->b, PH_PART_B_IN_G2, job));
    PH_TRY(open_points(zkey, &key->c, PH_PART_C, job));
    return open_points(zkey, &key->h, PH_PART_H, job);
}

ph_status ph_zkey_open(ph_zkey *zkey, const ph_input *input, const ph_backend_choice *backends,
                       ph_job *job)
{
    *zkey = (ph_zkey){0};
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

ph_status ph_zkey_check_points(const ph_zkey *zkey, ph_job *job)
{
    static const ph_key_part used[] = {PH_PART_A, PH_PART_B_IN_G2, PH_PART_C, PH_PART_H};
    const ph_cpu *cpu = ph_cpu_beside(zkey->key.verifying.backend);
    ph_status status = PH_OK;
    for (size_t i = 0; i < PH_LENGTH(used) && status == PH_OK; i++)
        status = ph_point_section_check(&zkey->file.parts[used[i]], cpu, PH_ON_CURVE, job);
    if (status != PH_INVALID)
        return status;
    ph_error_prefix(&job->error, "%s is damaged: ", zkey->file.input->name);
    return PH_BAD_INPUT;
}
