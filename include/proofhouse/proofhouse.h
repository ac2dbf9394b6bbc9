/* libproofhouse: Groth16 proofs for circom circuits, on BN254 and BLS12-381, and for Filecoin.
 *
 * Any function may be called from any thread, and threads may share contexts, keys and generators,
 * so long as nothing is destroyed while in use. The library never prints, exits or aborts on bad
 * input. A calling thread must have the default floating-point rounding mode.
 *
 * A fallible function returns a status and, unless `error` is null, a message that names the file
 * and the cause. On failure its outputs are null. No message contains a value of a witness. */
#ifndef PROOFHOUSE_PROOFHOUSE_H
#define PROOFHOUSE_PROOFHOUSE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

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

proofhouse_input proofhouse_file(const char *path);

/* `name` is only for messages. The bytes are borrowed, and need no alignment. */
proofhouse_input proofhouse_bytes(const char *name, const void *bytes, size_t size);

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

/* A thread pool, a back end and a memory limit, shared by every call made through it. It does not
 * survive fork. */
typedef struct proofhouse_context proofhouse_context;

/* `threads` counts the calling thread; 0 takes the cores that affinity and the cgroup allow.
 * `backend` is "ifma", "avx2", "adx" or "portable" for the CPU, or "cuda" or "opencl", perhaps with
 * device numbers as in "cuda:0,2". Null or "auto" takes the fastest for the CPU, and for large
 * proofs a GPU if there is one. If that fails, the proof goes on after a phase called "fallback".
 * A GPU's proof that does not verify is made again, after a phase called "repeat on CPU". */
proofhouse_status proofhouse_context_create(proofhouse_context **context, unsigned threads,
                                            const char *backend, proofhouse_error *error);

/* Something that a GPU did, or that the host did for it. Later releases may add fields. */
typedef struct {
    const char *kind; /* Such as "upload", "kernels" or "fallback". Later releases may add some. */
    const char *kernel; /* Its name, or null. */
    const char *cause;  /* Why a proof fell back to the CPU, or null. */
    unsigned device;    /* Counting the devices in use from 0. */
    double start;       /* Seconds, on CLOCK_MONOTONIC. */
    double end;
    uint64_t bytes;
} proofhouse_device_event;

/* Start from all zeros, which are the defaults, and set `size`. Later releases may add fields. */
typedef struct {
    size_t size;         /* sizeof(proofhouse_options) */
    const char *backend; /* These two are as for proofhouse_context_create. */
    unsigned threads;
    /* Reads a key into memory at its first proof, in a phase called "load key", if the limit has
     * room. When room is short, the least recently used key goes back to being read from its file.
     */
    bool resident_keys;
    /* Bytes for the whole process, including what it holds when the context is created. Zero is no
     * limit. A proof waits until it fits, and one that never could gives PROOFHOUSE_NO_MEMORY. */
    uint64_t memory_limit;
    uint64_t device_memory; /* Bytes for each GPU. Zero is 85% of what is free. */
    /* Optional. It is called from any thread, after each event ends. */
    void (*on_device_event)(void *user, const proofhouse_device_event *event);
    void *user;
    /* The most bytes for multiples of the points of circom keys that are in memory. They make
     * proofs quicker, and a background thread finds them after a key's second proof. Zero is none.
     */
    uint64_t precompute_memory;
} proofhouse_options;

/* `options` may be null. */
proofhouse_status proofhouse_context_create_with(proofhouse_context **context,
                                                 const proofhouse_options *options,
                                                 proofhouse_error *error);

/* What the context settled on. Under "auto", the back end is that for the CPU. */
unsigned proofhouse_context_threads(const proofhouse_context *context);
const char *proofhouse_context_backend(const proofhouse_context *context);
/* Close its keys and generators, and destroy its jobs first. Accepts null. */
void proofhouse_context_destroy(proofhouse_context *context);

