#include "circom/wtns.h"

#include "circom/json_read.h"

enum { HEADER = 1, VALUES = 2, VALUES_PER_TASK = 8192 };

static const ph_container_format FORMAT = {
    .kind = PH_FILE_WTNS,
    .role = "a witness (.wtns)",
    .newest_version = 2,
    .section_names = {[HEADER] = "header", [VALUES] = "values"},
};

ph_status ph_wtns_open(ph_wtns *wtns, const ph_input *input, ph_error *error)
{
    ph_container container;
    ph_section header;
    PH_TRY(ph_container_open(&container, input, &FORMAT, error));
    PH_TRY(ph_container_find(&container, &header, HEADER, error));
    PH_TRY(ph_section_take_prime(&header, &wtns->curve, PH_SCALAR_FIELD, error));
    PH_TRY(ph_section_take_u32(&header, &wtns->count, error));
    PH_TRY(ph_container_find(&container, &wtns->values, VALUES, error));
    return ph_section_expect(&wtns->values, wtns->count, sizeof(ph_scalar), error);
}

void ph_wtns_make_header(uint8_t header[PH_WTNS_HEADER_BYTES], const ph_scalar_field *field,
                         uint32_t count)
{
    const struct __attribute__((packed)) {
        char magic[4];
        uint32_t version, section_count, header_id;
        uint64_t header_bytes;
        uint32_t value_bytes;
        ph_scalar prime;
        uint32_t count, values_id;
        uint64_t values_bytes;
    } fields = {.magic = {'w', 't', 'n', 's'},
                .version = FORMAT.newest_version,
                .section_count = 2,
                .header_id = HEADER,
                .header_bytes = 2 * sizeof(uint32_t) + sizeof(ph_scalar),
                .value_bytes = sizeof(ph_scalar),
                .prime = field->modulus,
                .count = count,
                .values_id = VALUES,
                .values_bytes = count * sizeof(ph_scalar)};
    _Static_assert(sizeof fields == PH_WTNS_HEADER_BYTES, "the fields have no gaps");
    memcpy(header, &fields, sizeof fields);
}

typedef struct {
    ph_wtns wtns;
    ph_scalar *values;
} reader;

static ph_status read_range(ph_scalar *out, const ph_wtns *wtns, uint64_t first, size_t most,
                            ph_error *error)
{
    const ph_section *section = &wtns->values;
    const ph_scalar_field *field = ph_curves_portable[wtns->curve].fr;
    const size_t count = ph_min(most, wtns->count - first);
    PH_TRY(ph_input_read(section->input, out, section->offset + first * sizeof(ph_scalar),
                         count * sizeof(ph_scalar), error));
    for (size_t i = 0; i < count; i++) {
        if (!ph_scalar_is_reduced_var(field, &out[i]))
            return ph_fail_section(error, section, "has a value outside the field at wire %s",
                                   PH_COUNT(first + i));
    }
    return PH_OK;
}

static ph_status read_values(void *context, uint64_t index, unsigned worker, ph_error *error)
{
    (void)worker;
    const reader *r = context;
    const uint64_t first = index * VALUES_PER_TASK;
    return read_range(&r->values[first], &r->wtns, first, VALUES_PER_TASK, error);
}

static ph_status check_count(const char *name, uint64_t count, ph_wtns_shape shape, ph_error *error)
{
    return count == shape.wire_count
               ? PH_OK
               : ph_fail(error, PH_BAD_INPUT,
                         "%s has %s value%s, but %s expects %s. Were both built from the same "
                         "circuit?",
                         name, PH_COUNT(count), PH_PLURAL(count), shape.name,
                         PH_COUNT(shape.wire_count));
}

static ph_status check_shape(const ph_wtns *wtns, ph_wtns_shape shape, ph_error *error)
{
    const char *name = wtns->values.input->name;
    if (wtns->curve != shape.curve)
        return ph_fail(error, PH_BAD_INPUT,
                       "%s is for the curve %s, but %s is for %s. Were both built with the same "
                       "--prime?",
                       name, ph_curves_portable[wtns->curve].name, shape.name,
                       ph_curves_portable[shape.curve].name);
    return check_count(name, wtns->count, shape, error);
}

