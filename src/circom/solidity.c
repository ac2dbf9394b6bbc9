#include "circom/solidity.h"

#include "field/numeral.h"

#include <inttypes.h>

enum { WORDS = 4 };

static const ph_curve *const CURVE = &ph_curves_portable[PH_BN254];

static const char HEAD[] =
    "pragma solidity >=0.7.0 <0.9.0;\n"
    "\n"
    "/// Verifies Groth16 proofs for one key, on BN254. Made by proofhouse.\n"
    "contract Groth16Verifier {\n"
    "    // A failed precompile burns all the gas that it was given, so the pairing check first "
    "gets\n"
    "    // only this much. Its price under EIP-1108 is 181,000.\n"
    "    uint256 private constant PAIRING_GAS = 200000;\n"
    "\n";

static const char FUNCTIONS[] =
    "    ) public view returns (bool valid) {\n"
    "        assembly {\n"
    "            // Adds signal * (x, y) to the point at `sum`, and uses the 96 bytes after that.\n"
    "            function addTerm(sum, x, y, signal) -> ok {\n"
    "                let term := add(sum, 64)\n"
    "                mstore(term, x)\n"
    "                mstore(add(sum, 96), y)\n"
    "                mstore(add(sum, 128), signal)\n"
    "                ok := and(lt(signal, SCALAR_MODULUS), staticcall(gas(), 7, term, 96, term, "
    "64))\n"
    "                ok := and(ok, staticcall(gas(), 6, sum, 128, sum, 64))\n"
    "            }\n"
    "\n"
    "            // After the pairing check has failed, either a point of the proof is bad or the\n"
    "            // price has risen. A call on the key's own points measures the price, and the\n"
    "            // check is repeated only if that is above PAIRING_GAS.\n"
    "            function retryIfRepriced(pairs) -> ok {\n"
    "                if gt(gas(), mul(2, PAIRING_GAS)) {\n"
    "                    let probe := add(pairs, 768)\n"
    "                    for { let i := 0 } lt(i, 768) { i := add(i, 32) } {\n"
    "                        mstore(add(probe, i), mload(add(pairs, add(192, mod(i, 192)))))\n"
    "                    }\n"
    "                    let price := gas()\n"
    "                    if staticcall(gas(), 8, probe, 768, 0, 0) {\n"
    "                        price := sub(price, gas())\n"
    "                        if gt(price, PAIRING_GAS) {\n"
    "                            ok := staticcall(price, 8, pairs, 768, 0, 32)\n"
    "                        }\n"
    "                    }\n"
    "                }\n"
    "            }\n"
    "\n"
    "            // e(A, B) e(alpha, -beta) e(C, -delta) e(inputs, -gamma) = 1\n"
    "            let pairs := mload(0x40)\n"
    "            let sum := add(pairs, 576)\n"
    "            mstore(sum, IC0_X)\n"
    "            mstore(add(sum, 32), IC0_Y)\n";

static const char TAIL[] =
    "\n"
    "            // The precompile refuses a coordinate outside the field, a point off its curve,\n"
    "            // and a B outside its subgroup.\n"
    "            if ok {\n"
    "                mstore(0, 0)\n"
    "                if iszero(staticcall(PAIRING_GAS, 8, pairs, 768, 0, 32)) {\n"
    "                    ok := retryIfRepriced(pairs)\n"
    "                }\n"
    "                valid := and(ok, eq(mload(0), 1))\n"
    "            }\n"
    "        }\n"
    "    }\n"
    "}\n";

/* The coordinates as the EVM orders them, which in G2 is with the imaginary part first. */
static const struct {
    size_t count;
    size_t places[4];
    const char *suffixes[4];
} COORDINATES[] = {
    [PH_G1] = {2, {0, 1}, {"X", "Y"}},
    [PH_G2] = {4, {1, 0, 3, 2}, {"X1", "X0", "Y1", "Y0"}},
};

ph_status ph_require_evm_curve(ph_curve_id curve, const char *name, ph_error *error)
{
    if (curve == PH_BN254)
        return PH_OK;
    return ph_fail(error, PH_BAD_INPUT,
                   "%s is for the curve %s, and the Solidity verifier supports only BN254. Compile "
                   "the circuit with circom's default, --prime bn128.",
                   name, ph_curves_portable[curve].name);
}

static void declare_point(FILE *out, const char *name, ph_group_id group, const void *packed)
{
    ph_point point = {{0}};
    memcpy(&point, packed, CURVE->group[group]->point_bytes);
    CURVE->group[group]->to_plain(&point, &point);
    for (size_t i = 0; i < COORDINATES[group].count; i++)
        fprintf(out, "    uint256 private constant %s_%s = %s;\n", name,
                COORDINATES[group].suffixes[i],
                ph_numeral_print(point.word + COORDINATES[group].places[i] * WORDS, WORDS).text);
}

