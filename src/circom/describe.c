#include "circom/describe.h"

#include "circom/json_read.h"
#include "circom/key_trust.h"
#include "circom/ptau.h"
#include "circom/r1cs.h"
#include "circom/witness/module.h"
#include "circom/wtns.h"
#include "circom/zkey.h"

#include <inttypes.h>
#include <sodium.h>

static void show_format(FILE *out, const char *format, ph_curve_id curve)
{
    fprintf(out, "format: %s\ncurve: %s\n", format, ph_curves_portable[curve].name);
}

static void show_count(FILE *out, const char *name, uint64_t count)
{
    fprintf(out, "%s: %" PRIu64 "\n", name, count);
}

enum { FINGERPRINT_LENGTH = 32 };

/* It is of the verifying key's points, so a .zkey and its verification key have the same one. */
static void show_fingerprint(FILE *out, const ph_verifying_key *key)
{
    const ph_group *const *groups = key->backend->curve->group;
    const ph_point *points[] = {&key->alpha, &key->beta, &key->gamma, &key->delta};
    uint8_t hash[FINGERPRINT_LENGTH / 2];
    char text[FINGERPRINT_LENGTH + 1];
    crypto_generichash_state state;
    crypto_generichash_init(&state, NULL, 0, sizeof hash);
    for (size_t i = 0; i < PH_LENGTH(points); i++)
        crypto_generichash_update(&state, (const uint8_t *)points[i],
                                  groups[i == 0 ? PH_G1 : PH_G2]->point_bytes);
    crypto_generichash_update(&state, key->inputs.data,
                              (key->public_count + 1) * groups[PH_G1]->point_bytes);
    crypto_generichash_final(&state, hash, sizeof hash);
    fprintf(out, "fingerprint: %s\n", sodium_bin2hex(text, sizeof text, hash, sizeof hash));
}

static void show_warning(FILE *out, const char *warning)
{
    if (warning)
        fprintf(out, "warning: %s\n", warning);
}

static void show_contribution(FILE *out, size_t index, const char *hash_name,
                              const ph_ceremony_hash *hash, const ph_origin *origin)
{
    const size_t number = index + 1;
    fprintf(out, "contribution %zu %s: %s\n", number, hash_name,
            ph_to_hex(hash->bytes, sizeof *hash).text);
    if (origin->name[0])
        fprintf(out, "contribution %zu name: %s\n", number, ph_printable_name(origin).text);
    if (origin->is_beacon)
        fprintf(out, "contribution %zu beacon: %s, hashed 2^%u times\n", number,
                ph_to_hex(origin->beacon, origin->beacon_size).text, origin->exponent);
}

static void show_key_history(FILE *out, const ph_key_history *history, const ph_curve *curve)
{
    const ph_ceremony_hash *circuit = &history->circuit_hash;
    if (!ph_is_zero(circuit, sizeof *circuit))
        fprintf(out, "circuit hash: %s\n", ph_to_hex(circuit->bytes, sizeof *circuit).text);
    for (size_t i = 0; i < history->count; i++) {
        const ph_ceremony_hash hash = ph_contribution_hash(&history->records[i], curve);
        show_contribution(out, i, "hash", &hash, &history->records[i].origin);
    }
}

static ph_status describe_zkey(FILE *out, const ph_input *input, const ph_backend_choice *backends,
                               ph_job *job)
{
    ph_zkey zkey;
    PH_TRY(ph_zkey_open(&zkey, input, backends, job));
    show_format(out, "Groth16 proving key (zkey)", zkey.file.shape.curve);
    show_count(out, "wires", zkey.file.shape.wire_count);
    show_count(out, "public signals", zkey.file.shape.public_count);
    show_count(out, "domain size", zkey.file.shape.domain_size);
    show_count(out, "coefficients", zkey.file.shape.coefficient_count);
    ph_key_history history;
    const ph_status status = ph_key_history_read(&history, &zkey.file, &job->error);
    show_count(out, "contributions", history.count);
    show_fingerprint(out, &zkey.key.verifying);
    if (status == PH_OK)
        show_key_history(out, &history, zkey.key.verifying.backend->curve);
    show_warning(out, ph_judge_key(&zkey.file, status == PH_OK ? &history : NULL).warning);
    ph_key_history_free(&history);
    ph_zkey_close(&zkey);
    return status == PH_BAD_INPUT ? PH_OK : status; /* Such a key still proves. */
}

static ph_status describe_ptau(FILE *out, const ph_input *input, ph_error *error)
{
    ph_ptau ptau;
    PH_TRY(ph_ptau_open(&ptau, input, error));
    show_format(out, "powers of tau (ptau)", ptau.curve);
    show_count(out, "power", ptau.power);
    show_count(out, "largest domain size", ph_power_of_two(ptau.power));
    show_count(out, "ceremony power", ptau.ceremony_power);
    fprintf(out, "prepared for phase 2: %s\n", ptau.is_prepared ? "yes" : "no");
    show_count(out, "contributions", ptau.history.count);
    for (size_t i = 0; i < ptau.history.count; i++) {
        const ph_ptau_record *record = &ptau.history.records[i];
        show_contribution(out, i, "next challenge", &record->next_challenge, &record->origin);
    }
    show_warning(out, ph_ptau_warning(&ptau));
    ph_ptau_close(&ptau);
    return PH_OK;
}

static ph_status describe_wtns(FILE *out, const ph_input *input, ph_error *error)
{
    ph_wtns wtns;
    PH_TRY(ph_wtns_open(&wtns, input, error));
    show_format(out, "witness (wtns)", wtns.curve);
    show_count(out, "wires", wtns.count);
    return PH_OK;
}

