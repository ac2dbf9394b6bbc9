/* PoRep's graph and challenges, against Filecoin's own: see data/README.md. */
#include "filecoin/porep/challenges.h"

#include "circuit/evaluation.h"
#include "filecoin/porep/circuit.h"
#include "filecoin/porep/graph.h"
#include "filecoin/porep/phase1_check.h"
#include "filecoin/porep/sample.h"

#include <blake2.h>
#include <inttypes.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>

static void assert_digest(const uint8_t digest[32], const char *expected)
{
    char hex[65];
    assert_string_equal(sodium_bin2hex(hex, sizeof hex, digest, 32), expected);
}

/* From parent_cache.json in rust-fil-proofs: SHA-256 of every node's parents. */
static const char *const GRAPH_DIGESTS[][2] = {
    {"3da49221e2ed55371b86d0bf3d6526fcf128af61bed904f966428db1b531750d",
     "840057702eea7652cf97e04306c30fe57174714d90de156a25eddd6075c25b97"},
    {"a76604f2f59f2744c7151653bbb1d8596b6b57d295e6fa6c1f0c41d725b502ce",
     "03cd13565ded97c240a5f52e54295ad127bd0461b57904cb3a4d79b097bbecab"},
};

/* The graphs at 8 MiB take seconds, so only `make test-long` asks for them. */
static void the_whole_graph_has_upstreams_digest(void **state)
{
    (void)state;
    const size_t count = getenv("PROOFHOUSE_ALL_GRAPHS") ? PH_LENGTH(GRAPH_DIGESTS) : 1;
    assert_true(sodium_init() >= 0);
    for (size_t i = 0; i < count; i++) {
        for (ph_seal_version version = PH_SEAL_V1; version <= PH_SEAL_V1_1; version++) {
            const ph_graph graph = ph_graph_of(&ph_sectors[i], version);
            crypto_hash_sha256_state hash;
            crypto_hash_sha256_init(&hash);
            for (uint32_t node = 0; node < ph_power_of_two(graph.index_bits); node++) {
                uint32_t parents[PH_PARENTS];
                ph_graph_parents(parents, &graph, node);
                crypto_hash_sha256_update(&hash, (const uint8_t *)parents, sizeof parents);
            }
            uint8_t digest[crypto_hash_sha256_BYTES];
            crypto_hash_sha256_final(&hash, digest);
            assert_digest(digest, GRAPH_DIGESTS[i][version]);
        }
    }
}

/* Opens the true nodes for the fixed values of `filecoin-oracle seal-digest`. */
static ph_phase1 derived(const ph_sector *sector, ph_seal_version version, uint64_t miner)
{
    ph_phase1 phase1 = {.sector = sector, .seal = {true, true, true, true, version, .number = 7}};
    memset(phase1.seal.ticket, 2, sizeof phase1.seal.ticket);
    memset(phase1.seal.seed, 3, sizeof phase1.seal.seed);
    memset(&phase1.comm_r, 4, sizeof phase1.comm_r);
    memset(&phase1.comm_d, 5, sizeof phase1.comm_d);
    phase1.replica_id = ph_replica_id(&phase1, miner);
    const uint32_t count = sector->partitions * sector->challenges;
    ph_error error;
    assert_ok(ph_buffer_create(&phase1.challenges, count, sizeof(ph_challenge), &error));
    const ph_graph graph = ph_graph_of(sector, version);
    for (uint32_t number = 0; number < count; number++) {
        ph_challenge *challenge = ph_challenge_at(&phase1, 0, number);
        const uint32_t node = ph_challenged_node(&phase1, number);
        challenge->node = challenge->in_d.index = challenge->in_r.index = node;
        challenge->column.path.index = node;
        uint32_t parents[PH_PARENTS];
        ph_graph_parents(parents, &graph, node);
        for (size_t i = 0; i < PH_PARENTS; i++)
            challenge->parents[i].path.index = parents[i];
    }
    return phase1;
}

static void assert_inputs_digest(const ph_phase1 *phase1, const char *expected)
{
    blake2s_state hash;
    uint8_t digest[BLAKE2S_OUTBYTES];
    blake2s_init(&hash, sizeof digest);
    for (unsigned k = 0; k < phase1->sector->partitions; k++) {
        ph_scalar inputs[PH_MOST_POREP_INPUTS];
        ph_porep_inputs(inputs, phase1, k);
        blake2s_update(&hash, (const uint8_t *)inputs,
                       ph_porep_input_count(phase1->sector) * sizeof *inputs);
    }
    blake2s_final(&hash, digest, sizeof digest);
    assert_digest(digest, expected);
}

