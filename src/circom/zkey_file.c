#include "circom/zkey_file.h"

enum { PLONK = 2, FFLONK = 10 };

static const ph_container_format FORMAT = {
    .kind = PH_FILE_ZKEY,
    .role = "a proving key (.zkey)",
    .newest_version = PH_ZKEY_VERSION,
    .section_names = {NULL, "protocol", "header", "IC points", "coefficients", "A points",
                      "B1 points", "B2 points", "C points", "H points", "contributions"},
};

static ph_status check_protocol(const ph_container *container, ph_error *error)
{
    ph_section section;
    uint32_t protocol = 0;
    PH_TRY(ph_container_find(container, &section, PH_ZKEY_PROTOCOL, error));
    PH_TRY(ph_section_take_u32(&section, &protocol, error));
    if (protocol == PLONK || protocol == FFLONK)
        return ph_fail(error, PH_BAD_INPUT,
                       "%s is a key for %s, and only Groth16 is supported. Make one with "
                       "`proofhouse groth16 setup`.",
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

static ph_status read_constants(ph_zkey_file *file, ph_section *header, ph_error *error)
{
    for (size_t i = 0; i < PH_LENGTH(PH_ZKEY_CONSTANTS); i++)
        PH_TRY(ph_section_take(header, (uint8_t *)&file->constants + PH_ZKEY_CONSTANTS[i].offset,
                               ph_zkey_point_bytes(&file->shape, PH_ZKEY_CONSTANTS[i].group),
                               error));
    return PH_OK;
}

static ph_status find_arrays(ph_zkey_file *file, const ph_container *container, ph_error *error)
{
    for (ph_key_part part = 0; part < PH_PART_COUNT; part++)
        PH_TRY(ph_container_find_points(container, &file->parts[part], ph_zkey_part_section(part),
                                        file->shape.curve, ph_key_part_group(part),
                                        ph_zkey_part_count(&file->shape, part), error));
    PH_TRY(ph_container_find(container, &file->coefficients, PH_ZKEY_COEFFICIENTS, error));
    PH_TRY(ph_section_take_u32(&file->coefficients, &file->shape.coefficient_count, error));
    return ph_section_expect(&file->coefficients, file->shape.coefficient_count,
                             PH_ZKEY_RECORD_BYTES, error);
}

ph_status ph_zkey_file_open(ph_zkey_file *file, const ph_input *input, ph_error *error)
{
    *file = (ph_zkey_file){.input = input};
    ph_container container;
    ph_section header;
    PH_TRY(ph_container_open(&container, input, &FORMAT, error));
    PH_TRY(check_protocol(&container, error));
    PH_TRY(ph_container_find(&container, &header, PH_ZKEY_HEADER, error));
    PH_TRY(read_shape(&file->shape, &header, error));
    PH_TRY(read_constants(file, &header, error));
    file->history = container.sections[PH_ZKEY_CONTRIBUTIONS];
    return find_arrays(file, &container, error);
}
