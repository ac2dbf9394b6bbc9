#include "circom/r1cs.h"

enum { HEADER = 1, CONSTRAINTS = 2, LABELS = 3, CUSTOM_GATES = 4, CUSTOM_GATE_USES = 5 };
enum { READ_SIZE = 256 << 10, ROWS_PER_POLL = 4096, SMALLEST_CONSTRAINT = 3 * sizeof(uint32_t) };

static const ph_container_format FORMAT = {
    .kind = PH_FILE_R1CS,
    .role = "a circuit (.r1cs)",
    .newest_version = 1,
    .section_names = {[HEADER] = "header",
                      [CONSTRAINTS] = "constraints",
                      [LABELS] = "labels",
                      [CUSTOM_GATES] = "custom gates",
                      [CUSTOM_GATE_USES] = "custom gate uses"},
    .enough_sections = 3, /* Some versions of circom write three, and state five. */
};

static ph_status read_header(ph_r1cs *r1cs, ph_section *header, ph_error *error)
{
    PH_TRY(ph_section_take_prime(header, &r1cs->curve, PH_SCALAR_FIELD, error));
    PH_TRY(ph_section_take_u32(header, &r1cs->wire_count, error));
    PH_TRY(ph_section_take_u32(header, &r1cs->output_count, error));
    PH_TRY(ph_section_take_u32(header, &r1cs->public_input_count, error));
    PH_TRY(ph_section_take_u32(header, &r1cs->private_input_count, error));
    PH_TRY(ph_section_take(header, &r1cs->label_count, sizeof r1cs->label_count, error));
    PH_TRY(ph_section_take_u32(header, &r1cs->constraint_count, error));
    /* A wire takes 8 bytes among the labels, and more in any constraint that uses it. */
    if (r1cs->wire_count > header->input->size / sizeof(uint64_t))
        return ph_fail_section(error, header, "claims %s wires, more than the file has room for",
                               PH_COUNT(r1cs->wire_count));
    const uint64_t public_count = (uint64_t)r1cs->output_count + r1cs->public_input_count;
    if (public_count >= r1cs->wire_count)
        return ph_fail_section(error, header, "claims %s public signals among %s wires",
                               PH_COUNT(public_count), PH_COUNT(r1cs->wire_count));
    return PH_OK;
}

ph_status ph_r1cs_open(ph_r1cs *r1cs, const ph_input *input, ph_error *error)
{
    ph_container container;
    ph_section header;
    PH_TRY(ph_container_open(&container, input, &FORMAT, error));
    PH_TRY(ph_container_find(&container, &header, HEADER, error));
    PH_TRY(read_header(r1cs, &header, error));
    PH_TRY(ph_container_find(&container, &r1cs->constraints, CONSTRAINTS, error));
    if (r1cs->constraint_count > r1cs->constraints.size / SMALLEST_CONSTRAINT)
        return ph_fail_section(error, &header,
                               "claims %s constraints, more than the file has room for",
                               PH_COUNT(r1cs->constraint_count));
    r1cs->labels = container.sections[LABELS];
    /* The section starts with a count, which circom may write as zero. */
    r1cs->has_custom_gates = container.sections[CUSTOM_GATE_USES].size > sizeof(uint32_t);
    return PH_OK;
}

ph_status ph_r1cs_check_gates(const ph_r1cs *r1cs, ph_error *error)
{
    if (!r1cs->has_custom_gates)
        return PH_OK;
    return ph_fail(error, PH_BAD_INPUT, "%s uses custom gates, which Groth16 cannot prove",
                   r1cs->constraints.input->name);
}

ph_status ph_r1cs_check_terms(const ph_r1cs *r1cs, uint64_t row, const ph_terms sides[3],
                              ph_error *error)
{
    const ph_scalar_field *field = ph_curves_portable[r1cs->curve].fr;
    for (const ph_terms *terms = sides; terms < sides + 3; terms++) {
        for (size_t i = 0; i < terms->count; i++) {
            const ph_scalar coefficient = ph_term_coefficient(terms, i);
            if (ph_term_wire(terms, i) >= r1cs->wire_count)
                return ph_fail_section(
                    error, &r1cs->constraints, "uses wire %s of %s in constraint %s",
                    PH_COUNT(ph_term_wire(terms, i)), PH_COUNT(r1cs->wire_count), PH_COUNT(row));
            if (!ph_scalar_is_reduced_var(field, &coefficient))
                return ph_fail_section(error, &r1cs->constraints,
                                       "has a coefficient outside the field in constraint %s",
                                       PH_COUNT(row));
        }
    }
    return PH_OK;
}