static ph_status read_binary(ph_buffer *values, const ph_input *input, ph_wtns_shape shape,
                             ph_job *job)
{
    reader r;
    PH_TRY(ph_wtns_open(&r.wtns, input, &job->error));
    PH_TRY(check_shape(&r.wtns, shape, &job->error));
    PH_TRY(ph_buffer_create(values, r.wtns.count, sizeof(ph_scalar), &job->error));
    r.values = values->data;
    const uint64_t tasks = ph_divide_up(r.wtns.count, VALUES_PER_TASK);
    ph_job_expect(job, tasks);
    return ph_job_run(job, tasks, read_values, &r);
}

static ph_status read_list(ph_buffer *values, const ph_input *input, ph_wtns_shape shape,
                           ph_error *error)
{
    ph_snarkjs_json list;
    PH_TRY(ph_snarkjs_open(&list, input, error));
    ph_status status = check_count(input->name, list.outline.list_length, shape, error);
    if (status == PH_OK)
        status = ph_buffer_create(values, shape.wire_count, sizeof(ph_scalar), error);
    if (status == PH_OK)
        status =
            ph_snarkjs_read_public(values->data, &list, &ph_curves_portable[shape.curve], error);
    ph_snarkjs_close(&list);
    /* As in a .wtns, a value outside the field makes the file malformed. */
    return status == PH_INVALID ? PH_BAD_INPUT : status;
}

static ph_status read_witness(ph_buffer *values, const ph_input *input, ph_wtns_shape shape,
                              ph_job *job)
{
    bool is_list = false;
    PH_TRY(ph_is_json_list(&is_list, input, &job->error));
    PH_TRY(is_list ? read_list(values, input, shape, &job->error)
                   : read_binary(values, input, shape, job));
    if (shape.wire_count == 0 || !ph_scalar_equal(values->data, &(ph_scalar){{1}}))
        return ph_fail(&job->error, PH_INVALID,
                       "%s does not satisfy the circuit: wire 0 must be the constant 1",
                       input->name);
    return PH_OK;
}

ph_status ph_wtns_expect(const ph_input *input, ph_error *error)
{
    bool is_list = false;
    PH_TRY(ph_is_json_list(&is_list, input, error));
    return is_list ? PH_OK : ph_expect_file(input, FORMAT.kind, FORMAT.role, error);
}

ph_status ph_wtns_read(ph_buffer *values, const ph_input *input, ph_wtns_shape shape, ph_job *job)
{
    *values = (ph_buffer){0};
    const ph_status status = read_witness(values, input, shape, job);
    if (status != PH_OK)
        ph_buffer_free(values);
    return status;
}

/* Checks a list, and keeps the `count` values after its first. */
static ph_status read_start_of_list(ph_scalar *values, size_t count, const ph_input *input,
                                    ph_wtns_shape shape, ph_error *error)
{
    ph_buffer all = {0};
    const ph_status status = read_list(&all, input, shape, error);
    if (status == PH_OK && count > 0)
        memcpy(values, (const ph_scalar *)all.data + 1, count * sizeof *values);
    ph_buffer_free(&all);
    return status;
}

/* UTF-16 is converted first, and the parser holds a token of up to 1 MiB in several forms. */
uint64_t ph_wtns_list_bytes(uint64_t file_size)
{
    enum { FOR_THE_PARSER = 4 << 20 };
    return FOR_THE_PARSER + ph_buffers_footprint(file_size * 5 / 2, 2);
}

ph_status ph_wtns_check(const ph_input *input, ph_wtns_shape shape, ph_error *error)
{
    bool is_list = false;
    PH_TRY(ph_is_json_list(&is_list, input, error));
    if (is_list)
        return read_start_of_list(NULL, 0, input, shape, error);
    ph_wtns wtns;
    PH_TRY(ph_wtns_open(&wtns, input, error));
    ph_status status = check_shape(&wtns, shape, error);
    ph_scalar values[512];
    for (uint64_t first = 0; status == PH_OK && first < wtns.count; first += PH_LENGTH(values))
        status = read_range(values, &wtns, first, PH_LENGTH(values), error);
    explicit_bzero(values, sizeof values);
    return status;
}

ph_status ph_wtns_read_public(ph_scalar *values, size_t count, const ph_input *input,
                              ph_wtns_shape shape, ph_error *error)
{
    bool is_list = false;
    PH_TRY(ph_is_json_list(&is_list, input, error));
    if (is_list)
        return read_start_of_list(values, count, input, shape, error);
    ph_wtns wtns;
    PH_TRY(ph_wtns_open(&wtns, input, error));
    PH_TRY(check_shape(&wtns, shape, error));
    return count > 0 ? read_range(values, &wtns, 1, count, error) : PH_OK;
}