/* A proving key: circom's .zkey or Filecoin's .params. It keeps its file open, or borrows its
 * bytes, until it is closed. */
typedef struct proofhouse_key proofhouse_key;

proofhouse_status proofhouse_key_open(proofhouse_key **key, proofhouse_context *context,
                                      proofhouse_input file, const proofhouse_monitor *monitor,
                                      proofhouse_error *error);
/* Accepts null. */
void proofhouse_key_close(proofhouse_key *key);

/* For a circom key, gives the text of snarkjs's proof.json and public.json. Every proof is verified
 * before it is returned. Time depends on the witness. A job, below, does the same for any key. */
proofhouse_status proofhouse_prove(char **proof_json, char **public_json, const proofhouse_key *key,
                                   proofhouse_input wtns, const proofhouse_monitor *monitor,
                                   proofhouse_error *error);

/* Computes witnesses with a circuit's .wasm, from circom 2. It holds the module in memory. */
typedef struct proofhouse_generator proofhouse_generator;

/* Start from all zeros, which are the defaults, and set `size`. Later releases may add fields. */
typedef struct {
    size_t size; /* sizeof(proofhouse_generator_options) */
    /* A tape makes each witness several times quicker. It holds nothing of any input, and takes
     * about as long to record as three witnesses without one. With `cache_folder` it is loaded from
     * there, or else recorded and stored, if that folder can be written. Otherwise `records_tape`
     * records one in memory. */
    const char *cache_folder;
    bool records_tape;
    /* The circuit's .sym, with which messages name missing inputs and failing components. It stays
     * open or borrowed until the generator is closed. */
    proofhouse_input symbols;
    /* Seconds of processor time for one witness, after which a call returns PROOFHOUSE_BAD_INPUT.
     * Zero is ten minutes. */
    double timeout;
} proofhouse_generator_options;

/* `options` may be null. */
proofhouse_status proofhouse_generator_open(proofhouse_generator **generator,
                                            proofhouse_context *context, proofhouse_input wasm,
                                            const proofhouse_generator_options *options,
                                            const proofhouse_monitor *monitor,
                                            proofhouse_error *error);
/* Accepts null. */
void proofhouse_generator_close(proofhouse_generator *generator);

/* Gives the bytes of a .wtns, to free with proofhouse_free. If the circuit refuses the input, this
 * returns PROOFHOUSE_INVALID, and the message says where. Time depends on the input. */
proofhouse_status proofhouse_calculate_witness(void **wtns, size_t *size,
                                               const proofhouse_generator *generator,
                                               proofhouse_input input_json,
                                               const proofhouse_monitor *monitor,
                                               proofhouse_error *error);

/* Computes the witness and proves it, as proofhouse_prove does. A module and a key that do not
 * belong together give PROOFHOUSE_BAD_INPUT. */
proofhouse_status proofhouse_fullprove(char **proof_json, char **public_json,
                                       const proofhouse_key *key,
                                       const proofhouse_generator *generator,
                                       proofhouse_input input_json,
                                       const proofhouse_monitor *monitor, proofhouse_error *error);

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
 * witness satisfies the circuit. Given a .zkey, it does the same for the first constraint in which
 * that differs. A key holds only the matrices A and B, so a difference in C is not found. */
proofhouse_status proofhouse_check(proofhouse_context *context, proofhouse_input r1cs,
                                   proofhouse_input wtns_or_zkey, const proofhouse_monitor *monitor,
                                   proofhouse_error *error);

/* Describes a file of any supported format, as lines of "name: value". */
proofhouse_status proofhouse_info(char **text, proofhouse_context *context, proofhouse_input file,
                                  proofhouse_error *error);

/* One input to prove or to verify, and its result. One thread at a time may use a job, but any
 * thread may cancel it. */
typedef struct proofhouse_job proofhouse_job;

