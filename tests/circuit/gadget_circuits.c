#include "circuit/gadget_circuits.h"

#include "circuit/merkle.h"
#include "circuit/packed.h"
#include "circuit/poseidon.h"
#include "circuit/sha256.h"
#include "circuit/word.h"
#include "filecoin/snap/gadgets.h"
#include "support/random.h"

ph_boolean boolean_of_kind(ph_builder *builder, size_t kind)
{
    const ph_boolean plain =
        kind & 2 ? ph_new_boolean(builder, random_below(2)) : ph_constant(false);
    return kind & 1 ? ph_not(plain) : plain;
}

static void new_numbers(ph_builder *builder, ph_number *out, size_t count)
{
    for (size_t i = 0; i < count; i++)
        out[i] = ph_new_number(builder, &(ph_scalar){{random_word(), random_word()}});
}

static void booleans(ph_builder *builder, const void *data)
{
    (void)data;
    for (size_t kinds = 0; kinds < 64; kinds++) {
        const ph_boolean x = boolean_of_kind(builder, kinds);
        const ph_boolean y = boolean_of_kind(builder, kinds / 4);
        const ph_boolean z = boolean_of_kind(builder, kinds / 16);
        ph_boolean results[4];
        results[0] = ph_xor(builder, x, y);
        results[1] = ph_and(builder, x, y);
        results[2] = ph_choice(builder, x, y, z);
        results[3] = ph_majority(builder, x, y, z);
        ph_publish_booleans(builder, results, PH_LENGTH(results));
    }
}

static void words(ph_builder *builder, const void *data)
{
    (void)data;
    const ph_word x = ph_new_word(builder, (uint32_t)random_word());
    const ph_word y = ph_new_word(builder, (uint32_t)random_word());
    const ph_word k = ph_word_constant(0x9e3779b9);
    const ph_word rotated = ph_word_rotate(&x, 7);
    const ph_word shifted = ph_word_shift(&y, 3);
    ph_word list[14];
    list[0] = ph_word_xor(builder, &rotated, &shifted);
    list[1] = ph_word_xor(builder, &x, &k);
    list[2] = ph_word_choice(builder, &x, &y, &k);
    list[3] = ph_word_majority(builder, &list[1], &y, &list[0]);
    list[4] = k;
    for (size_t count = 2; count <= PH_MOST_ADDENDS; count++)
        list[3 + count] = ph_word_sum(builder, &list[3], count);
    ph_packed_flush(builder);
    ph_publish_booleans(builder, list[13].bits, PH_WORD_BITS);
}

static void sha256(ph_builder *builder, const void *data)
{
    (void)data;
    ph_boolean message[1024];
    ph_boolean digest[PH_SHA256_BITS];
    for (size_t i = 0; i < PH_LENGTH(message); i++)
        message[i] = boolean_of_kind(builder, i < 512 ? i * i / 7 : 2);
    ph_sha256(builder, digest, message, PH_LENGTH(message));
    ph_publish_booleans(builder, digest, PH_LENGTH(digest));
}

/* The factors are short, so the sum survives being cut to 254 bits. */
static void numbers(ph_builder *builder, const void *data)
{
    (void)data;
    const ph_number x = ph_new_number(builder, &(ph_scalar){{random_word(), random_word()}});
    const ph_number y = ph_new_number(builder, &(ph_scalar){{random_word()}});
    const ph_number product = ph_product(builder, &x, &y);
    const ph_number sum = ph_sum(builder, &product, &x);
    ph_boolean bits[PH_MOST_FIELD_BITS];
    ph_unpack(builder, bits, &sum);
    const ph_number packed = ph_pack(builder, bits, builder->field_bits - 1);
    const ph_number picked = ph_pick(builder, ph_not(bits[0]), &packed, &sum);
    ph_enforce_equal(builder, &picked, &sum);
    ph_publish_number(builder, &picked);
}

static void poseidon(ph_builder *builder, const void *data)
{
    const unsigned *count = data;
    ph_number inputs[PH_MOST_POSEIDON_INPUTS];
    new_numbers(builder, inputs, *count);
    const ph_number digest = ph_poseidon(builder, inputs, *count);
    ph_publish_number(builder, &digest);
}

static void insertion(ph_builder *builder, const void *data)
{
    const unsigned *bit_count = data;
    ph_number given[PH_MOST_ARITY];
    ph_number children[PH_MOST_ARITY];
    ph_boolean bits[3];
    new_numbers(builder, given, ph_power_of_two(*bit_count));
    ph_new_booleans(builder, bits, &(uint64_t){random_word()}, *bit_count);
    ph_insert(builder, children, &given[0], bits, *bit_count, &given[1]);
    for (size_t i = 0; i < ph_power_of_two(*bit_count); i++)
        ph_publish_number(builder, &children[i]);
}

