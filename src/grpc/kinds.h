/* The four kinds of proof and their circuits, as cuzk numbers and names them. */
#ifndef PH_GRPC_KINDS_H
#define PH_GRPC_KINDS_H

#include "engine/engine.h"
#include "filecoin/common/request.h"

/* cuzk's number for a kind is one more. */
typedef enum {
    PH_CUZK_POREP,
    PH_CUZK_SNAP,
    PH_CUZK_WINDOW,
    PH_CUZK_WINNING,
    PH_CUZK_KIND_COUNT
} ph_cuzk_kind_id;

typedef struct {
    const char *name;         /* Ours, which is also its scheme's. */
    const char *status_name;  /* In GetStatus. */
    const char *metric_label; /* In GetMetrics. */
    const char *circuit_stem; /* The start of its circuit ids. */
    ph_priority priority;     /* For a request that gives none. */
    /* In seconds. A PoSt that nobody waits for is soon useless, and would delay the next one. */
    double longest_linger;
    unsigned types[2]; /* As for ph_request_sector. PoRep's vanilla proof gives its own size. */
    size_t type_count;
} ph_cuzk_kind;

extern const ph_cuzk_kind ph_cuzk_kinds[PH_CUZK_KIND_COUNT];

static inline bool ph_cuzk_is_post(const ph_cuzk_kind *kind)
{
    return kind == &ph_cuzk_kinds[PH_CUZK_WINDOW] || kind == &ph_cuzk_kinds[PH_CUZK_WINNING];
}

typedef struct {
    char id[24];                 /* Such as "porep-32g". */
    char key_name[NAME_MAX + 1]; /* Its file's name, without the extension. */
} ph_cuzk_circuit;

ph_status ph_cuzk_circuit_of(ph_cuzk_circuit *circuit, const ph_cuzk_kind *kind,
                             const ph_sector *sector, ph_error *error);

/* Fails with PH_BAD_INPUT if the id names no circuit. */
ph_status ph_cuzk_circuit_parse(ph_cuzk_circuit *circuit, const char *id, ph_error *error);

#endif
