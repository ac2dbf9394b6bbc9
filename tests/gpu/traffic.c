/* Counts the bytes that the trace reports as uploaded for a PoRep of ten partitions. They do not
 * depend on what the kernels compute, so the rig skips those, which would take a CPU many minutes.
 */
#include "gpu/rig.h"
#include "made_up.h"

#include <inttypes.h>

/* The vectors of this shape fit the budget, but most of its key does not. */
enum { BUDGET = 256 << 20 };
static const made_up_shape SHAPE = {.is_porep = true, .sector_size = 0, .count = 1};

static made_up porep;

static void pass_the_self_test(subject *s)
{
    chain c;
    assert_ok(chain_create(&c, s->backend, 5, PH_H_COEFFICIENTS, &s->job));
    ph_proving_key key = rig_key(s, &c);
    assert_equal_to_cpu(s, &c, &key);
    ph_proving_key_free(&key);
    chain_free(&c);
    rig.traced_uploads = 0;
}

/* Since the last call. Each point that is read is uploaded. */
static uint64_t bytes_apart_from_points(void)
{
    uint64_t bytes = atomic_exchange(&rig.traced_uploads, 0);
    for (made_up_points *p = porep.points; p < porep.points + PH_PART_COUNT; p++) {
        const uint64_t of_points =
            p->group ? atomic_exchange(&p->read, 0) * p->group->point_bytes : 0;
        assert_true(of_points <= bytes);
        bytes -= of_points;
    }
    return bytes;
}

static void read_through(const void *data, ph_scalar *out, uint64_t first, size_t count)
{
    ph_scalars_read(data, out, first, count);
}

/* Without `is_compact`, the back end sees only sources of whole scalars. */
static uint64_t bytes_of_one_partition(subject *s, const ph_filecoin_key *key, bool is_compact)
{
    ph_assignment assignment;
    assert_ok(ph_circuit_evaluate(&assignment, &porep.circuit, &s->job));
    ph_row_source rows = ph_assignment_rows(&assignment);
    const ph_scalar_source bits = ph_assignment_witness(&assignment);
    const ph_scalar_source scalars = {.read = read_through, .data = &bits, .count = bits.count};
    if (!is_compact)
        rows.compact = (ph_compact_rows){0};
    assert_ok(ph_groth16_prove_unblinded(&(ph_proof){0}, &key->params.key,
                                         is_compact ? bits : scalars, &rows, &s->job));
    ph_assignment_free(&assignment);
    return bytes_apart_from_points();
}

static void a_porep_sends_little_but_its_points_and_those_of_its_wires_once(void **state)
{
    subject *s = *state;
    ph_filecoin_key key;
    ph_proof proofs[MADE_UP_PARTITIONS];
    rig_open(s, BUDGET, false, 1);
    pass_the_self_test(s);
    rig.skips_kernels = rig.spoils_downloads = true;
    assert_ok(made_up_create(&porep, SHAPE, s->backend, &s->job));
    assert_ok(made_up_open_key(&key, &porep, rig_backend(s), &s->job));

    assert_ok(made_up_prove(proofs, &porep, &key, &s->job));
    assert_int_equal(porep.points[PH_PART_A].read, key.params.key.a->source.count);
    assert_int_equal(porep.points[PH_PART_B_IN_G2].read, key.params.key.b->source.count);
    assert_int_equal(porep.points[PH_PART_C].read, key.params.key.c->source.count);
    const uint64_t in_a_sector = bytes_apart_from_points() / MADE_UP_PARTITIONS;
    const uint64_t alone = bytes_of_one_partition(s, &key, true);
    const uint64_t expanded = bytes_of_one_partition(s, &key, false);
    print_message("A partition of %" PRIu64 " rows sends %" PRIu64 " bytes in a sector, %" PRIu64
                  " alone, and %" PRIu64 " as whole scalars.\n",
                  key.size.rows, in_a_sector, alone, expanded);
    assert_in_range(in_a_sector, 1, expanded / 10);
    assert_in_range(alone, 1, expanded / 10);
    assert_in_range(rig.peak, 1, BUDGET);
    ph_filecoin_key_close(&key);
    made_up_free(&porep);
    rig_close();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_porep_sends_little_but_its_points_and_those_of_its_wires_once)};
    return rig_can_run() ? RUN_ON(ON_FASTEST | ON_BLS12_381, tests) != 0 : SKIPPED;
}
