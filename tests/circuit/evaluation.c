#include "circuit/evaluation.h"

#include "circuit/pieces.h"

#include <blake2.h>
#include <sodium.h>

enum { BLOCK = 256 };

ph_circuit counted(subject *s, void (*build)(ph_builder *, const void *), const void *data)
{
    ph_circuit circuit = {.field = s->curve->fr, .build = build, .data = data};
    assert_ok(ph_circuit_count(&circuit, &s->job));
    return circuit;
}

ph_assignment checked_assignment(subject *s, const ph_circuit *circuit)
{
    ph_assignment assignment;
    assert_ok(ph_circuit_evaluate(&assignment, circuit, &s->job));
    assert_ok(ph_circuit_check(circuit, &assignment, &s->job));
    return assignment;
}

ph_digest digest_of_values(const ph_assignment *assignment)
{
    blake2s_state state;
    blake2s_init(&state, BLAKE2S_OUTBYTES);
    ph_mont_scalar sides[3][BLOCK];
    ph_scalar plain[3 * BLOCK];
    for (uint64_t first = 0; first < assignment->size.rows; first += BLOCK) {
        const size_t count = ph_min(BLOCK, assignment->size.rows - first);
        ph_assignment_read_rows(assignment, (ph_mont_scalar *const[]){sides[0], sides[1], sides[2]},
                                first, count);
        for (size_t i = 0; i < 3 * count; i++)
            assignment->field->from_montgomery(&plain[i], &sides[i % 3][i / 3]);
        blake2s_update(&state, (const uint8_t *)plain, 3 * count * sizeof *plain);
    }
    const ph_scalar_source witness = ph_assignment_witness(assignment);
    for (uint64_t first = 0; first < witness.count; first += BLOCK) {
        const size_t count = ph_min(BLOCK, witness.count - first);
        ph_scalars_read(&witness, plain, first, count);
        blake2s_update(&state, (const uint8_t *)plain, count * sizeof *plain);
    }
    uint8_t bytes[BLAKE2S_OUTBYTES];
    blake2s_final(&state, bytes, sizeof bytes);
    ph_digest digest;
    sodium_bin2hex(digest.hex, sizeof digest.hex, bytes, sizeof bytes);
    return digest;
}

static ph_status visit_each_piece(const void *data, ph_constraint_visitor *visitor, void *context,
                                  ph_job *job)
{
    const ph_constraint_pieces *pieces = data;
    for (uint64_t i = 0; i < pieces->count; i++)
        PH_TRY(pieces->visit(pieces, i, visitor, context, job));
    return PH_OK;
}

void assert_pieces_give_the_rows(subject *s, const ph_circuit *circuit, unsigned threads)
{
    use_threads(s, threads);
    ph_circuit_pieces own;
    assert_ok(ph_circuit_pieces_create(&own, circuit, &s->job));
    const ph_constraint_pieces pieces = ph_circuit_as_pieces(&own, &s->job);
    assert_true(pieces.count >= threads);
    ph_constraint_source source = ph_circuit_constraints(circuit);
    ph_digest digests[2];
    assert_ok(ph_constraints_digest(&digests[0], &source, &s->job));
    source.visit = visit_each_piece;
    source.data = &pieces;
    assert_ok(ph_constraints_digest(&digests[1], &source, &s->job));
    assert_string_equal(digests[0].hex, digests[1].hex);
    ph_circuit_pieces_free(&own);
}
