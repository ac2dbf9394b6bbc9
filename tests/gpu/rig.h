/* Proofs on the first OpenCL device, through a driver that counts what it does, checks the order of
 * its commands, and fails on demand. */
#ifndef PH_TESTS_GPU_RIG_H
#define PH_TESTS_GPU_RIG_H

#include "backend/select.h"
#include "chain.h"
#include "support/testing.h"

enum { SMALL_BUDGET = 1 << 20, SKIPPED = 77 };

typedef enum { FAULT_OPEN, FAULT_ALLOCATE, FAULT_SUBMIT, FAULT_FINISH, FAULT_KINDS } fault;

typedef struct {
    atomic_uint calls[FAULT_KINDS];
    unsigned failing_call[FAULT_KINDS]; /* Counted from 1. */
    bool spoils_downloads;
    bool skips_kernels;
    bool ignores_waits;    /* The check of the order does. The device still waits. */
    size_t missing_bytes;  /* Each allocation is this much shorter than was asked, if it can be. */
    atomic_uint unordered; /* Uses of a buffer that could overlap a conflicting one. */
    atomic_uint_fast64_t held;
    atomic_uint_fast64_t peak;
    atomic_uint_fast64_t uploaded;
    atomic_uint reported[PH_ACTIVITY_KIND_COUNT];
    atomic_uint_fast64_t traced_uploads; /* Bytes, as the job's watcher is told them. */
    atomic_uint devices_used;            /* A bit for each. */
    ph_error cause;                      /* Of the last fallback. */
} rig_state;

extern rig_state rig;

/* Prints why not. */
bool rig_can_run(void);

/* The one device stands for `device_count` GPUs. The subject's job reports to the rig. */
void rig_open(subject *s, uint64_t budget, bool is_automatic, unsigned device_count);
/* Checks that all device memory has come back, and that no wait was missing. */
void rig_close(void);

/* The device, for a test that needs no pool, and so no self-test. */
ph_device_info rig_device(void);
/* The back end of the pool that rig_open made. */
const ph_backend *rig_backend(const subject *s);

/* Since the program started. */
bool rig_has_launched(ph_kernel_id kernel);

/* The device memory that has been written, and not wholly cleared since. */
uint64_t rig_unwiped_bytes(void);

ph_proving_key rig_key(subject *s, const chain *c);
/* Of the points that a proof reads. */
uint64_t chain_key_bytes(const chain *c);
ph_proof cpu_proof(subject *s, const chain *c);
void assert_equal_to_cpu(subject *s, const chain *c, const ph_proving_key *key);

#endif
