/* Writes "dense 2^k", the circuit of the demo and the benchmarks, and a witness for it.
 *
 * It has 2^k - 16 constraints x <- x * (x + i). The first x is private, and the last is the public
 * output. Every wire is a full-width value, and has a point in each of the key's arrays. */
#include "curve/curve.h"

#include <stdio.h>
#include <stdlib.h>

enum { CONSTANT_WIRE, OUTPUT_WIRE, INPUT_WIRE, FEWEST_BITS = 5, MOST_BITS = 28 };

typedef struct {
    const ph_scalar_field *field;
    uint32_t steps;
} circuit;

static uint32_t wire_count(const circuit *c)
{
    return c->steps + 2;
}

static void put_u32(FILE *out, uint32_t value)
{
    fwrite(&value, sizeof value, 1, out);
}

static void put_u64(FILE *out, uint64_t value)
{
    fwrite(&value, sizeof value, 1, out);
}

static void put_scalar(FILE *out, ph_scalar value)
{
    fwrite(&value, sizeof value, 1, out);
}

static void start_section(FILE *out, uint32_t id, uint64_t size)
{
    put_u32(out, id);
    put_u64(out, size);
}

/* Both formats open with the prime and the number of wires, in section 1. */
static void start_file(FILE *out, const circuit *c, const char *magic, uint32_t version,
                       uint32_t sections, size_t more_header_bytes)
{
    fputs(magic, out);
    put_u32(out, version);
    put_u32(out, sections);
    start_section(out, 1, 2 * sizeof(uint32_t) + sizeof(ph_scalar) + more_header_bytes);
    put_u32(out, sizeof(ph_scalar));
    put_scalar(out, c->field->modulus);
    put_u32(out, wire_count(c));
}

static void put_term(FILE *out, uint32_t wire, uint64_t coefficient)
{
    put_u32(out, wire);
    put_scalar(out, (ph_scalar){{coefficient}});
}

static void write_circuit(FILE *out, const circuit *c)
{
    start_file(out, c, "r1cs", 1, 3, 4 * sizeof(uint32_t) + sizeof(uint64_t));
    put_u32(out, 1); /* Outputs. */
    put_u32(out, 0); /* Public inputs. */
    put_u32(out, 1); /* Private inputs. */
    put_u64(out, wire_count(c));
    put_u32(out, c->steps);

    start_section(out, 2, c->steps * (3 * sizeof(uint32_t) + (uint64_t)4 * PH_TERM_BYTES));
    for (uint32_t i = 1; i <= c->steps; i++) {
        const uint32_t x = INPUT_WIRE + i - 1;
        put_u32(out, 1);
        put_term(out, x, 1);
        put_u32(out, 2);
        put_term(out, CONSTANT_WIRE, i);
        put_term(out, x, 1);
        put_u32(out, 1);
        put_term(out, i == c->steps ? OUTPUT_WIRE : x + 1, 1);
    }
    start_section(out, 3, wire_count(c) * sizeof(uint64_t));
    for (uint32_t wire = 0; wire < wire_count(c); wire++)
        put_u64(out, wire);
}

/* Returns the last x, after writing the others unless `out` is null. */
static ph_scalar run_steps(FILE *out, const circuit *c)
{
    ph_scalar x = ph_mont_times_radix(&c->field->one); /* Any wide value would do. */
    for (uint32_t i = 1; i <= c->steps; i++) {
        if (out)
            put_scalar(out, x);
        ph_scalar sum;
        c->field->add(&sum, &x, &(ph_scalar){{i}});
        ph_mont_scalar factor;
        c->field->to_montgomery(&factor, &sum);
        c->field->mixed_mul(&x, &x, &factor);
    }
    return x;
}

static void write_witness(FILE *out, const circuit *c)
{
    start_file(out, c, "wtns", 2, 2, 0);
    start_section(out, 2, wire_count(c) * sizeof(ph_scalar));
    put_scalar(out, (ph_scalar){{1}});
    put_scalar(out, run_steps(NULL, c));
    run_steps(out, c);
}

static bool write_file(const char *path, void (*write)(FILE *, const circuit *), const circuit *c)
{
    FILE *out = fopen(path, "wb");
    if (out) {
        write(out, c);
        const bool is_written = !ferror(out);
        if (fclose(out) == 0 && is_written)
            return true;
    }
    perror(path);
    return false;
}

int main(int argc, char **argv)
{
    const bool is_bls = argc == 5 && strcmp(argv[1], "bls12381") == 0;
    const long bits = argc == 5 ? strtol(argv[2], NULL, 10) : 0;
    if (bits < FEWEST_BITS || bits > MOST_BITS || (!is_bls && strcmp(argv[1], "bn128") != 0)) {
        fprintf(stderr,
                "Usage: dense bn128|bls12381 K CIRCUIT.r1cs WITNESS.wtns, for K from %d to %d\n",
                FEWEST_BITS, MOST_BITS);
        return 2;
    }
    const circuit c = {ph_curves_portable[is_bls ? PH_BLS12_381 : PH_BN254].fr, (1U << bits) - 16};
    return write_file(argv[3], write_circuit, &c) && write_file(argv[4], write_witness, &c) ? 0 : 2;
}
