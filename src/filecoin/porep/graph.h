/* The stacked graph: which nodes' labels go into each node's label. It is Filecoin's, as
 * rust-fil-proofs defines it. */
#ifndef PH_FILECOIN_POREP_GRAPH_H
#define PH_FILECOIN_POREP_GRAPH_H

#include "filecoin/porep/phase1.h"

enum { PH_FEISTEL_ROUNDS = 3 };

typedef struct {
    uint8_t bytes[32];
} ph_porep_id;

typedef struct {
    unsigned index_bits;
    bool is_v1;
    uint32_t drg_key[7];
    uint64_t feistel_keys[PH_FEISTEL_ROUNDS];
} ph_graph;

/* Here and below, `sector` is an element of ph_sectors. */
ph_porep_id ph_porep_id_of(const ph_sector *sector, ph_seal_version version);

ph_graph ph_graph_of(const ph_sector *sector, ph_seal_version version);

/* Parents may repeat. Those in the DRG come before `node`, except that node 0 has itself. */
void ph_graph_parents(uint32_t parents[PH_PARENTS], const ph_graph *graph, uint32_t node);

#endif
