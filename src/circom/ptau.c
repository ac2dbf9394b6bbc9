#include "circom/ptau.h"

enum { HEADER = 1, FIRST_POWERS = 2, BETA_G2 = 6, CONTRIBUTIONS = 7, FIRST_LAGRANGE = 12 };

static const ph_container_format FORMAT = {
    .kind = PH_FILE_PTAU,
    .role = "a powers-of-tau file (.ptau)",
    .newest_version = 1,
    .section_names = {NULL, "header", "tauG1", "tauG2", "alphaTauG1", "betaTauG1", "betaG2",
                      "contributions", [FIRST_LAGRANGE] = "Lagrange tauG1", "Lagrange tauG2",
                      "Lagrange alphaTauG1", "Lagrange betaTauG1"},
    .if_truncated = ". Download or copy it again.",
};

static ph_status read_header(ph_ptau *ptau, const ph_container *container, ph_error *error)
{
    ph_section header;
    PH_TRY(ph_container_find(container, &header, HEADER, error));
    PH_TRY(ph_section_take_prime(&header, &ptau->curve, PH_BASE_FIELD, error));
    PH_TRY(ph_section_take_u32(&header, &ptau->power, error));
    PH_TRY(ph_section_take_u32(&header, &ptau->ceremony_power, error));
    const unsigned most = ph_curves_portable[ptau->curve].two_adicity;
    if (ptau->power < 1 || ptau->power > ptau->ceremony_power || ptau->ceremony_power > most)
        return ph_fail_section(
            error, &header, "claims power %u of a ceremony of power %u. Powers run from 1 to %u.",
            ptau->power, ptau->ceremony_power, most);
    return PH_OK;
}

static ph_status find_series(ph_ptau *ptau, const ph_container *container, ph_series series,
                             ph_error *error)
{
    const ph_group_id group = series == PH_TAU_G2 ? PH_G2 : PH_G1;
    const uint64_t largest = ph_power_of_two(ptau->power + (series == PH_TAU_G1));
    PH_TRY(ph_container_find_points(container, &ptau->powers[series], FIRST_POWERS + series,
                                    ptau->curve, group, largest - (series == PH_TAU_G1), error));
    if (!ptau->is_prepared)
        return PH_OK;
    /* Early versions of snarkjs 0.3 left out the domain of twice the size. */
    const bool is_short = series == PH_TAU_G1 && container->sections[FIRST_LAGRANGE].size ==
                                                     ptau->powers[series].section.size;
    return ph_container_find_points(container, &ptau->lagrange[series], FIRST_LAGRANGE + series,
                                    ptau->curve, group, (is_short ? 1 : 2) * largest - 1, error);
}

static ph_status read_record(ph_ptau_record *r, ph_section *section, size_t g1_bytes, size_t index,
                             ph_error *error)
{
    const struct {
        void *field;
        size_t size;
    } fields[] = {
        {&r->in_g1[PH_TAU], g1_bytes},   {&r->tau_g2, 2 * g1_bytes},
        {&r->in_g1[PH_ALPHA], g1_bytes}, {&r->in_g1[PH_BETA], g1_bytes},
        {&r->beta_g2, 2 * g1_bytes},
    };
    for (size_t i = 0; i < PH_LENGTH(fields); i++)
        PH_TRY(ph_section_take(section, fields[i].field, fields[i].size, error));
    for (size_t i = 0; i < PH_PTAU_SECRET_COUNT; i++) {
        PH_TRY(ph_section_take(section, &r->proofs[i].s, g1_bytes, error));
        PH_TRY(ph_section_take(section, &r->proofs[i].xs, g1_bytes, error));
    }
    for (size_t i = 0; i < PH_PTAU_SECRET_COUNT; i++)
        PH_TRY(ph_section_take(section, &r->proofs[i].xr, 2 * g1_bytes, error));
    PH_TRY(ph_section_take(section, &r->response, sizeof r->response, error));
    if (r->response.buffered_bytes > sizeof r->response.buffer)
        return ph_fail_section(error, section, "has a malformed hash state in contribution %zu",
                               index + 1);
    PH_TRY(ph_section_take(section, &r->next_challenge, sizeof r->next_challenge, error));
    return ph_take_origin(section, &r->origin, index, error);
}