ph_status ph_r1cs_fail_short(const ph_r1cs *r1cs, uint64_t row, ph_error *error)
{
    return ph_fail_section(error, &r1cs->constraints, "ends inside constraint %s", PH_COUNT(row));
}

ph_status ph_r1cs_fail_long(const ph_r1cs *r1cs, ph_error *error)
{
    return ph_fail_section(error, &r1cs->constraints, "holds more than the header's %s constraints",
                           PH_COUNT(r1cs->constraint_count));
}

/* A window onto the constraints. It grows for one that is larger than READ_SIZE. */
typedef struct {
    const ph_r1cs *r1cs;
    ph_constraint_visitor *visitor;
    void *context;
    ph_section unread;
    ph_buffer window;
    size_t start; /* Of the current constraint. */
    size_t end;
    uint64_t row;
} reader;

static const uint8_t *current(const reader *r)
{
    return (const uint8_t *)r->window.data + r->start;
}

/* Makes the first `size` bytes of the current constraint available. */
static ph_status require(reader *r, uint64_t size, ph_error *error)
{
    const size_t held = r->end - r->start;
    if (size <= held)
        return PH_OK;
    if (size > held + r->unread.size)
        return ph_r1cs_fail_short(r->r1cs, r->row, error);
    /* The extra room usually holds the rest of the constraint, which saves copying the window. */
    if (size > r->window.size)
        PH_TRY(ph_buffer_reserve(&r->window, r->window.data ? size + READ_SIZE : READ_SIZE, error));
    memmove(r->window.data, current(r), held);
    r->start = 0;
    r->end = held + ph_min(r->window.size - held, r->unread.size);
    return ph_section_take(&r->unread, (uint8_t *)r->window.data + held, r->end - held, error);
}

static ph_status visit_constraint(reader *r, ph_job *job)
{
    ph_error *error = &job->error;
    ph_terms sides[3];
    size_t offsets[3];
    uint64_t size = 0;
    for (size_t i = 0; i < 3; i++) {
        offsets[i] = size + sizeof(uint32_t);
        PH_TRY(require(r, offsets[i], error));
        sides[i] = (ph_terms){.stride = PH_TERM_BYTES, .count = ph_load_u32(current(r) + size)};
        size = offsets[i] + sides[i].count * PH_TERM_BYTES;
    }
    PH_TRY(require(r, size, error));
    for (size_t i = 0; i < 3; i++)
        sides[i].records = current(r) + offsets[i];
    PH_TRY(ph_r1cs_check_terms(r->r1cs, r->row, sides, error));
    r->start += size;
    return r->visitor(r->context, r->row, sides, error);
}

static ph_status visit_rows(reader *r, ph_job *job)
{
    ph_job_expect(job, r->r1cs->constraint_count / ROWS_PER_POLL);
    for (; r->row < r->r1cs->constraint_count; r->row++) {
        PH_TRY(visit_constraint(r, job));
        if (r->row % ROWS_PER_POLL == 0)
            PH_TRY(ph_job_advance(job, 1));
    }
    if (r->start < r->end || r->unread.size > 0)
        return ph_r1cs_fail_long(r->r1cs, &job->error);
    return PH_OK;
}

static ph_status visit(const void *data, ph_constraint_visitor *visitor, void *context, ph_job *job)
{
    const ph_r1cs *r1cs = data;
    PH_TRY(ph_r1cs_check_gates(r1cs, &job->error));
    reader r = {.r1cs = r1cs, .visitor = visitor, .context = context, .unread = r1cs->constraints};
    const ph_status status = visit_rows(&r, job);
    ph_buffer_free(&r.window);
    return status;
}

ph_constraint_source ph_r1cs_constraints(const ph_r1cs *r1cs)
{
    return (ph_constraint_source){
        .wire_count = r1cs->wire_count,
        .public_count = (uint64_t)r1cs->output_count + r1cs->public_input_count,
        .constraint_count = r1cs->constraint_count,
        .visit = visit,
        .data = r1cs,
    };
}
