#include "fixture.h"

#include <proofhouse/proofhouse.h>

#include <stdio.h>
#include <stdlib.h>

enum { SCALAR_BYTES = 32, CONSTRAINT_BYTES = 3 * (8 + SCALAR_BYTES) };

static const uint64_t PRIMES[][4] = {
    [BN254] = {0x43e1f593f0000001, 0x2833e84879b97091, 0xb85045b68181585d, 0x30644e72e131a029},
    [BLS12_381] = {0xffffffff00000001, 0x53bda402fffe5bfe, 0x3339d80809a1d805, 0x73eda753299d7d48},
};

/* Little-endian, in `size` bytes. */
static void put(FILE *out, uint64_t value, size_t size)
{
    for (size_t i = 0; i < size; i++, value >>= 8)
        fputc((int)(value & 0xff), out);
}

static void put_prime_minus(FILE *out, curve field, uint64_t less)
{
    for (size_t i = 0; i < 4; i++)
        put(out, PRIMES[field][i] - (i == 0 ? less : 0), 8);
}

/* The wires are the constant, the signals, x and the squares. */
static uint32_t count_wires(circuit shape)
{
    return 2 + shape.signals + shape.squares;
}

static void start_section(FILE *out, uint32_t id, uint64_t size)
{
    put(out, id, 4);
    put(out, size, 8);
}

static FILE *start_file(blob *file, const char *magic, circuit shape, size_t header_bytes)
{
    FILE *out = open_memstream(&file->bytes, &file->size);
    assert_non_null(out);
    fputs(magic, out);
    put(out, 1, 4); /* The version. */
    put(out, 2, 4); /* Sections. */
    start_section(out, 1, header_bytes);
    put(out, SCALAR_BYTES, 4);
    put_prime_minus(out, shape.field, 0);
    put(out, count_wires(shape), 4);
    return out;
}

static void put_product(FILE *out, uint32_t a, uint32_t b, uint32_t c)
{
    const uint32_t wires[] = {a, b, c};
    for (size_t i = 0; i < 3; i++) {
        put(out, 1, 4); /* Terms. */
        put(out, wires[i], 4);
        put(out, 1, SCALAR_BYTES);
    }
}

static blob constraints_for(circuit shape)
{
    const uint32_t x = shape.signals + 1;
    const uint32_t count = shape.signals + shape.squares;
    blob file;
    FILE *out = start_file(&file, "r1cs", shape, 64);
    put(out, shape.signals, 4);
    put(out, 0, 4); /* Public inputs. */
    put(out, 1, 4); /* Private inputs. */
    put(out, 0, 8); /* Labels. */
    put(out, count, 4);
    start_section(out, 2, (uint64_t)count * CONSTRAINT_BYTES);
    for (uint32_t i = 1; i <= shape.signals; i++)
        put_product(out, x, 0, i);
    for (uint32_t i = 1; i <= shape.squares; i++)
        put_product(out, x, x, x + i);
    assert_int_equal(fclose(out), 0);
    return file;
}

blob witness_for(circuit shape, int x)
{
    blob file;
    FILE *out = start_file(&file, "wtns", shape, 40);
    start_section(out, 2, (uint64_t)count_wires(shape) * SCALAR_BYTES);
    put(out, 1, SCALAR_BYTES);
    for (uint32_t i = 0; i <= shape.signals; i++) {
        if (x < 0)
            put_prime_minus(out, shape.field, 1);
        else
            put(out, (uint64_t)x, SCALAR_BYTES);
    }
    for (uint32_t i = 0; i < shape.squares; i++)
        put(out, (uint64_t)x * (uint64_t)x, SCALAR_BYTES);
    assert_int_equal(fclose(out), 0);
    return file;
}

fixture fixture_create(circuit shape)
{
    static unsigned serial;
    fixture f = {.shape = shape, .wtns = witness_for(shape, -1)};
    snprintf(f.path, sizeof f.path, "%u.zkey", serial++);
    const blob r1cs = constraints_for(shape);
    const proofhouse_input constraints = proofhouse_bytes("circuit", r1cs.bytes, r1cs.size);
    proofhouse_context *context = NULL;
    proofhouse_key *key = NULL;
    proofhouse_error error;
    if (proofhouse_context_create(&context, 2, NULL, &error) ||
        proofhouse_setup(context, constraints, f.path, false, NULL, &error) ||
        proofhouse_key_open(&key, context, proofhouse_file(f.path), NULL, &error) ||
        proofhouse_export_vk(&f.vk, key, &error))
        fail_msg("%s", error.message);
    proofhouse_key_close(key);
    proofhouse_context_destroy(context);
    free(r1cs.bytes);
    f.zkey.bytes = read_file(f.path, &f.zkey.size);
    return f;
}

void fixture_destroy(fixture *f)
{
    free(f->zkey.bytes);
    free(f->wtns.bytes);
    proofhouse_free(f->vk);
}

outputs fresh_outputs(void)
{
    outputs out = {.proof_size = sizeof out.proof, .signals_size = sizeof out.signals};
    memset(out.proof, UNTOUCHED, sizeof out.proof - 1);
    memset(out.signals, UNTOUCHED, sizeof out.signals - 1);
    memset(out.error, UNTOUCHED, sizeof out.error - 1);
    return out;
}

bool is_untouched(const char *text, size_t capacity)
{
    return strspn(text, (const char[]){UNTOUCHED, '\0'}) == capacity - 1;
}

bool verifies(const fixture *f, const outputs *out)
{
    return groth16_verify(out->proof, out->signals, f->vk, NULL, 0) == VERIFIER_VALID_PROOF;
}
