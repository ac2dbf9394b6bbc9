/* Filecoin's circuits with made-up inputs, under a key whose points are a short cycle. Such a key
 * needs no setup and no disk, so even the full shapes can be timed. The work is that of a real
 * proof, but the result does not verify: it can only be compared with another back end's. */
#ifndef PH_BENCH_MADE_UP_H
#define PH_BENCH_MADE_UP_H

#include "filecoin/key.h"
#include "filecoin/porep/phase1.h"

enum { MADE_UP_PARTITIONS = 10 };

typedef struct {
    bool is_porep;        /* With ten partitions. Otherwise it is one partition of WindowPoSt. */
    unsigned sector_size; /* The index in ph_sectors. */
    unsigned count;       /* PoRep's challenges in each partition, or WindowPoSt's sectors. */
} made_up_shape;

typedef struct {
    const ph_group *group;
    ph_buffer cycle;           /* The points in Montgomery form, and then plain. */
    atomic_uint_fast64_t read; /* How many points have been read. */
} made_up_points;

/* It points into itself, so it may not move. */
typedef struct {
    made_up_shape shape;
    ph_sector sector;
    ph_phase1 phase1;
    ph_vanilla vanilla;
    ph_partition partition;
    ph_circuit circuit; /* Of `partition`. */
    ph_circuit_density density;
    made_up_points points[PH_PART_COUNT];
} made_up;

ph_status made_up_create(made_up *m, made_up_shape shape, const ph_backend *cpu, ph_job *job);
void made_up_free(made_up *m);

/* Borrows `m`. Close the key with ph_filecoin_key_close. */
ph_status made_up_open_key(ph_filecoin_key *key, made_up *m, const ph_backend *backend,
                           ph_job *job);

/* Synthesises each partition in turn, and finds its unblinded proof. A PoRep first takes the shared
 * pass. */
ph_status made_up_prove(ph_proof proofs[MADE_UP_PARTITIONS], made_up *m, const ph_filecoin_key *key,
                        ph_job *job);

#endif
