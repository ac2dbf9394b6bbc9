#include "sample.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { CONSTANT_WIRE, OUTPUT_WIRE, INPUT_WIRE };
enum { SCALAR_BYTES = 32, TERM_BYTES = 36, THREADS = 3 };

static const uint64_t PRIME[] = {0x43e1f593f0000001, 0x2833e84879b97091, 0xb85045b68181585d,
                                 0x30644e72e131a029};

/* Little-endian, in `size` bytes. */
static void put(FILE *out, uint64_t value, size_t size)
{
    for (size_t i = 0; i < size; i++, value >>= 8)
        fputc((int)(value & 0xff), out);
}

static void start_section(FILE *out, uint32_t id, uint64_t size)
{
    put(out, id, 4);
    put(out, size, 8);
}

static FILE *start_file(const char *path, const char *magic, uint32_t wires, size_t header_bytes)
{
    FILE *out = fopen(path, "wb");
    assert_non_null(out);
    fputs(magic, out);
    put(out, 1, 4); /* The version. */
    put(out, 2, 4); /* Sections. */
    start_section(out, 1, header_bytes);
    put(out, sizeof PRIME, 4);
    fwrite(PRIME, sizeof PRIME, 1, out);
    put(out, wires, 4);
    return out;
}

static void put_term(FILE *out, uint32_t wire, uint64_t coefficient)
{
    put(out, wire, 4);
    put(out, coefficient, SCALAR_BYTES);
}

void write_circuit(const char *path, uint32_t constraints)
{
    FILE *out = start_file(path, "r1cs", constraints + 2, 64);
    put(out, 1, 4); /* Outputs. */
    put(out, 0, 4); /* Public inputs. */
    put(out, 1, 4); /* Private inputs. */
    put(out, 0, 8); /* Labels. */
    put(out, constraints, 4);
    start_section(out, 2, constraints * (3 * sizeof(uint32_t) + (size_t)4 * TERM_BYTES));
    for (uint32_t i = 0; i < constraints; i++) {
        put(out, 1, 4);
        put_term(out, INPUT_WIRE, 1);
        put(out, 2, 4);
        put_term(out, INPUT_WIRE, 1);
        put_term(out, CONSTANT_WIRE, i);
        put(out, 1, 4);
        put_term(out, i == 0 ? OUTPUT_WIRE : INPUT_WIRE + i, 1);
    }
    assert_int_equal(fclose(out), 0);
}

void write_witness(const char *path, uint32_t constraints, uint32_t x)
{
    FILE *out = start_file(path, "wtns", constraints + 2, 40);
    start_section(out, 2, (uint64_t)(constraints + 2) * SCALAR_BYTES);
    put(out, 1, SCALAR_BYTES);
    put(out, (uint64_t)x * x, SCALAR_BYTES);
    put(out, x, SCALAR_BYTES);
    for (uint64_t i = 1; i < constraints; i++)
        put(out, x * (x + i), SCALAR_BYTES);
    assert_int_equal(fclose(out), 0);
}

void write_damaged_key(const char *path)
{
    enum { FILE_HEADER = 12, SECTION_HEADER = 12, H_SECTION = 9, TWO_POINTS = 128 };
    size_t size = 0;
    char *key = read_file("key.zkey", &size);
    size_t end = FILE_HEADER;
    for (uint32_t id = 0; id != H_SECTION;) {
        uint64_t length = 0;
        memcpy(&id, key + end, sizeof id);
        memcpy(&length, key + end + sizeof id, sizeof length);
        end += SECTION_HEADER + length;
    }
    memset(key + end - TWO_POINTS, 0, TWO_POINTS);
    write_bytes(path, key, size);
    free(key);
}

void write_wrong_witness(const char *path)
{
    size_t size = 0;
    char *witness = read_file("witness.wtns", &size);
    witness[size - SCALAR_BYTES] ^= 1;
    write_bytes(path, witness, size);
    free(witness);
}

public_text public_for(uint32_t x)
{
    public_text result;
    snprintf(result.text, sizeof result.text, "[\n \"%" PRIu64 "\"\n]\n", (uint64_t)x * x);
    return result;
}

static int create(void **state, uint32_t constraints)
{
    static sample s;
    assert_int_equal(folder_enter(state), 0);
    write_circuit("circuit.r1cs", constraints);
    write_witness("witness.wtns", constraints, SAMPLE_X);
    char *signals = NULL;
    assert_int_equal(proofhouse_context_create(&s.context, THREADS, NULL, NULL), PROOFHOUSE_OK);
    assert_int_equal(proofhouse_setup(s.context, CIRCUIT, "key.zkey", false, NULL, NULL),
                     PROOFHOUSE_OK);
    assert_int_equal(proofhouse_key_open(&s.key, s.context, KEY, NULL, NULL), PROOFHOUSE_OK);
    assert_int_equal(proofhouse_export_vk(&s.vk, s.key, NULL), PROOFHOUSE_OK);
    assert_int_equal(proofhouse_prove(&s.proof, &signals, s.key, WITNESS, NULL, NULL),
                     PROOFHOUSE_OK);
    proofhouse_free(signals);
    *state = &s;
    return 0;
}

int sample_create_small(void **state)
{
    return create(state, SMALL);
}

int sample_create_large(void **state)
{
    return create(state, LARGE);
}

int sample_destroy(void **state)
{
    sample *s = *state;
    proofhouse_free(s->proof);
    proofhouse_free(s->vk);
    proofhouse_key_close(s->key);
    proofhouse_context_destroy(s->context);
    return folder_leave(state);
}

proofhouse_input text_input(const char *text)
{
    return proofhouse_bytes("the text", text, strlen(text));
}

proofhouse_status prove_and_verify(const sample *s, const proofhouse_key *key,
                                   proofhouse_input witness, uint32_t x,
                                   const proofhouse_monitor *monitor)
{
    char *proof = NULL;
    char *signals = NULL;
    proofhouse_status status = proofhouse_prove(&proof, &signals, key, witness, monitor, NULL);
    if (status != PROOFHOUSE_OK)
        return proof || signals ? PROOFHOUSE_INVALID : status;
    status = strcmp(signals, public_for(x).text) != 0
                 ? PROOFHOUSE_INVALID
                 : proofhouse_verify(s->context, text_input(s->vk), text_input(signals),
                                     text_input(proof), NULL, NULL);
    proofhouse_free(proof);
    proofhouse_free(signals);
    return status;
}
