#include "circom/r1cs.h"

enum { HEADER = 1, CONSTRAINTS = 2, LABELS = 3, CUSTOM_GATES = 4, CUSTOM_GATE_USES = 5 };
enum { TERMS_PER_PIECE = 4096 };
enum { READ_SIZE = 256 << 10, ROWS_PER_POLL = 4096, SMALLEST_CONSTRAINT = 3 * sizeof(uint32_t) };

static const ph_container_format FORMAT = {
    PH_FILE_R1CS,
    "a circuit (.r1cs)",
    1,
    {[HEADER] = "header",
     [CONSTRAINTS] = "constraints",
     [LABELS] = "labels",
     [CUSTOM_GATES] = "custom gates",
     [CUSTOM_GATE_USES] = "custom gate uses"},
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

/* A window onto the constraints. For one that is larger than READ_SIZE, either the window grows or
 * the constraint is split. */
typedef struct {
    const ph_r1cs *r1cs;
    bool splits;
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

static ph_status check_remaining(const reader *r, uint64_t size, ph_error *error)
{
    if (size <= r->end - r->start + r->unread.size)
        return PH_OK;
    return ph_fail_section(error, &r->unread, "ends inside constraint %s", PH_COUNT(r->row));
}

/* Makes the first `size` bytes of the current constraint available. */
static ph_status require(reader *r, uint64_t size, ph_error *error)
{
    const size_t held = r->end - r->start;
    if (size <= held)
        return PH_OK;
    PH_TRY(check_remaining(r, size, error));
    /* The extra room usually holds the rest of the constraint, which saves copying the window. */
    if (size > r->window.size)
        PH_TRY(ph_buffer_reserve(&r->window, r->window.data ? size + READ_SIZE : READ_SIZE, error));
    memmove(r->window.data, current(r), held);
    r->start = 0;
    r->end = held + ph_min(r->window.size - held, r->unread.size);
    return ph_section_take(&r->unread, (uint8_t *)r->window.data + held, r->end - held, error);
}

static ph_status check_terms(const reader *r, const ph_terms *terms, ph_error *error)
{
    const ph_scalar_field *field = ph_curves_portable[r->r1cs->curve].fr;
    for (size_t i = 0; i < terms->count; i++) {
        const ph_scalar coefficient = ph_term_coefficient(terms, i);
        if (ph_term_wire(terms, i) >= r->r1cs->wire_count)
            return ph_fail_section(error, &r->unread, "uses wire %s of %s in constraint %s",
                                   PH_COUNT(ph_term_wire(terms, i)), PH_COUNT(r->r1cs->wire_count),
                                   PH_COUNT(r->row));
        if (!ph_scalar_is_reduced_var(field, &coefficient))
            return ph_fail_section(error, &r->unread,
                                   "has a coefficient outside the field in constraint %s",
                                   PH_COUNT(r->row));
    }
    return PH_OK;
}

static ph_status visit_side_in_pieces(reader *r, size_t side, ph_job *job)
{
    PH_TRY(require(r, sizeof(uint32_t), &job->error));
    uint64_t left = ph_load_u32(current(r));
    r->start += sizeof(uint32_t);
    PH_TRY(check_remaining(r, left * PH_TERM_BYTES, &job->error));
    while (left > 0) {
        const size_t count = ph_min(left, TERMS_PER_PIECE);
        PH_TRY(require(r, count * PH_TERM_BYTES, &job->error));
        ph_terms sides[3] = {{0}};
        sides[side] = (ph_terms){current(r), PH_TERM_BYTES, count};
        PH_TRY(check_terms(r, &sides[side], &job->error));
        PH_TRY(r->visitor(r->context, r->row, sides, &job->error));
        PH_TRY(ph_job_poll(job));
        r->start += count * PH_TERM_BYTES;
        left -= count;
    }
    return PH_OK;
}

static ph_status visit_in_pieces(reader *r, ph_job *job)
{
    for (size_t side = 0; side < 3; side++)
        PH_TRY(visit_side_in_pieces(r, side, job));
    return PH_OK;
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
        if (r->splits && size + sizeof(uint32_t) > READ_SIZE)
            return visit_in_pieces(r, job);
    }
    PH_TRY(require(r, size, error));
    for (size_t i = 0; i < 3; i++) {
        sides[i].records = current(r) + offsets[i];
        PH_TRY(check_terms(r, &sides[i], error));
    }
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
        return ph_fail_section(&job->error, &r->unread,
                               "holds more than the header's %s constraints", PH_COUNT(r->row));
    return PH_OK;
}

static ph_status read_constraints(reader r, ph_job *job)
{
    const ph_r1cs *r1cs = r.r1cs;
    if (r1cs->has_custom_gates)
        return ph_fail(&job->error, PH_BAD_INPUT,
                       "%s uses custom gates, which Groth16 cannot prove",
                       r1cs->constraints.input->name);
    r.unread = r1cs->constraints;
    const ph_status status = visit_rows(&r, job);
    ph_buffer_free(&r.window);
    return status;
}

static ph_status visit(const void *data, ph_constraint_visitor *visitor, void *context, ph_job *job)
{
    return read_constraints((reader){.r1cs = data, .visitor = visitor, .context = context}, job);
}

static ph_status visit_split(const void *data, ph_constraint_visitor *visitor, void *context,
                             ph_job *job)
{
    return read_constraints(
        (reader){.r1cs = data, .splits = true, .visitor = visitor, .context = context}, job);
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

ph_constraint_source ph_r1cs_split_constraints(const ph_r1cs *r1cs)
{
    ph_constraint_source source = ph_r1cs_constraints(r1cs);
    source.visit = visit_split;
    return source;
}