static ph_status read_history(ph_ptau *ptau, const ph_container *container, ph_error *error)
{
    enum { RECORD_IN_G1_POINTS = 19 };
    const size_t g1_bytes = ptau->powers[PH_TAU_G1].point_bytes;
    ph_section section;
    PH_TRY(ph_container_find(container, &section, CONTRIBUTIONS, error));
    PH_TRY(ph_take_record_count(&section, &ptau->history.memory, &ptau->history.count,
                                sizeof(ph_ptau_record), RECORD_IN_G1_POINTS * g1_bytes, error));
    ph_ptau_record *records = ptau->history.memory.data;
    ptau->history.records = records;
    for (size_t i = 0; i < ptau->history.count; i++)
        PH_TRY(read_record(&records[i], &section, g1_bytes, i, error));
    return ph_expect_last_record(&section, error);
}

static ph_status read_ptau(ph_ptau *ptau, ph_error *error)
{
    ph_container container;
    PH_TRY(ph_container_open(&container, ptau->input, &FORMAT, error));
    PH_TRY(read_header(ptau, &container, error));
    for (ph_series series = 0; series < PH_SERIES_COUNT; series++)
        ptau->is_prepared |= container.sections[FIRST_LAGRANGE + series].input != NULL;
    for (ph_series series = 0; series < PH_SERIES_COUNT; series++)
        PH_TRY(find_series(ptau, &container, series, error));
    PH_TRY(ph_container_find_points(&container, &ptau->beta_g2, BETA_G2, ptau->curve, PH_G2, 1,
                                    error));
    return read_history(ptau, &container, error);
}

ph_status ph_ptau_open(ph_ptau *ptau, const ph_input *input, ph_error *error)
{
    *ptau = (ph_ptau){.input = input};
    const ph_status status = read_ptau(ptau, error);
    if (status != PH_OK)
        ph_ptau_close(ptau);
    return status;
}

void ph_ptau_close(ph_ptau *ptau)
{
    ph_buffer_free(&ptau->history.memory);
    *ptau = (ph_ptau){0};
}

ph_status ph_ptau_require(const ph_ptau *ptau, const char *user, ph_curve_id curve,
                          unsigned log_size, ph_error *error)
{
    const char *name = ptau->input->name;
    if (curve != ptau->curve)
        return ph_fail(error, PH_BAD_INPUT,
                       "%s is for the curve %s, but %s is for %s. Use a .ptau for %s, or compile "
                       "the circuit with --prime %s.",
                       name, ph_curves_portable[ptau->curve].name, user,
                       ph_curves_portable[curve].name, ph_curves_portable[curve].name,
                       ptau->curve == PH_BN254 ? "bn128" : "bls12381");
    if (log_size > ptau->power)
        return ph_fail(error, PH_BAD_INPUT,
                       "%s is too small: it serves domains of up to 2^%u rows, and %s needs 2^%u. "
                       "Use a .ptau of power %u or more.",
                       name, ptau->power, user, log_size, log_size);
    if (!ptau->is_prepared)
        return ph_fail(error, PH_BAD_INPUT,
                       "%s is not prepared for phase 2. Use the ceremony's final file, or make one "
                       "with `snarkjs powersoftau prepare phase2 OLD.ptau NEW.ptau`.",
                       name);
    if (log_size + 1 >= ph_ptau_basis_count(ptau, PH_TAU_G1))
        return ph_fail(error, PH_BAD_INPUT,
                       "%s was prepared by an early snarkjs, which left out the H points for the "
                       "2^%u rows that %s needs. `snarkjs powersoftau convert OLD.ptau NEW.ptau` "
                       "adds them.",
                       name, log_size, user);
    return PH_OK;
}

ph_status ph_ptau_read(const ph_ptau *ptau, const ph_point_section *points, void *out,
                       uint64_t first, size_t count, ph_error *error)
{
    const ph_point_source source = ph_point_section_source(points);
    PH_TRY(source.read(source.data, out, first, count, error));
    const ph_group *group = ph_curves_portable[ptau->curve].group[points->group];
    if (ph_check_on_curve(group, out, first, count, error) == PH_OK)
        return PH_OK;
    const ph_error cause = *error;
    return ph_fail_section(error, &points->section, "%s%s", cause.message, FORMAT.if_truncated);
}

const char *ph_ptau_warning(const ph_ptau *ptau)
{
    for (size_t i = 0; i < ptau->history.count; i++) {
        if (!ptau->history.records[i].origin.is_beacon)
            return NULL;
    }
    return "the .ptau has no secret contribution, so anyone can forge proofs under any key that is "
           "made from it. A beacon is public, and does not count. Use a published .ptau.";
}
