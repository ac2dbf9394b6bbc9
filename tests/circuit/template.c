/* Replay against the plain gadgets, on blocks of random word operations and inputs of random shape.
 */
#include "circuit/template.h"
#include "circuit/evaluation.h"
#include "circuit/gadget_circuits.h"
#include "circuit/number.h"

enum { INPUTS = 6, OUTPUTS = 4, STEPS = 40, CALLS = 3 };

/* The passes of one circuit must agree, so each draws again from the same place. */
typedef struct {
    uint64_t seed;
    bool is_tame; /* Choice and majority get only whole sums and constants, as in SHA-256. */
    bool has_new_word;
} recipe;

static const recipe *current;

static uint64_t draw(uint64_t *state, uint64_t bound)
{
    *state = *state * 6364136223846793005 + 1442695040888963407;
    return (*state >> 32) % bound;
}

static ph_word random_step(ph_builder *builder, const ph_word *words, size_t count, uint64_t *state)
{
    ph_word operands[PH_MOST_ADDENDS];
    for (size_t i = 0; i < PH_MOST_ADDENDS; i++) {
        const ph_word *source = &words[draw(state, count)];
        const unsigned distance = (unsigned)draw(state, PH_WORD_BITS);
        operands[i] = (draw(state, 3) ? ph_word_rotate : ph_word_shift)(source, distance);
    }
    const uint64_t kind = draw(state, 4);
    if (kind == 0)
        return ph_word_xor(builder, &operands[0], &operands[1]);
    if (kind == 1)
        return ph_word_sum(builder, operands, 2 + draw(state, PH_MOST_ADDENDS - 1));
    for (size_t i = 0; i < 3 && current->is_tame; i++)
        operands[i] = ph_word_sum(builder, (ph_word[]){words[0], operands[3 + i]}, 2);
    if (draw(state, 2))
        operands[2] = ph_word_constant((uint32_t)draw(state, UINT32_MAX));
    return (kind == 2 ? ph_word_choice : ph_word_majority)(builder, &operands[0], &operands[1],
                                                           &operands[2]);
}

static unsigned plain_runs; /* A template's own circuit has no public input. */

static void random_block(ph_builder *builder, ph_word *outputs, const ph_word *inputs)
{
    plain_runs += builder->size.inputs > 1;
    uint64_t state = current->seed;
    ph_word words[INPUTS + STEPS];
    memcpy(words, inputs, INPUTS * sizeof *inputs);
    for (size_t i = INPUTS; i < PH_LENGTH(words); i++)
        words[i] = random_step(builder, words, i, &state);
    memcpy(outputs, &words[PH_LENGTH(words) - OUTPUTS], OUTPUTS * sizeof *outputs);
    outputs[0] = ph_word_shift(&inputs[1], 5);
    const ph_word addend = current->has_new_word ? ph_new_word(builder, 77) : inputs[0];
    outputs[OUTPUTS - 1] = ph_word_sum(builder, (ph_word[]){outputs[OUTPUTS - 1], addend}, 2);
}

/* Each call feeds on the one before. Input 2 is input 1 again, negated in places. */
static void chain_of_blocks(ph_builder *builder, const void *data)
{
    static const ph_block block = {random_block, INPUTS, OUTPUTS};
    current = data;
    uint64_t state = ~current->seed;
    random_restart();
    ph_word inputs[INPUTS] = {ph_new_word(builder, (uint32_t)random_word())};
    for (size_t i = PH_WORD_BITS; i < (size_t)INPUTS * PH_WORD_BITS; i++)
        inputs[i / PH_WORD_BITS].bits[i % PH_WORD_BITS] = boolean_of_kind(builder, draw(&state, 4));
    const ph_word flips = ph_word_constant((uint32_t)draw(&state, UINT32_MAX));
    inputs[2] = ph_word_xor(builder, &inputs[1], &flips);
    ph_publish_booleans(builder, inputs[0].bits, PH_WORD_BITS);
    for (size_t call = 0; call < CALLS; call++) {
        ph_word outputs[OUTPUTS];
        ph_run_block(builder, &block, outputs, inputs);
        for (size_t i = 0; i < OUTPUTS; i++)
            ph_publish_booleans(builder, outputs[i].bits, PH_WORD_BITS);
        inputs[3 + call] = outputs[OUTPUTS - 1];
    }
}

static void assert_same_density(subject *s, const ph_circuit *first, const ph_circuit *second)
{
    ph_circuit_density densities[2];
    assert_ok(ph_circuit_mark_wires(&densities[0], first, &s->job));
    plain_runs = 0;
    assert_ok(ph_circuit_mark_wires(&densities[1], second, &s->job));
    for (size_t side = PH_A; side <= PH_B; side++)
        assert_memory_equal(densities[0].masks[side].data, densities[1].masks[side].data,
                            densities[0].masks[side].size);
    ph_circuit_density_free(&densities[0]);
    ph_circuit_density_free(&densities[1]);
}

/* Returns how many blocks had to run through their gadgets in spite of the templates. */
static unsigned compare_with_gadgets(subject *s, recipe r)
{
    const ph_circuit replayed = counted(s, chain_of_blocks, &r);
    ph_circuit plain = replayed;
    plain.skips_templates = true;
    assert_ok(ph_circuit_count(&plain, &s->job));
    assert_memory_equal(&plain.size, &replayed.size, sizeof plain.size);
    assert_same_density(s, &plain, &replayed);
    const unsigned in_density = plain_runs;
    assert_pieces_give_the_rows(s, &replayed, 2 + (unsigned)r.seed);

    ph_assignment found;
    plain_runs = 0;
    assert_ok(ph_circuit_evaluate(&found, &replayed, &s->job));
    assert_int_equal(plain_runs, in_density);
    ph_assignment expected = checked_assignment(s, &plain);
    assert_string_equal(digest_of_values(&found).hex, digest_of_values(&expected).hex);
    ph_assignment_free(&found);
    ph_assignment_free(&expected);
    return in_density;
}

static void replay_gives_what_the_gadgets_do(void **state)
{
    for (uint64_t seed = 0; seed < 8; seed++)
        assert_int_equal(compare_with_gadgets(*state, (recipe){seed, true, false}), 0);
}

static void a_block_that_cannot_be_played_runs_through_its_gadgets(void **state)
{
    for (uint64_t seed = 0; seed < 3; seed++)
        assert_int_equal(compare_with_gadgets(*state, (recipe){seed, false, false}), CALLS);
    assert_int_equal(compare_with_gadgets(*state, (recipe){0, true, true}), CALLS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(replay_gives_what_the_gadgets_do),
        cmocka_unit_test(a_block_that_cannot_be_played_runs_through_its_gadgets),
    };
    return RUN_ON(ON_FASTEST, tests) != 0;
}