static void merkle(ph_builder *builder, const void *data)
{
    static const ph_scalar siblings[15];
    const unsigned *index_bits = data;
    const ph_tree tree = {*index_bits == 2 ? PH_SHA256_TREE : PH_POSEIDON_TREE, *index_bits};
    ph_number given[2];
    new_numbers(builder, given, 2);
    ph_merkle_inclusion(builder, tree, &given[1], &given[0], 0, siblings);
}

static void randomness(ph_builder *builder, const void *data)
{
    (void)data;
    ph_number inputs[2];
    new_numbers(builder, inputs, 2);
    const ph_number digest = ph_poseidon_randomness(builder, inputs);
    ph_publish_number(builder, &digest);
}

static void selection(ph_builder *builder, const void *data)
{
    (void)data;
    ph_number given[8];
    ph_boolean bits[3];
    new_numbers(builder, given, PH_LENGTH(given));
    ph_new_booleans(builder, bits, &(uint64_t){random_word()}, PH_LENGTH(bits));
    const ph_number selected = ph_snap_select(builder, given, bits, PH_LENGTH(bits));
    ph_publish_number(builder, &selected);
}

static void merkle_given_bits(ph_builder *builder, const void *data)
{
    static const ph_scalar plain[15];
    const unsigned *index_bits = data;
    const ph_tree tree = {*index_bits == 2 ? PH_SHA256_TREE : PH_POSEIDON_TREE, *index_bits};
    ph_number given[2];
    ph_boolean bits[7];
    ph_number siblings[PH_LENGTH(plain)];
    new_numbers(builder, given, 2);
    ph_new_booleans(builder, bits, &(uint64_t){0}, *index_bits);
    ph_snap_new_siblings(builder, siblings, tree, plain);
    ph_snap_inclusion(builder, tree, &given[1], &given[0], bits, siblings);
}

const gadget_circuit gadget_circuits[] = {
    {"boolean", booleans, 0, "db7b1041de2ade27eb3ae5348e29562697b2ba11b74b1f3a8c1824aa0ca89440"},
    {"word", words, 0, "42fe93aa43da2caf37c6b262119c2d649f9d94ecf66ad0bdeda161fad169b745"},
    {"sha256", sha256, 0, "c985868bc7707a030d412681c29ab215c3a5221605be1d906c28a3639930165d"},
    {"number", numbers, 0, "0f6fbde4632ae7aa47693199f59c445eab86a5742429ebf2d2037a829a808ffc"},
    {"poseidon-2", poseidon, 2, "9505b097b798bc5f9fb8e97bdbc0f20fa9e7a1a4ca1916af66611772801ab53f"},
    {"poseidon-8", poseidon, 8, "a01a1a87c10df9bc1640fa548643df387f2e3f9a627fafc7854a0af5e437861f"},
    {"poseidon-11", poseidon, 11,
     "eafb9bb7bcce7cd4c4d422e411072bbf70738bb497d045373c378de5ab141599"},
    {"insertion-2", insertion, 1,
     "13ffce55179be80c2c7ac920a26d388f6c657aab6ac101a16d221cbe0dc876ec"},
    {"insertion-8", insertion, 3,
     "4d23eabb2b26ac35569925b7d7a55c9c01eb5443b0920fb13d32982907cafb01"},
    {"merkle-sha256", merkle, 2,
     "7c53e9f105dbd44a55e60839f117cb48ea5e15bdfdd3d04b53d4649bc81287a1"},
    {"merkle-poseidon", merkle, 7,
     "87fe63767f86bfba8396dae739640839f63840a3a2ce56f8d37c48fbd091274c"},
    {"poseidon-randomness", randomness, 0,
     "0d80f48dca320c51b25355a02f583429c46d2d02f0e4713fd3a1670bda910ae0"},
    {"selection", selection, 0, "f05a59929b192a33ee215272d7e7b0ee17ba556ed268bd2143d9fe20c379b839"},
    {"merkle-given-bits-sha256", merkle_given_bits, 2,
     "5fae6589e63a97ebb5c4af4a3b8f84fc51ae460db79e293cf6985968f5d2eeba"},
    {"merkle-given-bits-poseidon", merkle_given_bits, 7,
     "c894008073a5e47599860037bfd34052b98ca7cd9047dabfdea08885500eb43a"},
    {NULL, NULL, 0, NULL},
};
