/* A program that knows only rapidsnark's interface, in C or C++.
 * `client KEY.zkey WITNESS.wtns VK.json` proves, verifies, and prints the signals and the proof. */
#include <prover.h>
#include <verifier.h>

#include <stdio.h>

#ifdef PROOFHOUSE_LONG_SIZES
typedef unsigned long byte_count;
#else
typedef unsigned long long byte_count;
#endif

enum { CAPACITY = 1 << 16 };

static char wtns[CAPACITY], vk[CAPACITY], proof[CAPACITY], signals[CAPACITY], error[256];

static size_t load(char *bytes, const char *path)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return 0;
    const size_t size = fread(bytes, 1, CAPACITY - 1, file);
    fclose(file);
    return size;
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    const size_t wtns_size = load(wtns, argv[2]);
    load(vk, argv[3]);
    byte_count proof_size = 0;
    byte_count signals_size = 0;
    groth16_proof_size(&proof_size);
    if (groth16_public_size_for_zkey_file(argv[1], &signals_size, error, sizeof error) ||
        signals_size > CAPACITY ||
        groth16_prover_zkey_file(argv[1], wtns, wtns_size, proof, &proof_size, signals,
                                 &signals_size, error, sizeof error) ||
        groth16_verify(proof, signals, vk, error, sizeof error)) {
        fprintf(stderr, "client: %s\n", error);
        return 1;
    }
    printf("%s\n%s\n", signals, proof);
    return 0;
}
