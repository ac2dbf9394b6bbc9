/* The interface that every kind of proof implements. Code above it never names a scheme.
 *
 * A statement is what a caller wants proved. Its scheme divides it into partitions, each of which
 * is one Groth16 proof. A task is a run of partitions that are proved together. When every
 * partition has a result, the scheme combines them, once, into the statement's result.
 *
 * Of the functions that take an open key, only `synthesize`, `share`, `prove` and a costly
 * `combine` may read its file, because the engine may evict the file's bytes during the others.
 *
 * Threads may share a key and a statement. No message holds a value of a witness, and the status
 * of a failure says whose fault it is: see ph_fault_of. */
#ifndef PH_SCHEME_SCHEME_H
#define PH_SCHEME_SCHEME_H

#include "backend/select.h"
#include "base/job.h"
#include "base/memory.h"
#include "scheme/result.h"
#include "scheme/statement.h"

#include <stdio.h>

enum { PH_MOST_PARTITIONS = 1 << 16 };

typedef struct {
    unsigned first;
    unsigned count;
} ph_partition_range;

typedef struct {
    uint64_t open_bytes;   /* Memory that is held for as long as the key is open. */
    uint64_t rows;         /* The size of the domain, which decides whether a GPU is worth using. */
    uint64_t result_bytes; /* The most that one partition's proof and public inputs take. */
    /* Only for a scheme with a deadline: the largest statement that the key is expected to get. The
     * engine sets memory aside for one of that size. */
    ph_statement_summary largest_statement;
    /* Optional. The engine may attach precomputed copies to these, while the key is open. */
    ph_points *point_sets[PH_MOST_POINT_SETS];
} ph_key_properties;

/* A key's `result_bytes`, for a proof with so many public inputs as decimal strings in JSON. */
static inline uint64_t ph_result_bytes_for(uint64_t public_count)
{
    enum { PROOF_BYTES = 2048, BYTES_PER_INPUT = 84 };
    return PROOF_BYTES + public_count * BYTES_PER_INPUT;
}

/* Tasks start at multiples of `task_size`, so the last may be shorter. */
typedef struct {
    unsigned partitions;
    unsigned task_size;
} ph_task_plan;

/* The most that each step allocates, in bytes. */
typedef struct {
    uint64_t checking;
    uint64_t witness; /* From the start of synthesis until the witness is freed. */
    uint64_t proving; /* Beside the witness. */
    uint64_t lean_proving;
    uint64_t combining; /* With the partitions' results. It matters only if combining is costly. */
} ph_task_memory;

/* What a statement says about the key that it needs. */
typedef struct {
    const char *name;   /* The file's name without its extension. The statement owns it. */
    const char *advice; /* A sentence for the user who lacks that file. */
    unsigned partitions;
    const char *caveat; /* Null, or a constant sentence on what could not be checked. */
} ph_key_choice;

/* How soon a scheme's proofs are needed, for them to be of any use. */
typedef enum {
    PH_NO_DEADLINE,
    PH_DEADLINE_IN_MINUTES,
    PH_DEADLINE_IN_SECONDS,
} ph_deadline;

/* Takes each partition's result, which it borrows, as soon as that has been verified. Call it once
 * for each partition of the task, on the thread that called `prove`. */
typedef struct {
    void (*put)(void *user, unsigned partition, const ph_result *result);
    void *user;
} ph_result_sink;

/* A verifying key grows with its public inputs, so it is exported in pieces of this size. */
typedef struct {
    size_t size;
    char bytes[8192];
} ph_key_piece;

/* For a scheme's `open_companion`. */
typedef struct {
    uint64_t spare_bytes;   /* Reserved for optional work during the call. It may be zero. */
    uint64_t lasting_bytes; /* The budget that is left when no job runs and no key is resident. */
    double timeout;         /* In seconds, or zero if this process will only check statements. */
} ph_companion_limits;

struct ph_scheme {
    const char *name; /* Job stores hold it, so it never changes. */
    /* Optional. Schemes of one family share `parse` and `pick_key`. A job that names the family
     * in place of a circuit gets the key that `pick_key` chooses. */
    const char *family;
    ph_deadline deadline;
    const char *key_extension; /* With the dot. */
    bool has_binary_proof;     /* Otherwise a proof is JSON text. */
    /* A costly `combine` is scheduled like a task. Any other is quick, and may be given no key and
     * no statement. */
    bool has_costly_combine;
    /* Whether a damaged key makes `prove` fail just as a wrong witness does, with PH_INVALID. */
    bool needs_key_digest;

    /* Looks only at the file's name and its first bytes. A damaged key may pass. */
    bool (*recognize_key)(const ph_input *file);
    /* Borrows the file. If `statement` is not null, it has been through `pick_key`, and a key that
     * does not suit it is refused before any long work. */
    ph_status (*open_key)(void **key, ph_key_properties *properties, const ph_input *file,
                          const ph_statement *statement, const ph_backend_choice *backends,
                          ph_job *job);
    void (*close_key)(void *key);
    /* Optional. Gives one piece of the verifying key's file, which is binary if proofs are, and
     * otherwise JSON. Pieces are numbered from 0, and only those after the last are empty. */
    ph_status (*export_key)(ph_key_piece *piece, const void *key, uint64_t index, ph_error *error);
    /* Optional. Whether there is a witness generator beside the key. See ph_statement_context. */
    bool (*has_generator)(const char *key_stem);

