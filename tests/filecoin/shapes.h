/* Compares a kind's circuits with a file of what `filecoin-oracle shape` printed. */
#ifndef PH_TESTS_FILECOIN_SHAPES_H
#define PH_TESTS_FILECOIN_SHAPES_H

#include "circuit/evaluation.h"
#include "filecoin/common/kind.h"

#include <inttypes.h>
#include <stdio.h>

static inline ph_circuit counted_partition(subject *s, const ph_partition *partition)
{
    ph_circuit circuit = partition->vanilla->kind->circuit(partition, s->curve->fr);
    circuit.isa = s->backend->isa;
    assert_ok(ph_circuit_count(&circuit, &s->job));
    return circuit;
}

/* It compares the counts at every size. Larger digests take minutes, and are left to
 * `make test-long`. */
static inline void assert_shapes(subject *s, const ph_filecoin_kind *kind, const char *path)
{
    enum { MOST_DIGESTED_ROWS = 3000000 };
    FILE *shapes = fopen(path, "r");
    assert_non_null(shapes);
    for (const ph_sector *sector = ph_sectors; sector < ph_sectors + PH_SECTOR_COUNT; sector++) {
        const ph_partition blank = {.vanilla = &(ph_vanilla){.kind = kind, .sector = sector}};
        const ph_circuit circuit = counted_partition(s, &blank);
        const ph_circuit_size *size = &circuit.size;
        assert_int_equal(size->inputs, 1 + kind->input_count(sector));
        ph_digest digest = {""};
        const ph_constraint_source source = ph_circuit_constraints(&circuit);
        if (size->rows <= MOST_DIGESTED_ROWS)
            assert_ok(ph_constraints_digest(&digest, &source, &s->job));
        char ours[160];
        char theirs[160];
        snprintf(ours, sizeof ours, "%s %" PRIu64 " %" PRIu64 " %" PRIu64 " %s", sector->name,
                 size->rows + size->inputs, size->inputs, size->private_wires, digest.hex);
        assert_non_null(fgets(theirs, sizeof theirs, shapes));
        theirs[strlen(ours)] = '\0';
        assert_string_equal(ours, theirs);
    }
    fclose(shapes);
}

#endif