/* The file lists the types in the order of their numbers, with miners of every length in LEB128. */
static void every_type_has_the_inputs_that_verify_seal_derives(void **state)
{
    subject *s = *state;
    FILE *file = fopen(PH_DATA "/seal-inputs.txt", "r");
    assert_non_null(file);
    for (unsigned type = 0; type < PH_SEAL_VERSION_COUNT * PH_SECTOR_COUNT; type++) {
        char miner_text[21];
        char digest[65];
        assert_int_equal(fscanf(file, "%*s %20s %*s %64s", miner_text, digest), 2);
        const uint64_t miner = strtoull(miner_text, NULL, 10);
        const ph_seal_version version = (ph_seal_version)(type / PH_SECTOR_COUNT);
        ph_phase1 phase1 = derived(&ph_sectors[type % PH_SECTOR_COUNT], version, miner);
        assert_inputs_digest(&phase1, digest);

        phase1.seal.has_version = false;
        phase1.seal.version = PH_SEAL_V1;
        assert_ok(ph_phase1_check(&phase1, miner, &s->job.error));
        assert_int_equal(phase1.seal.version, version);
        ph_phase1_free(&phase1);
    }
    fclose(file);
}

static void assert_refused(ph_phase1 *phase1, uint64_t *index, const char *name)
{
    ph_error error;
    *index ^= 1;
    assert_int_equal(ph_phase1_check(phase1, 1000, &error), PH_INVALID);
    char expected[128];
    snprintf(expected, sizeof expected, "partition 9, challenge 17: %s opens node %" PRIu64 ",",
             name, *index);
    assert_mentions(error, expected);
    *index ^= 1;
}

static void any_other_node_of_the_last_challenge_is_refused(void **state)
{
    (void)state;
    ph_phase1 phase1 = derived(&ph_sectors[PH_SECTOR_COUNT - 1], PH_SEAL_V1_1, 1000);
    ph_challenge *last = ph_challenge_at(&phase1, 9, 17);
    assert_refused(&phase1, &last->in_d.index, "comm_d_proofs");
    assert_refused(&phase1, &last->in_r.index, "comm_r_last_proof");
    assert_refused(&phase1, &last->column.path.index, "c_x");
    assert_refused(&phase1, &last->node, "labeling_proofs[0]");
    assert_refused(&phase1, &last->parents[0].path.index, "drg_parents[0]");
    assert_refused(&phase1, &last->parents[5].path.index, "drg_parents[5]");
    assert_refused(&phase1, &last->parents[6].path.index, "exp_parents[0]");
    assert_refused(&phase1, &last->parents[13].path.index, "exp_parents[7]");
    ph_phase1_free(&phase1);
}

static void assert_satisfies(subject *s, const ph_phase1 *phase1)
{
    const ph_porep porep = {phase1->sector, phase1, 0};
    const ph_circuit circuit = counted(s, ph_porep_circuit(&porep, s->curve->fr).build, &porep);
    ph_assignment assignment;
    assert_ok(ph_circuit_evaluate(&assignment, &circuit, &s->job));
    ph_assignment_free(&assignment);
}

static void a_miners_sample_opens_the_true_nodes_at_every_size(void **state)
{
    subject *s = *state;
    for (const ph_sector *sector = ph_sectors; sector < ph_sectors + PH_SECTOR_COUNT; sector++) {
        ph_phase1 phase1;
        assert_ok(ph_phase1_make_up(&phase1, sector, 1000, s->curve->fr, &s->job));
        assert_ok(ph_phase1_check(&phase1, 1000, &s->job.error));
        ph_sector cut = *sector; /* One challenge shows that the trees are right. */
        cut.challenges = 1;
        phase1.sector = &cut;
        assert_satisfies(s, &phase1);
        ph_phase1_free(&phase1);
    }
}

static bool has_parent(const ph_challenge *child, size_t first, size_t end, uint64_t node)
{
    for (size_t i = first; i < end; i++) {
        if (child->parents[i].path.index == node)
            return true;
    }
    return false;
}

/* Among 64 nodes that is common, so the first few miners give each case. */
static void a_sample_is_right_when_a_challenged_node_is_also_a_parent(void **state)
{
    subject *s = *state;
    bool was_seen[4] = {false};
    for (uint64_t miner = 1; memchr(was_seen, false, sizeof was_seen); miner++) {
        assert_true(miner < 1000);
        ph_phase1 phase1;
        assert_ok(ph_phase1_make_up(&phase1, ph_sectors, miner, s->curve->fr, &s->job));
        const ph_challenge *first = ph_challenge_at(&phase1, 0, 0), *second = first + 1;
        const bool is_case[] = {
            has_parent(first, 0, PH_DRG_PARENTS, second->node),
            has_parent(first, PH_DRG_PARENTS, PH_PARENTS, second->node) &&
                first->node < second->node,
            has_parent(first, PH_DRG_PARENTS, PH_PARENTS, first->node),
            first->node == second->node,
        };
        for (size_t i = 0; i < PH_LENGTH(is_case); i++) {
            if (is_case[i] && !was_seen[i])
                assert_satisfies(s, &phase1);
            was_seen[i] |= is_case[i];
        }
        ph_phase1_free(&phase1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_whole_graph_has_upstreams_digest),
        cmocka_unit_test(every_type_has_the_inputs_that_verify_seal_derives),
        cmocka_unit_test(any_other_node_of_the_last_challenge_is_refused),
        cmocka_unit_test(a_miners_sample_opens_the_true_nodes_at_every_size),
        cmocka_unit_test(a_sample_is_right_when_a_challenged_node_is_also_a_parent),
    };
    return RUN_ON(ON_FASTEST | ON_BLS12_381, tests) != 0;
}
