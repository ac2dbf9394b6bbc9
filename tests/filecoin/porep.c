/* The PoRep circuit, against what Filecoin's own crates gave: see data/README.md. */
#include "circuit/evaluation.h"
#include "filecoin/key.h"
#include "filecoin/porep/circuit.h"
#include "filecoin/porep/kind.h"
#include "filecoin/porep/phase1_read.h"
#include "filecoin/porep/sample.h"
#include "shapes.h"

#include <stdio.h>

static ph_circuit counted_porep(subject *s, const ph_porep *porep)
{
    return counted(s, ph_porep_circuit(porep, s->curve->fr).build, porep);
}

static ph_input open_data(const char *path)
{
    ph_input input = {0};
    ph_error error;
    assert_ok(ph_input_open(&input, path, &error));
    return input;
}

static ph_phase1 sealed_by_rust(void)
{
    ph_input input = open_data(PH_DATA "/2KiB.json");
    ph_phase1 phase1;
    assert_ok(ph_phase1_read(&phase1, &input, &(ph_job){0}));
    ph_input_close(&input);
    return phase1;
}

static void every_size_has_rusts_counts_and_the_smallest_its_digest(void **state)
{
    assert_shapes(*state, &ph_porep_kind, PH_DATA "/shapes.txt");
}

/* The digest is from `filecoin-oracle values 2KiB.json 0`. */
static void a_real_sector_has_rusts_witness_and_rows(void **state)
{
    subject *s = *state;
    ph_phase1 phase1 = sealed_by_rust();
    const ph_porep porep = {phase1.sector, &phase1, 0};
    const ph_circuit circuit = counted_porep(s, &porep);
    ph_assignment assignment;
    assert_ok(ph_circuit_evaluate(&assignment, &circuit, &s->job));
    assert_string_equal(digest_of_values(&assignment).hex,
                        "f4f4762eaf93188f54542bb81fdc9bda868c2aa83a73b7e8aa0dc44581afc45e");
    ph_scalar inputs[PH_MOST_POREP_INPUTS];
    ph_porep_inputs(inputs, &phase1, 0);
    assert_memory_equal(inputs, assignment.witness.wide_values + 1,
                        ph_porep_input_count(phase1.sector) * sizeof *inputs);
    ph_assignment_free(&assignment);
    ph_phase1_free(&phase1);
}

static void rusts_proof_verifies_under_rusts_key_and_encodes_back(void **state)
{
    subject *s = *state;
    ph_phase1 phase1 = sealed_by_rust();
    ph_input vk = open_data(PH_DATA "/2KiB.vk");
    ph_input file = open_data(PH_DATA "/2KiB.proof");
    ph_verifying_key key;
    uint8_t bytes[PH_FILECOIN_PROOF_BYTES];
    assert_ok(ph_vk_read(&key, &vk, s->backend, &s->job));
    assert_ok(ph_input_read(&file, bytes, 0, sizeof bytes, &s->job.error));
    const ph_partition partition = {
        .vanilla =
            &(ph_vanilla){.kind = &ph_porep_kind, .sector = phase1.sector, .opened = &phase1}};
    assert_ok(ph_partition_verify(&key, bytes, &partition, &s->job));

    ph_proof proof;
    uint8_t again[sizeof bytes];
    assert_ok(ph_proof_decode(&proof, bytes, s->curve, &s->job.error));
    ph_proof_encode(again, &proof, s->curve);
    assert_memory_equal(again, bytes, sizeof bytes);

    ph_challenge_at(&phase1, 0, 1)->parents[PH_PARENTS - 1].path.index ^= 1;
    assert_int_equal(ph_partition_verify(&key, bytes, &partition, &s->job), PH_INVALID);
    ph_verifying_key_free(&key);
    ph_input_close(&file);
    ph_input_close(&vk);
    ph_phase1_free(&phase1);
}

/* One challenge of each large size takes the paths that the small ones lack. */
static void samples_satisfy_every_shape_of_tree(void **state)
{
    subject *s = *state;
    for (size_t i = 0; i < PH_SECTOR_COUNT; i++) {
        ph_sector cut = ph_sectors[i];
        cut.challenges = 1;
        cut.partitions = 2;
        ph_phase1 phase1;
        assert_ok(ph_phase1_make_up(&phase1, &cut, 0, s->curve->fr, &s->job));
        const ph_porep porep = {&cut, &phase1, 1};
        const ph_circuit circuit = counted_porep(s, &porep);
        ph_assignment assignment;
        assert_ok(ph_circuit_evaluate(&assignment, &circuit, &s->job));
        ph_assignment_free(&assignment);

        ph_challenge_at(&phase1, 1, 0)->parents[7].labels[cut.layers - 1].word[0] ^= 1;
        assert_int_equal(ph_circuit_evaluate(&assignment, &circuit, &s->job), PH_INVALID);
        assert_mentions(s->job.error, "partition 1, challenge 0: ");
        assert_mentions(s->job.error, "exp_parents[1]");
        assert_zeroed(assignment);
        ph_phase1_free(&phase1);
    }
}

/* The counts of private wires are those that cuzk's documentation gives for the published key. */
static void the_32_gib_density_is_the_published_one(void **state)
{
#if defined(PH_SANITIZED) || !defined(__x86_64__)
    print_message("It takes too long under a sanitizer or an emulator.\n");
    skip();
#endif
    subject *s = *state;
    const ph_porep blank = {.sector = &ph_sectors[3]};
    const ph_circuit circuit = counted_porep(s, &blank);
    ph_circuit_density density;
    assert_ok(ph_circuit_mark_wires(&density, &circuit, &s->job));
    assert_int_equal(density.of[PH_A].kept - circuit.size.inputs, 129753292);
    assert_int_equal(density.of[PH_B].kept - 1, 33112281);
    ph_circuit_density_free(&density);
}

static void a_failed_read_leaves_nothing_to_free(void **state)
{
    subject *s = *state;
    ph_input input;
    assert_int_equal(ph_input_open(&input, PH_DATA, &s->job.error), PH_IO_ERROR);
    assert_zeroed(input);

    /* The stated size is checked last, when the challenges have been allocated. */
    ph_input file = open_data(PH_DATA "/2KiB.json");
    char *text = test_calloc(file.size + 1, 1);
    assert_ok(ph_input_read(&file, text, 0, file.size, &s->job.error));
    char *size = strstr(text, "2048");
    assert_non_null(size);
    size[0] = '3';
    assert_ok(ph_input_borrow(&input, "c1.json", text, file.size, &s->job.error));
    ph_phase1 phase1;
    assert_int_equal(ph_phase1_read(&phase1, &input, &s->job), PH_BAD_INPUT);
    assert_mentions(s->job.error, "SectorSize is 3,048");
    assert_zeroed(phase1);
    ph_input_close(&input);
    ph_input_close(&file);
    test_free(text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_size_has_rusts_counts_and_the_smallest_its_digest),
        cmocka_unit_test(a_real_sector_has_rusts_witness_and_rows),
        cmocka_unit_test(rusts_proof_verifies_under_rusts_key_and_encodes_back),
        cmocka_unit_test(samples_satisfy_every_shape_of_tree),
        cmocka_unit_test(the_32_gib_density_is_the_published_one),
        cmocka_unit_test(a_failed_read_leaves_nothing_to_free),
    };
    return RUN_ON(ON_FASTEST | ON_BLS12_381, tests) != 0;
}
