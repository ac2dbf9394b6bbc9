#include "circom/describe.h"

#include "circom/json_read.h"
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

/* snarkjs's setup leaves both at the generator until someone contributes. */
static void warn_if_forgeable(FILE *out, const ph_verifying_key *key)
{
    if (memcmp(&key->gamma, &key->delta, sizeof key->gamma) == 0)
        fputs("warning: gamma equals delta, so anyone can forge proofs under this key\n", out);
}

static ph_status describe_zkey(FILE *out, const ph_input *input, const ph_backend_choice *backends,
                               ph_job *job)
{
    ph_zkey zkey;
    PH_TRY(ph_zkey_open(&zkey, input, backends, job));
    show_format(out, "Groth16 proving key (zkey)", zkey.shape.curve);
    show_count(out, "wires", zkey.shape.wire_count);
    show_count(out, "public signals", zkey.shape.public_count);
    show_count(out, "domain size", zkey.shape.domain_size);
    show_count(out, "coefficients", zkey.shape.coefficient_count);
    show_count(out, "contributions", zkey.contribution_count);
    show_fingerprint(out, &zkey.key.verifying);
    warn_if_forgeable(out, &zkey.key.verifying);
    ph_zkey_close(&zkey);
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
    warn_if_forgeable(out, &key);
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
    switch (document->kind) {
    case PH_SNARKJS_KEY:
        return describe_key(out, document, backends, job);
    case PH_SNARKJS_PROOF:
        return describe_proof(out, document, &job->error);
    case PH_SNARKJS_PUBLIC:
        return describe_public(out, document, &job->error);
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
    case PH_FILE_WASM:
        return describe_module(out, input, &job->error);
    case PH_FILE_JSON:
        return describe_json(out, input, backends, job);
    default:
        return ph_fail(&job->error, PH_BAD_INPUT,
                       "%s is %s. Proofhouse reads .zkey, .wtns, .r1cs, .wasm, snarkjs's JSON, and "
                       "Filecoin's keys and JSON.",
                       input->name, identity.description);
    }
}