static void declare_negated(FILE *out, const char *name, ph_point in_g2)
{
    CURVE->group[PH_G2]->negate(&in_g2, &in_g2);
    declare_point(out, name, PH_G2, &in_g2);
}

static void declare_key(FILE *out, const ph_verifying_key *key)
{
    fprintf(out, "    uint256 private constant SCALAR_MODULUS = %s;\n\n",
            ph_numeral_print(CURVE->fr->modulus.word, WORDS).text);
    fputs("    // The verification key. Its points in G2 are negated, and X1 and Y1 are their\n"
          "    // imaginary parts.\n",
          out);
    declare_point(out, "ALPHA", PH_G1, &key->alpha);
    declare_negated(out, "MINUS_BETA", key->beta);
    declare_negated(out, "MINUS_GAMMA", key->gamma);
    declare_negated(out, "MINUS_DELTA", key->delta);
    for (uint64_t i = 0; i <= key->public_count; i++) {
        char name[32];
        snprintf(name, sizeof name, "IC%" PRIu64, i);
        declare_point(out, name, PH_G1,
                      (const uint8_t *)key->inputs.data + i * CURVE->group[PH_G1]->point_bytes);
    }
}

static void store_point(FILE *out, size_t offset, const char *name, ph_group_id group)
{
    for (size_t i = 0; i < COORDINATES[group].count; i++)
        fprintf(out, "            mstore(add(pairs, %zu), %s_%s)\n", offset + 32 * i, name,
                COORDINATES[group].suffixes[i]);
}

/* The parameters have snarkjs's names, since those are part of the ABI. Solidity has no arrays of
 * length zero, so without signals the last is a dynamic one, which must be empty. */
static void write_function(FILE *out, uint64_t signals)
{
    fprintf(out,
            "\n"
            "    /// Returns false for any proof that is not valid, however malformed.\n"
            "    function verifyProof(\n"
            "        uint256[2] calldata _pA,\n"
            "        uint256[2][2] calldata _pB,\n"
            "        uint256[2] calldata _pC,\n"
            "        uint256[%.0" PRIu64 "] calldata _pubSignals\n"
            "%s"
            "            let ok := %s\n",
            signals, FUNCTIONS, signals > 0 ? "1" : "iszero(_pubSignals.length)");
    for (uint64_t i = 1; i <= signals; i++)
        fprintf(out,
                "            ok := and(ok, addTerm(sum, IC%" PRIu64 "_X, IC%" PRIu64
                "_Y, calldataload(add(_pubSignals, %" PRIu64 "))))\n",
                i, i, 32 * (i - 1));
    fputs("\n"
          "            calldatacopy(pairs, _pA, 64)\n"
          "            calldatacopy(add(pairs, 64), _pB, 128)\n",
          out);
    store_point(out, 192, "ALPHA", PH_G1);
    store_point(out, 256, "MINUS_BETA", PH_G2);
    fputs("            calldatacopy(add(pairs, 384), _pC, 64)\n", out);
    store_point(out, 448, "MINUS_DELTA", PH_G2);
    store_point(out, 640, "MINUS_GAMMA", PH_G2);
    fputs(TAIL, out);
}

void ph_write_contract(FILE *out, const ph_verifying_key *key, const char *warning)
{
    fputs("// SPDX-License-Identifier: MIT\n", out);
    if (warning)
        fprintf(out, "// WARNING: %s\n", warning);
    fputs(HEAD, out);
    declare_key(out, key);
    write_function(out, key->public_count);
}

static void print_word(FILE *out, const char *before, const uint64_t *words)
{
    fprintf(out, "%s\"0x", before);
    for (size_t i = WORDS; i-- > 0;)
        fprintf(out, "%016" PRIx64, words[i]);
    fputc('"', out);
}

static void print_point(FILE *out, ph_group_id group, ph_point point)
{
    static const char *const separators[][4] = {{"[", ", "}, {"[[", ", ", "],[", ", "}};
    CURVE->group[group]->to_plain(&point, &point);
    for (size_t i = 0; i < COORDINATES[group].count; i++)
        print_word(out, separators[group][i], point.word + COORDINATES[group].places[i] * WORDS);
    fputs(group == PH_G1 ? "]," : "]],", out);
}

void ph_write_calldata(FILE *out, const ph_proof *proof, const ph_scalar *signals, size_t count)
{
    print_point(out, PH_G1, proof->a);
    print_point(out, PH_G2, proof->b);
    print_point(out, PH_G1, proof->c);
    fputc('[', out);
    for (size_t i = 0; i < count; i++)
        print_word(out, i > 0 ? "," : "", signals[i].word);
    fputs("]\n", out);
}