    /* Optional, and both or neither. In a folder of keys, a file with this extension beside a key
     * is opened with it, before any other thread has the key. The function gives the bytes that the
     * key now holds in addition. It fails only if the file cannot be read or memory runs out. A
     * statement that needs a bad file says why. */
    const char *companion_extension;
    ph_status (*open_companion)(uint64_t *bytes, void *key, const ph_input *file,
                                ph_companion_limits limits, const ph_backend_choice *backends,
                                ph_job *job);

    /* Sets the statement's `kind`, and `parsed` if it has a use for that. It is quick and takes
     * little memory, because every queued job has a statement. */
    ph_status (*parse)(ph_statement *statement, ph_error *error);
    /* Optional. Frees a `parsed` that is not null. */
    void (*free_parsed)(void *parsed);
    /* Optional. For an input whose `needs_rewrite` is set, writes the form that synthesis reads. */
    ph_status (*rewrite)(int descriptor, const ph_statement *statement, ph_error *error);
    /* Optional. Says which key the statement needs. It may read the whole input and keep it in
     * `parsed`, so no other thread may be using the statement. It may change the
     * statement's scheme to another of the family. */
    ph_status (*pick_key)(ph_key_choice *choice, ph_statement *statement, ph_job *job);
    /* The most that `pick_key` allocates. */
    uint64_t (*picking_bytes)(uint64_t input_bytes);

    /* Divides the statement into partitions and tasks. It is as quick as `parse`. */
    ph_status (*plan)(ph_task_plan *plan, const void *key, const ph_statement *statement,
                      ph_error *error);
    /* Gives the memory to prove a task of `partitions`, or to combine that many. A farm's worker
     * asks before it fetches the input. It fails if this machine cannot prove such a statement at
     * all. */
    ph_status (*estimate)(ph_task_memory *memory, const void *key,
                          const ph_statement_summary *summary, unsigned partitions,
                          ph_error *error);
    /* Refuses a malformed or mismatched statement. One that passes may still be unsatisfied. */
    ph_status (*check)(const void *key, const ph_statement *statement, ph_job *job);

    ph_status (*synthesize)(void **witness, const void *key, const ph_statement *statement,
                            ph_partition_range task, ph_job *job);
    void (*free_witness)(void *witness);
    /* Optional, for a scheme whose tasks are single partitions. It does the work that their proofs
     * have in common, for those that are not done. `is_done` has an item for each of the
     * statement's partitions. It runs before the first proof, within that proof's memory, and does
     * less if that is too little. It leaves a few kilobytes in `shared`, or nothing. Those are
     * secrets, which never leave the process. */
    ph_status (*share)(ph_buffer *shared, const void *key, const ph_statement *statement,
                       const bool *is_done, ph_job *job);
    /* `shared` is null, or the bytes that `share` left. */
    ph_status (*prove)(ph_result_sink sink, const void *key, const void *witness,
                       const void *shared, ph_job *job);
    /* Optional. Verifies a partition's result that another process made, against the statement's
     * own public inputs as far as those are known without synthesis. It fails with PH_INVALID if
     * the result is wrong or malformed. It takes the memory of `check`, and that of the result's
     * JSON as a tree. */
    ph_status (*verify_result)(const void *key, const ph_statement *statement, unsigned partition,
                               const ph_result *result, ph_job *job);
    /* `parts` are in order. They are all of the statement's, unless the caller chose only some. */
    ph_status (*combine)(ph_result *result, const void *key, const ph_statement *statement,
                         const ph_result *parts, unsigned count, ph_job *job);

    /* The extension of a file that holds only the verifying key. It and `verify` are optional. */
    const char *verifying_key_extension;
    /* Verifies some partitions of a statement that has been through `pick_key`. */
    ph_status (*verify)(const ph_input *key_file, const ph_statement *statement,
                        ph_partition_range range, const ph_input *proof,
                        const ph_backend_choice *backends, ph_job *job);

    /* Both or neither, for proofhouse_info. The first looks only at the file's name and its first
     * bytes. The second prints lines of "name: value" about a file that the first accepts. */
    bool (*can_describe)(const ph_input *file);
    ph_status (*describe)(FILE *out, const ph_input *file, const ph_backend_choice *backends,
                          ph_job *job);
};

/* These take a list of schemes that ends with null, and return null if none matches. */
const ph_scheme *ph_scheme_named(const ph_scheme *const *schemes, const char *name);
const ph_scheme *ph_scheme_of_family(const ph_scheme *const *schemes, const char *family);
const ph_scheme *ph_scheme_of_key(const ph_scheme *const *schemes, const ph_input *file);

/* PH_BAD_KEY, for a file that ph_scheme_of_key did not recognise. */
ph_status ph_refuse_unknown_key(const ph_input *file, ph_error *error);

/* Whether the file's name ends in the scheme's extension for keys. */
bool ph_has_key_extension(const ph_scheme *scheme, const char *file_name);

/* The whole verifying key of a scheme that exports JSON, as text to free(). */
ph_status ph_export_key_json(char **json, const ph_scheme *scheme, const void *key,
                             ph_error *error);

/* The scheme's plan, refused if it is beyond PH_MOST_PARTITIONS. */
ph_status ph_plan_tasks(ph_task_plan *plan, const void *key, const ph_statement *statement,
                        ph_error *error);

/* Makes a count of zero mean all from the first, and refuses a range beyond the partitions of the
 * input called `name`. */
ph_status ph_resolve_range(ph_partition_range *range, unsigned partitions, const char *name,
                           ph_error *error);

/* Runs a `combine` that is not costly, on the calling thread. */
ph_status ph_combine_quickly(ph_result *result, const ph_scheme *scheme, const ph_result *parts,
                             unsigned count, ph_error *error);

#endif
