/* A circuit built in C: "I know a message with this SHA-256 digest". It writes the circuit and a
 * witness as circom's files, for proofhouse or snarkjs to take from there. A real secret should not
 * come from the command line, where `ps` shows it. */
#include "circom/export.h"
#include "circuit/circuit.h"
#include "circuit/sha256.h"

#include <stdio.h>

enum { LONGEST_MESSAGE = 1024 };

/* The message's length is part of the circuit, and its bytes are the secret. */
static void build(ph_builder *builder, const void *data)
{
    const uint8_t *text = data;
    const size_t bit_count = 8 * strlen(data);
    ph_boolean message[8 * LONGEST_MESSAGE];
    for (size_t i = 0; i < bit_count; i++)
        message[i] = ph_new_boolean(builder, text[i / 8] >> (7 - i % 8) & 1);
    ph_boolean digest[PH_SHA256_BITS];
    ph_sha256(builder, digest, message, bit_count);

    /* The two public signals are the digest's halves, as big-endian numbers. */
    for (const ph_boolean *half = digest; half < digest + PH_SHA256_BITS; half += 128) {
        ph_boolean lowest_first[128];
        for (size_t i = 0; i < 128; i++)
            lowest_first[i] = half[127 - i];
        ph_publish_booleans(builder, lowest_first, 128);
    }
}

static ph_status write_files(ph_output outputs[2], ph_assignment *assignment, char **arguments,
                             ph_job *job)
{
    const ph_scalar_field *field = ph_curves_portable[PH_BN254].fr;
    ph_circuit circuit = {.field = field, .build = build, .data = arguments[0]};
    PH_TRY(ph_circuit_count(&circuit, job));
    PH_TRY(ph_circuit_evaluate(assignment, &circuit, job));
    const ph_constraint_source constraints = ph_circuit_constraints(&circuit);

    PH_TRY(ph_output_open(&outputs[0], arguments[1], true, &job->error));
    PH_TRY(ph_output_open(&outputs[1], arguments[2], true, &job->error));
    PH_TRY(ph_r1cs_write(&outputs[0], &constraints, field, job));
    PH_TRY(ph_wtns_write(&outputs[1], ph_assignment_witness(assignment), field, &job->error));
    return ph_output_commit(outputs, 2, &job->error);
}

int main(int argc, char **argv)
{
    if (argc != 4 || strlen(argv[1]) > LONGEST_MESSAGE) {
        fprintf(stderr, "Usage: preimage MESSAGE CIRCUIT.r1cs WITNESS.wtns, for up to %d bytes\n",
                LONGEST_MESSAGE);
        return 2;
    }
    ph_job job = {0}; /* Building needs no thread pool. */
    ph_assignment assignment = {0};
    ph_output outputs[2] = {0};
    const ph_status status = write_files(outputs, &assignment, argv + 1, &job);
    ph_output_close(&outputs[0]);
    ph_output_close(&outputs[1]);
    ph_assignment_free(&assignment);
    if (status != PH_OK)
        fprintf(stderr, "preimage: %s\n", job.error.message);
    return status == PH_OK ? 0 : 2;
}