/* Start from all zeros, which are the defaults, and set `size`. Later releases may add fields. */
typedef struct {
    size_t size;              /* sizeof(proofhouse_job_options) */
    unsigned first_partition; /* Counting from 0. A circom proof has just one partition. */
    unsigned partition_count; /* Zero is all from the first. */
    /* The id of the Filecoin miner, such as 1000 for f01000, or zero. With it, a PoRep's challenges
     * are derived as the network derives them, and an input that opens other nodes is refused. */
    uint64_t miner;
    /* With one, the input is circom's input JSON. It must stay open until the job is destroyed. */
    const proofhouse_generator *generator;
} proofhouse_job_options;

/* Only the input's fault is final: another machine, or another copy of the key, may succeed. But a
 * .zkey holds no digest of itself, so damage that leaves its points on the curve looks like an
 * unsatisfied witness. */
typedef enum {
    PROOFHOUSE_NO_FAULT = 0, /* The call succeeded, or was cancelled. */
    PROOFHOUSE_INPUT_FAULT = 1,
    PROOFHOUSE_KEY_FAULT = 2,
    PROOFHOUSE_MACHINE_FAULT = 3
} proofhouse_fault;

/* The job owns it. Later releases may add fields. */
typedef struct {
    /* Null unless the last proofhouse_job_prove succeeded. For circom these are snarkjs's two
     * documents. For Filecoin the proof is 192 bytes a partition, and the JSON has a list of public
     * inputs for each. A zero byte follows the proof, and is not counted. */
    const void *proof;
    size_t proof_size;
    const char *public_json;
    unsigned partitions; /* Those that the job proves, once that is known. */
    unsigned partitions_proved;
    proofhouse_fault fault; /* Of the job's last call. */
    /* Null, or a sentence that says what could not be checked about the input. It is set by
     * proofhouse_job_open_key and proofhouse_job_verify. */
    const char *caveat;
} proofhouse_result;

/* `input` is circom's .wtns, a Filecoin request, or the JSON of seal commit phase 1. The job keeps
 * its file open, or borrows its bytes, until it is destroyed. `options` may be null. */
proofhouse_status proofhouse_job_create(proofhouse_job **job, proofhouse_context *context,
                                        proofhouse_input input,
                                        const proofhouse_job_options *options,
                                        proofhouse_error *error);

/* For Filecoin, opens the key that the job's input needs. `keys` is a folder that has it under
 * Filecoin's name, or else the key itself. The key can serve other jobs too. */
proofhouse_status proofhouse_job_open_key(proofhouse_key **key, proofhouse_job *job,
                                          proofhouse_input keys, const proofhouse_monitor *monitor,
                                          proofhouse_error *error);

/* Proves the input, verifies the proof, and keeps it as the job's result. The key and the job are
 * of one context. Time depends on the witness. */
proofhouse_status proofhouse_job_prove(proofhouse_job *job, const proofhouse_key *key,
                                       const proofhouse_monitor *monitor, proofhouse_error *error);

/* For Filecoin, returns PROOFHOUSE_OK only if `proof` proves the job's input. `keys` is a folder
 * that has the .vk, or else a .vk or a .params. For PoRep without `miner` it trusts the input's
 * challenges, so it is weaker than Filecoin's verify_seal. */
proofhouse_status proofhouse_job_verify(proofhouse_job *job, proofhouse_input keys,
                                        proofhouse_input proof, const proofhouse_monitor *monitor,
                                        proofhouse_error *error);

/* Makes the job's present call, and every later one, end with PROOFHOUSE_CANCELLED. It does not
 * wait, and is safe in a signal handler. Accepts null. */
void proofhouse_job_cancel(proofhouse_job *job);

/* The proof and the JSON last until the job is proved again or destroyed. A monitor may call this,
 * to count the partitions proved. Gives null for null. */
const proofhouse_result *proofhouse_job_result(proofhouse_job *job);

/* Accepts null. */
void proofhouse_job_destroy(proofhouse_job *job);

#ifdef __cplusplus
}
#endif

#endif
