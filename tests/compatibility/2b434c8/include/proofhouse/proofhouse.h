/* libproofhouse: Groth16 proofs for circom circuits, on BN254 and BLS12-381.
 *
 * Any function may be called from any thread, and threads may share contexts and keys, so long as
 * nothing is destroyed while in use. The library never prints, exits or aborts on bad input.
 *
 * A fallible function returns a status and, unless `error` is null, a message that names the file
 * and the cause. On failure its outputs are null. No message contains a value of a witness. */
#ifndef PROOFHOUSE_PROOFHOUSE_H
#define PROOFHOUSE_PROOFHOUSE_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Later releases may add codes. */
typedef enum {
    PROOFHOUSE_OK = 0,
    PROOFHOUSE_INVALID = 1,      /* The proof is invalid, or the witness unsatisfied. */
    PROOFHOUSE_BAD_INPUT = 2,    /* A file is malformed, mismatched or beyond a limit. */
    PROOFHOUSE_BAD_ARGUMENT = 3, /* A null pointer, or an option that is out of range. */
    PROOFHOUSE_IO_ERROR = 4,
    PROOFHOUSE_NO_MEMORY = 5,
    PROOFHOUSE_CANCELLED = 6,
    PROOFHOUSE_UNSAFE_KEY = 7, /* A proof under this key could reveal the witness. */
    PROOFHOUSE_FILE_EXISTS = 8,
    PROOFHOUSE_DEVICE_ERROR = 9 /* A GPU that was named is missing, out of memory or faulty. */
} proofhouse_status;

typedef struct {
    char message[1024];
} proofhouse_error;

/* A file, or bytes in memory. Make one with the two functions below. */
typedef struct {
    const char *name;
    const void *bytes;
    size_t size;
} proofhouse_input;

static inline proofhouse_input proofhouse_file(const char *path)
{
    proofhouse_input input = {path, NULL, 0};
    return input;
}

/* `name` is only for messages. The bytes are borrowed, and need no alignment. */
static inline proofhouse_input proofhouse_bytes(const char *name, const void *bytes, size_t size)
{
    proofhouse_input input = {name, size ? bytes : "", size};
    return input;
}

/* Follows a call, on the thread that made it. The monitor and either callback may be null. */
typedef struct {
    /* Phases follow one another without overlap. Their names last forever, and are for people:
     * they may change between releases. */
    void (*phase)(void *user, const char *name, bool is_starting);
    /* Called often, with the current phase's progress from 0 to 1. Return false to cancel. */
    bool (*progress)(void *user, double fraction);
    void *user;
    void *reserved[5]; /* Leave these null. Later releases may put callbacks here. */
} proofhouse_monitor;

/* As "MAJOR.MINOR.PATCH". */
const char *proofhouse_version(void);

/* Frees a result that the library returned. Accepts null. */
void proofhouse_free(void *result);

/* A thread pool and a back end, shared by every call made through it. It does not survive fork. */
typedef struct proofhouse_context proofhouse_context;

/* `threads` counts the calling thread; 0 takes the cores that affinity and the cgroup allow.
 * `backend` is "ifma", "avx2", "adx" or "portable" for the CPU, or "cuda" or "opencl", perhaps with
 * device numbers as in "cuda:0,2". Null or "auto" takes the fastest for the CPU, and for large
 * proofs a GPU if there is one. If that fails, the proof goes on after a phase called "fallback".
 */
proofhouse_status proofhouse_context_create(proofhouse_context **context, unsigned threads,
                                            const char *backend, proofhouse_error *error);
/* What the context settled on. Under "auto", the back end is that for the CPU. */
unsigned proofhouse_context_threads(const proofhouse_context *context);
const char *proofhouse_context_backend(const proofhouse_context *context);
/* Close its keys first. Accepts null. */
void proofhouse_context_destroy(proofhouse_context *context);

/* A proving key. It keeps its file open, or borrows its bytes, until it is closed. */
typedef struct proofhouse_key proofhouse_key;

proofhouse_status proofhouse_key_open(proofhouse_key **key, proofhouse_context *context,
                                      proofhouse_input zkey, const proofhouse_monitor *monitor,
                                      proofhouse_error *error);
/* Accepts null. */
void proofhouse_key_close(proofhouse_key *key);

/* Gives the text of snarkjs's proof.json and public.json. Every proof is verified before it is
 * returned. Time depends on the witness. */
proofhouse_status proofhouse_prove(char **proof_json, char **public_json, const proofhouse_key *key,
                                   proofhouse_input wtns, const proofhouse_monitor *monitor,
                                   proofhouse_error *error);

/* Gives the text of snarkjs's verification_key.json. */
proofhouse_status proofhouse_export_vk(char **vk_json, const proofhouse_key *key,
                                       proofhouse_error *error);

/* The proof is valid if, and only if, this returns PROOFHOUSE_OK. */
proofhouse_status proofhouse_verify(proofhouse_context *context, proofhouse_input vk_json,
                                    proofhouse_input public_json, proofhouse_input proof_json,
                                    const proofhouse_monitor *monitor, proofhouse_error *error);

/* Writes a single-party key, whole or not at all. It is for development only: whoever ran the setup
 * could forge proofs. An existing file is kept, with PROOFHOUSE_FILE_EXISTS, unless `replace`. */
proofhouse_status proofhouse_setup(proofhouse_context *context, proofhouse_input r1cs,
                                   const char *zkey_path, bool replace,
                                   const proofhouse_monitor *monitor, proofhouse_error *error);

/* Returns PROOFHOUSE_INVALID, with a message that names the first failing constraint, unless the
 * witness satisfies the circuit. */
proofhouse_status proofhouse_check(proofhouse_context *context, proofhouse_input r1cs,
                                   proofhouse_input wtns, const proofhouse_monitor *monitor,
                                   proofhouse_error *error);

/* Describes a file of any supported format, as lines of "name: value". */
proofhouse_status proofhouse_info(char **text, proofhouse_context *context, proofhouse_input file,
                                  proofhouse_error *error);

#ifdef __cplusplus
}
#endif

#endif
