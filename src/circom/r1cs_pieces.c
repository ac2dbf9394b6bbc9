#include "circom/r1cs_pieces.h"

/* A place in the section, between two of its lengths or terms. */
typedef struct {
    uint64_t offset;
    uint32_t row;
    unsigned side;
    uint32_t terms_left; /* In this side. If zero, the side's length comes next. */
} position;

typedef struct {
    const ph_r1cs *r1cs;
    position at;
    ph_buffer window;
    ph_constraint_visitor *visitor;
    void *context;
} reader;

/* Only the last piece leaves more than a part of a term unused. */
static uint64_t most_pieces(const ph_r1cs *r1cs)
{
    return r1cs->constraints.size / (PH_R1CS_PIECE_BYTES - PH_TERM_BYTES) + 1;
}

/* Takes as much of the current side as `size` bytes hold, and returns how many bytes that was. */
static size_t take_side(position *at, ph_terms *terms, const uint8_t *bytes, size_t size)
{
    const size_t length_bytes = at->terms_left == 0 ? sizeof(uint32_t) : 0;
    if (size < length_bytes)
        return 0;
    if (length_bytes > 0)
        at->terms_left = ph_load_u32(bytes);
    *terms = (ph_terms){bytes + length_bytes, PH_TERM_BYTES,
                        ph_min(at->terms_left, (size - length_bytes) / PH_TERM_BYTES)};
    at->terms_left -= (uint32_t)terms->count;
    return length_bytes + terms->count * PH_TERM_BYTES;
}

/* Visits the piece that starts at the reader's position, and moves to its end. */
static ph_status read_piece(reader *r, ph_error *error)
{
    ph_section rest = r->r1cs->constraints;
    position at = r->at;
    rest.offset += at.offset;
    rest.size -= at.offset;
    const size_t size = ph_min(rest.size, PH_R1CS_PIECE_BYTES);
    PH_TRY(ph_section_take(&rest, r->window.data, size, error));
    size_t used = 0;
    for (bool is_whole = true; is_whole && at.row < r->r1cs->constraint_count;) {
        ph_terms sides[3] = {{0}};
        unsigned side = at.side;
        for (; side < 3 && is_whole; side += is_whole) {
            const size_t taken =
                take_side(&at, &sides[side], (const uint8_t *)r->window.data + used, size - used);
            used += taken;
            is_whole = taken > 0 && at.terms_left == 0;
        }
        PH_TRY(r->visitor(r->context, at.row, sides, error));
        at.side = side % 3;
        at.row += is_whole;
    }
    at.offset += used;
    r->at = at;
    if (rest.size == 0 && at.row < r->r1cs->constraint_count)
        return ph_r1cs_fail_short(r->r1cs, at.row, error);
    return PH_OK;
}

static ph_status count_terms(void *context, uint64_t row, const ph_terms sides[3], ph_error *error)
{
    (void)row, (void)error;
    uint64_t *counts = context;
    for (size_t side = 0; side < 3; side++)
        counts[side] += sides[side].count;
    return PH_OK;
}

static ph_status find_starts(ph_r1cs_pieces *pieces, reader *r, ph_job *job)
{
    const ph_r1cs *r1cs = pieces->r1cs;
    PH_TRY(ph_r1cs_check_gates(r1cs, &job->error));
    PH_TRY(ph_buffer_create(&pieces->starts, most_pieces(r1cs), sizeof(position), &job->error));
    PH_TRY(ph_buffer_create(&r->window, PH_R1CS_PIECE_BYTES, 1, &job->error));
    ph_job_expect(job, most_pieces(r1cs));
    while (r->at.row < r1cs->constraint_count) {
        ((position *)pieces->starts.data)[pieces->count++] = r->at;
        PH_TRY(read_piece(r, &job->error));
        PH_TRY(ph_job_advance(job, 1));
    }
    return r->at.offset < r1cs->constraints.size ? ph_r1cs_fail_long(r1cs, &job->error) : PH_OK;
}

ph_status ph_r1cs_pieces_find(ph_r1cs_pieces *pieces, const ph_r1cs *r1cs, ph_job *job)
{
    *pieces = (ph_r1cs_pieces){.r1cs = r1cs};
    reader r = {.r1cs = r1cs, .visitor = count_terms, .context = pieces->term_counts};
    const ph_status status = find_starts(pieces, &r, job);
    ph_buffer_free(&r.window);
    if (status != PH_OK)
        ph_r1cs_pieces_free(pieces);
    return status;
}

void ph_r1cs_pieces_free(ph_r1cs_pieces *pieces)
{
    ph_buffer_free(&pieces->starts);
    *pieces = (ph_r1cs_pieces){0};
}

uint64_t ph_r1cs_pieces_bytes(const ph_r1cs *r1cs, const ph_job *job)
{
    return ph_buffer_footprint(most_pieces(r1cs) * sizeof(position)) +
           (uint64_t)ph_job_threads(job) * PH_R1CS_PIECE_BYTES;
}

typedef struct {
    const ph_r1cs *r1cs;
    ph_constraint_visitor *visitor;
    void *context;
} checker;

static ph_status check_and_visit(void *context, uint64_t row, const ph_terms sides[3],
                                 ph_error *error)
{
    const checker *c = context;
    PH_TRY(ph_r1cs_check_terms(c->r1cs, row, sides, error));
    return c->visitor(c->context, row, sides, error);
}

ph_status ph_r1cs_visit_piece(const ph_r1cs_pieces *pieces, uint64_t index,
                              ph_constraint_visitor *visitor, void *context, ph_error *error)
{
    reader r = {.r1cs = pieces->r1cs,
                .at = ((const position *)pieces->starts.data)[index],
                .visitor = check_and_visit,
                .context = &(checker){pieces->r1cs, visitor, context}};
    PH_TRY(ph_buffer_create(&r.window, PH_R1CS_PIECE_BYTES, 1, error));
    const ph_status status = read_piece(&r, error);
    ph_buffer_free(&r.window);
    return status;
}

static ph_status visit(const ph_constraint_pieces *pieces, uint64_t index,
                       ph_constraint_visitor *visitor, void *context, ph_job *job)
{
    return ph_r1cs_visit_piece(pieces->data, index, visitor, context, &job->error);
}

ph_constraint_pieces ph_r1cs_as_pieces(const ph_r1cs_pieces *pieces)
{
    return (ph_constraint_pieces){.count = pieces->count, .visit = visit, .data = pieces};
}
