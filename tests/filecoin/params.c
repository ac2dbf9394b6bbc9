/* The way from a circuit through bellperson's files to a proof, on circuits small enough for every
 * build. */
#include "circuit/evaluation.h"
#include "circuit/gadget_circuits.h"
#include "filecoin/common/params_setup.h"
#include "filecoin/key.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct {
    ph_buffer params;
    ph_buffer vk;
} files;

static ph_buffer contents_of(ph_output *output)
{
    ph_buffer bytes;
    ph_error error;
    const off_t size = lseek(output->descriptor, 0, SEEK_END);
    assert_ok(ph_buffer_create(&bytes, (uint64_t)size, 1, &error));
    assert_int_equal(pread(output->descriptor, bytes.data, bytes.size, 0), size);
    ph_output_close(output);
    return bytes;
}

static files set_up(subject *s, const ph_circuit *circuit)
{
    ph_output outputs[2];
    for (size_t i = 0; i < 2; i++)
        outputs[i] = (ph_output){
            .name = "memory", .descriptor = memfd_create("key", 0), .has_descriptor = true};
    assert_ok(ph_params_setup(&outputs[0], &outputs[1], circuit, s->backend, &s->job));
    return (files){contents_of(&outputs[0]), contents_of(&outputs[1])};
}

static ph_status prove(subject *s, uint8_t *proof, const ph_buffer *params,
                       const ph_circuit *circuit, const ph_assignment *assignment)
{
    ph_input input;
    ph_filecoin_key key = {0};
    assert_ok(ph_input_borrow(&input, "key.params", params->data, params->size, &s->job.error));
    ph_status status = ph_params_open(&key.params, &input, s->backend, &s->job);
    if (status == PH_OK)
        status = ph_params_bind(&key.params, circuit, &s->job);
    if (status == PH_OK)
        status = ph_partition_prove(proof, &key, assignment, NULL, &s->job);
    ph_filecoin_key_close(&key);
    ph_input_close(&input);
    return status;
}

static void assert_verifies(subject *s, const uint8_t *bytes, const ph_buffer *vk,
                            const ph_assignment *assignment)
{
    ph_input input;
    ph_verifying_key key;
    ph_proof proof;
    assert_ok(ph_input_borrow(&input, "key.vk", vk->data, vk->size, &s->job.error));
    assert_ok(ph_vk_read(&key, &input, s->backend, &s->job));
    assert_ok(ph_proof_decode(&proof, bytes, s->curve, &s->job.error));
    const ph_scalar_source inputs =
        ph_scalars_slice(ph_assignment_witness(assignment), 1, key.public_count);
    assert_ok(ph_groth16_verify(&key, &proof, inputs, &s->job));
    ph_verifying_key_free(&key);
    ph_input_close(&input);
}

static void a_proof_from_the_params_verifies_under_the_vk(void **state)
{
    subject *s = *state;
    const ph_circuit circuit = counted(s, gadget_circuits[1].build, NULL);
    ph_assignment assignment = checked_assignment(s, &circuit);
    files key = set_up(s, &circuit);
    assert_int_equal(key.vk.size, 868 + 96 * circuit.size.inputs);
    assert_memory_equal(key.params.data, key.vk.data, key.vk.size);
    uint8_t proof[PH_FILECOIN_PROOF_BYTES];
    assert_ok(prove(s, proof, &key.params, &circuit, &assignment));
    assert_verifies(s, proof, &key.vk, &assignment);

    /* A ceremony's transcript may follow. */
    assert_ok(ph_buffer_reserve(&key.params, key.params.size + 1, &s->job.error));
    assert_ok(prove(s, proof, &key.params, &circuit, &assignment));

    uint8_t *first_of_h = (uint8_t *)key.params.data + key.vk.size + sizeof(uint32_t);
    first_of_h[PH_G1_BYTES - 1] ^= 1;
    assert_int_equal(prove(s, proof, &key.params, &circuit, &assignment), PH_BAD_KEY);
    assert_mentions(s->job.error, "key.params is damaged");
    first_of_h[0] = 0xff;
    assert_int_equal(prove(s, proof, &key.params, &circuit, &assignment), PH_BAD_KEY);
    assert_mentions(s->job.error, "point 0 of h");
    ph_buffer_free(&key.params);
    ph_buffer_free(&key.vk);
    ph_assignment_free(&assignment);
}

static void a_file_that_fails_to_open_leaves_nothing_to_close(void **state)
{
    subject *s = *state;
    const ph_circuit circuit = counted(s, gadget_circuits[1].build, NULL);
    files key = set_up(s, &circuit);
    ph_input input;
    ph_params params;
    assert_ok(ph_input_borrow(&input, "key.vk", key.vk.data, key.vk.size, &s->job.error));
    assert_int_not_equal(ph_params_open(&params, &input, s->backend, &s->job), PH_OK);
    assert_mentions(s->job.error, "only a verifying key");
    assert_zeroed(params);

    ph_verifying_key vk;
    ((uint8_t *)key.vk.data)[key.vk.size - 1] ^= 1;
    assert_int_not_equal(ph_vk_read(&vk, &input, s->backend, &s->job), PH_OK);
    assert_mentions(s->job.error, "IC point");
    assert_zeroed(vk);
    ph_input_close(&input);
    ph_buffer_free(&key.params);
    ph_buffer_free(&key.vk);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_proof_from_the_params_verifies_under_the_vk),
        cmocka_unit_test(a_file_that_fails_to_open_leaves_nothing_to_close),
    };
    return RUN_ON(ON_EVERY_BACKEND | ON_BLS12_381, tests) != 0;
}