static ph_status describe_r1cs(FILE *out, const ph_input *input, ph_error *error)
{
    ph_r1cs r1cs;
    PH_TRY(ph_r1cs_open(&r1cs, input, error));
    const ph_constraint_source source = ph_r1cs_constraints(&r1cs);
    show_format(out, "circuit (r1cs)", r1cs.curve);
    show_count(out, "wires", r1cs.wire_count);
    show_count(out, "constraints", r1cs.constraint_count);
    show_count(out, "public signals", source.public_count);
    show_count(out, "outputs", r1cs.output_count);
    show_count(out, "public inputs", r1cs.public_input_count);
    show_count(out, "private inputs", r1cs.private_input_count);
    show_count(out, "domain size", ph_power_of_two(ph_constraints_log_domain(&source)));
    if (r1cs.has_custom_gates)
        fputs("custom gates: yes, so Groth16 cannot prove it\n", out);
    return PH_OK;
}

static ph_status describe_module(FILE *out, const ph_input *input, ph_error *error)
{
    ph_module module;
    PH_TRY(ph_module_open(&module, input, error));
    show_format(out, "witness generator (wasm)", module.curve);
    fprintf(out, "compiler: circom %s\n", module.version);
    show_count(out, "wires", module.wire_count);
    show_count(out, "input values", module.input_count);
    fprintf(out, "fingerprint: %.*s\n", FINGERPRINT_LENGTH, ph_hash_module(&module).text);
    ph_module_close(&module);
    return PH_OK;
}

static ph_status describe_key(FILE *out, const ph_snarkjs_json *document,
                              const ph_backend_choice *backends, ph_job *job)
{
    ph_verifying_key key;
    PH_TRY(ph_snarkjs_read_key(&key, document, backends, job));
    show_format(out, "Groth16 verification key (JSON)", key.backend->curve->id);
    show_count(out, "public signals", key.public_count);
    show_fingerprint(out, &key);
    show_warning(out,
                 ph_verifying_key_warning(key.backend->curve, &key.alpha, &key.gamma, &key.delta));
    ph_verifying_key_free(&key);
    return PH_OK;
}

/* Only rapidsnark leaves out the curve, and it has only BN254. */
static ph_status describe_proof(FILE *out, const ph_snarkjs_json *document, ph_error *error)
{
    ph_curve_id curve = PH_BN254;
    ph_proof proof;
    PH_TRY(ph_snarkjs_curve(&curve, document, PH_BN254, error));
    PH_TRY(ph_snarkjs_read_proof(&proof, document, &ph_curves_portable[curve], error));
    show_format(out, "Groth16 proof (JSON)", curve);
    return PH_OK;
}

/* The file names no curve, so its values are held to the larger field. */
static ph_status describe_public(FILE *out, const ph_snarkjs_json *document, ph_error *error)
{
    PH_TRY(ph_snarkjs_read_public(NULL, document, &ph_curves_portable[PH_BLS12_381], error));
    fputs("format: public signals (JSON)\n", out);
    show_count(out, "public signals", document->outline.list_length);
    return PH_OK;
}

static ph_status describe_document(FILE *out, const ph_snarkjs_json *document,
                                   const ph_backend_choice *backends, ph_job *job)
{
    PH_TRY(ph_snarkjs_expect(document, document->kind, &job->error));
    const char *other = ph_snarkjs_other_convention(document);
    if (other && document->kind == PH_SNARKJS_OTHER)
        return ph_fail(&job->error, PH_BAD_INPUT, "%s is %s, which proofhouse does not read",
                       document->name, other);
    switch (document->kind) {
    case PH_SNARKJS_KEY:
        return describe_key(out, document, backends, job);
    case PH_SNARKJS_PROOF:
        return describe_proof(out, document, &job->error);
    case PH_SNARKJS_PUBLIC:
        return describe_public(out, document, &job->error);
    case PH_SNARKJS_PROVING_KEY:
        return ph_fail(&job->error, PH_BAD_INPUT,
                       "%s is a proving key of snarkjs before 0.3. `proofhouse zkey import json` "
                       "converts it.",
                       document->name);
    default:
        return ph_fail(&job->error, PH_BAD_INPUT,
                       "%s is JSON, but not a verification key, a proof or public signals",
                       document->name);
    }
}

static ph_status describe_json(FILE *out, const ph_input *input, const ph_backend_choice *backends,
                               ph_job *job)
{
    ph_snarkjs_json document;
    PH_TRY(ph_snarkjs_open(&document, input, &job->error));
    const ph_status status = describe_document(out, &document, backends, job);
    ph_snarkjs_close(&document);
    return status == PH_INVALID ? PH_BAD_INPUT : status;
}

ph_status ph_circom_describe(FILE *out, const ph_input *input, const ph_backend_choice *backends,
                             ph_job *job)
{
    ph_file_identity identity;
    PH_TRY(ph_identify_file(&identity, input, &job->error));
    switch (identity.kind) {
    case PH_FILE_ZKEY:
        return describe_zkey(out, input, backends, job);
    case PH_FILE_WTNS:
        return describe_wtns(out, input, &job->error);
    case PH_FILE_R1CS:
        return describe_r1cs(out, input, &job->error);
    case PH_FILE_PTAU:
        return describe_ptau(out, input, &job->error);
    case PH_FILE_WASM:
        return describe_module(out, input, &job->error);
    case PH_FILE_JSON:
        return describe_json(out, input, backends, job);
    default:
        return ph_fail(
            &job->error, PH_BAD_INPUT,
            "%s is %s. Proofhouse reads .zkey, .wtns, .r1cs, .ptau, .wasm, snarkjs's JSON, "
            "and Filecoin's keys and JSON.",
            input->name, identity.description);
    }
}
