/* A program as a user of release 2b434c8 would have written it. It calls every function of that
 * release's headers, and checks what they promise. It is valid C99 and C++11.
 *
 * It reads circuit.r1cs and witness.wtns, on BN254, and writes key.zkey beside them.
 * If a change to the library needs a change here, that change breaks compatibility. */
#include <proofhouse/proofhouse.h>
#include <prover.h>
#include <verifier.h>

#include <dlfcn.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) check(condition, #condition, __LINE__)
#define SUCCEEDS(call) CHECK((call) == PROOFHOUSE_OK)
/* The call gives this status, and a message that names this file. */
#define FAILS(status, name, call)                                                                  \
    (error.message[0] = '\0', CHECK((call) == (status)),                                           \
     CHECK(error.message[0] && strstr(error.message, name)))

#define CIRCUIT proofhouse_file("circuit.r1cs")
#define WITNESS proofhouse_file("witness.wtns")
#define KEY proofhouse_file("key.zkey")

enum { THREADS = 3, SCALAR_BYTES = 32, G1_BYTES = 64, CAPACITY = 4096 };

typedef struct {
    unsigned char *bytes;
    size_t size;
} buffer;

static proofhouse_error error;
static proofhouse_context *context;
static proofhouse_key *key;
static char *vk, *proof, *signals;
static buffer zkey, witness, wrong_witness;

static void check(bool holds, const char *condition, int line)
{
    if (holds)
        return;
    fprintf(stderr, "client.c:%d: %s is false. The last message: %s\n", line, condition,
            error.message);
    exit(EXIT_FAILURE);
}

static buffer read_file(const char *path)
{
    FILE *file = fopen(path, "rb");
    CHECK(file && fseek(file, 0, SEEK_END) == 0);
    buffer content = {NULL, (size_t)ftell(file)};
    content.bytes = (unsigned char *)malloc(content.size);
    fseek(file, 0, SEEK_SET);
    CHECK(content.bytes && fread(content.bytes, 1, content.size, file) == content.size);
    fclose(file);
    return content;
}

static proofhouse_input bytes(const char *name, buffer content)
{
    return proofhouse_bytes(name, content.bytes, content.size);
}

static proofhouse_input text(const char *name, const char *content)
{
    return proofhouse_bytes(name, content, strlen(content));
}

static proofhouse_status verify(const char *public_json, const char *proof_json,
                                const proofhouse_monitor *monitor, proofhouse_error *cause)
{
    return proofhouse_verify(context, text("vk.json", vk), text("public.json", public_json),
                             text("proof.json", proof_json), monitor, cause);
}

/* Returns the public signals with the last one changed, to free(). */
static char *wrong_signals(void)
{
    char *copy = strdup(signals);
    CHECK(copy != NULL);
    strrchr(copy, '"')[-1] ^= 1;
    return copy;
}

/* A program that was linked against the release asks the loader for these names and versions. */
static void libraries_keep_their_names_and_symbol_versions(void)
{
    static const char *const FUNCTIONS[] = {
        "proofhouse_version",         "proofhouse_free",
        "proofhouse_context_create",  "proofhouse_context_threads",
        "proofhouse_context_backend", "proofhouse_context_destroy",
        "proofhouse_key_open",        "proofhouse_key_close",
        "proofhouse_prove",           "proofhouse_export_vk",
        "proofhouse_verify",          "proofhouse_setup",
        "proofhouse_check",           "proofhouse_info"};
    void *library = dlopen("libproofhouse.so.0", RTLD_NOW | RTLD_NOLOAD);
    void *rapidsnark = dlopen("libproofhouse-rapidsnark.so.0", RTLD_NOW | RTLD_NOLOAD);
    CHECK(library && rapidsnark);
    for (size_t i = 0; i < sizeof FUNCTIONS / sizeof *FUNCTIONS; i++)
        check(dlvsym(library, FUNCTIONS[i], "PROOFHOUSE_0") != NULL, FUNCTIONS[i], __LINE__);
    dlclose(library);
    dlclose(rapidsnark);

    const char *version = proofhouse_version();
    CHECK(strspn(version, "0123456789.") == strlen(version));
    CHECK(strchr(version, '.') != strrchr(version, '.'));
}

static void contexts_report_their_settings(void)
{
    proofhouse_context *other = NULL;
    SUCCEEDS(proofhouse_context_create(&other, 1, "portable", NULL));
    CHECK(proofhouse_context_threads(other) == 1);
    CHECK(strcmp(proofhouse_context_backend(other), "portable") == 0);
    proofhouse_context_destroy(other);
    SUCCEEDS(proofhouse_context_create(&other, 0, "auto", &error));
    CHECK(proofhouse_context_threads(other) >= 1);
    CHECK(strstr("ifma avx2 adx portable", proofhouse_context_backend(other)) != NULL);
    proofhouse_context_destroy(other);
    FAILS(PROOFHOUSE_BAD_ARGUMENT, "mmx", proofhouse_context_create(&other, 1, "mmx", &error));
    CHECK(!other);
}

/* Also fills the variables that the later checks use. */
static void set_up_prove_and_verify(void)
{
    SUCCEEDS(proofhouse_context_create(&context, THREADS, NULL, &error));
    CHECK(proofhouse_context_threads(context) == THREADS);
    SUCCEEDS(proofhouse_check(context, CIRCUIT, WITNESS, NULL, &error));
    remove("key.zkey");
    SUCCEEDS(proofhouse_setup(context, CIRCUIT, "key.zkey", false, NULL, &error));
    FAILS(PROOFHOUSE_FILE_EXISTS, "key.zkey",
          proofhouse_setup(context, CIRCUIT, "key.zkey", false, NULL, &error));
    SUCCEEDS(proofhouse_setup(context, CIRCUIT, "key.zkey", true, NULL, &error));
    SUCCEEDS(proofhouse_key_open(&key, context, KEY, NULL, &error));
    SUCCEEDS(proofhouse_export_vk(&vk, key, &error));
    SUCCEEDS(proofhouse_prove(&proof, &signals, key, WITNESS, NULL, &error));
    CHECK(strstr(vk, "\"vk_alpha_1\"") && strstr(proof, "\"pi_a\"") && signals[0] == '[');
    SUCCEEDS(verify(signals, proof, NULL, &error));

    char *description = NULL;
    SUCCEEDS(proofhouse_info(&description, context, KEY, &error));
    CHECK(strstr(description, "\ncurve: ") != NULL);
    proofhouse_free(description);

    zkey = read_file("key.zkey");
    witness = read_file("witness.wtns");
    wrong_witness = read_file("witness.wtns");
    wrong_witness.bytes[wrong_witness.size - SCALAR_BYTES] ^= 1;
}

static proofhouse_status prove_and_verify(const proofhouse_key *with, proofhouse_input wtns,
                                          const proofhouse_monitor *monitor,
                                          proofhouse_error *cause)
{
    char *new_proof = proof, *new_signals = signals;
    const proofhouse_status status =
        proofhouse_prove(&new_proof, &new_signals, with, wtns, monitor, cause);
    if (status == PROOFHOUSE_OK) {
        CHECK(strcmp(new_signals, signals) == 0 && strcmp(new_proof, proof) != 0);
        SUCCEEDS(verify(new_signals, new_proof, NULL, NULL));
    } else {
        CHECK(!new_proof && !new_signals);
    }
    proofhouse_free(new_proof);
    proofhouse_free(new_signals);
    return status;
}

static void borrowed_bytes_need_no_alignment(void)
{
    unsigned char *shifted = (unsigned char *)malloc(zkey.size + 1);
    CHECK(shifted != NULL);
    memcpy(shifted + 1, zkey.bytes, zkey.size);
    proofhouse_key *other = NULL;
    SUCCEEDS(proofhouse_key_open(&other, context, proofhouse_bytes("key", shifted + 1, zkey.size),
                                 NULL, &error));
    SUCCEEDS(prove_and_verify(other, bytes("witness", witness), NULL, &error));
    proofhouse_key_close(other);
    free(shifted);
}

static void an_open_key_outlasts_its_file_name(void)
{
    proofhouse_key *other = NULL;
    SUCCEEDS(proofhouse_key_open(&other, context, KEY, NULL, &error));
    CHECK(rename("key.zkey", "moved.zkey") == 0);
    SUCCEEDS(prove_and_verify(other, WITNESS, NULL, &error));
    CHECK(rename("moved.zkey", "key.zkey") == 0);
    proofhouse_key_close(other);
}

static void wrong_witnesses_and_proofs_are_invalid(void)
{
    const proofhouse_input wrong = bytes("wrong.wtns", wrong_witness);
    FAILS(PROOFHOUSE_INVALID, "wrong.wtns", prove_and_verify(key, wrong, NULL, &error));
    FAILS(PROOFHOUSE_INVALID, "constraint",
          proofhouse_check(context, CIRCUIT, wrong, NULL, &error));
    char *changed = wrong_signals();
    FAILS(PROOFHOUSE_INVALID, "", verify(changed, proof, NULL, &error));
    free(changed);
}

static void every_function_refuses(proofhouse_input bad, proofhouse_status status)
{
    proofhouse_key *other = key;
    char *description = vk;
    FAILS(status, bad.name, proofhouse_key_open(&other, context, bad, NULL, &error));
    FAILS(status, bad.name, prove_and_verify(key, bad, NULL, &error));
    FAILS(status, bad.name, proofhouse_verify(context, bad, bad, bad, NULL, &error));
    FAILS(status, bad.name, proofhouse_setup(context, bad, "key.zkey", true, NULL, &error));
    FAILS(status, bad.name, proofhouse_check(context, CIRCUIT, bad, NULL, &error));
    FAILS(status, bad.name, proofhouse_info(&description, context, bad, &error));
    CHECK(!other && !description);
    CHECK(proofhouse_key_open(&other, context, bad, NULL, NULL) == status);
}

static void bad_files_are_refused(void)
{
    every_function_refuses(proofhouse_file("absent.zkey"), PROOFHOUSE_IO_ERROR);
    every_function_refuses(text("junk", "This is in no known format."), PROOFHOUSE_BAD_INPUT);
    every_function_refuses(proofhouse_bytes("nothing", NULL, 0), PROOFHOUSE_BAD_INPUT);
    every_function_refuses(proofhouse_bytes("half.zkey", zkey.bytes, zkey.size / 2),
                           PROOFHOUSE_BAD_INPUT);
}

/* Returns the content of one section of a .zkey or a .wtns. */
static buffer find_section(buffer file, uint32_t wanted)
{
    enum { HEADER_BYTES = 12 };
    for (size_t at = HEADER_BYTES;;) {
        uint32_t id = 0;
        uint64_t size = 0;
        CHECK(at + HEADER_BYTES <= file.size);
        memcpy(&id, file.bytes + at, sizeof id);
        memcpy(&size, file.bytes + at + sizeof id, sizeof size);
        const buffer section = {file.bytes + at + HEADER_BYTES, (size_t)size};
        if (id == wanted)
            return section;
        at += HEADER_BYTES + section.size;
    }
}

/* A proof's point A is alpha plus the wires' points. Here the first of those is -alpha and the rest
 * are infinity, so A is infinity, which blinding cannot hide. */
static void a_key_that_defeats_blinding_is_unsafe(void)
{
    enum { PRIME_AT = 4, ALPHA_AT = 84 };
    const buffer changed = read_file("key.zkey");
    const buffer header = find_section(changed, 2), points = find_section(changed, 5);
    memset(points.bytes, 0, points.size);
    memcpy(points.bytes, header.bytes + ALPHA_AT, G1_BYTES);
    unsigned char *y = points.bytes + G1_BYTES / 2;
    for (int i = 0, borrow = 0; i < G1_BYTES / 2; i++) {
        const int difference = header.bytes[PRIME_AT + i] - y[i] - borrow;
        y[i] = (unsigned char)difference;
        borrow = difference < 0;
    }
    proofhouse_key *other = NULL;
    SUCCEEDS(proofhouse_key_open(&other, context, bytes("unsafe.zkey", changed), NULL, &error));
    FAILS(PROOFHOUSE_UNSAFE_KEY, "unsafe.zkey", prove_and_verify(other, WITNESS, NULL, &error));
    proofhouse_key_close(other);
    free(changed.bytes);
}

static void null_pointers_are_bad_arguments(void)
{
    const proofhouse_status bad = PROOFHOUSE_BAD_ARGUMENT;
    proofhouse_key *other = NULL;
    char *result = NULL;
    FAILS(bad, "", proofhouse_context_create(NULL, 1, NULL, &error));
    FAILS(bad, "", proofhouse_key_open(&other, NULL, KEY, NULL, &error));
    FAILS(bad, "", proofhouse_key_open(&other, context, proofhouse_file(NULL), NULL, &error));
    FAILS(bad, "", prove_and_verify(NULL, WITNESS, NULL, &error));
    FAILS(bad, "", proofhouse_prove(NULL, &result, key, WITNESS, NULL, &error));
    FAILS(bad, "", proofhouse_export_vk(&result, NULL, &error));
    FAILS(bad, "", proofhouse_verify(NULL, KEY, KEY, KEY, NULL, &error));
    FAILS(bad, "", proofhouse_setup(context, CIRCUIT, NULL, false, NULL, &error));
    FAILS(bad, "", proofhouse_check(NULL, CIRCUIT, WITNESS, NULL, &error));
    FAILS(bad, "", proofhouse_info(NULL, context, KEY, &error));
    proofhouse_context_destroy(NULL);
    proofhouse_key_close(NULL);
    proofhouse_free(NULL);
}

typedef struct {
    pthread_t caller;
    const char *open_phase;
    unsigned phases, reports;
    unsigned cancel_in; /* The phase in which to cancel, counting from 1, or 0 for none. */
} observer;

static void on_phase(void *user, const char *name, bool is_starting)
{
    observer *seen = (observer *)user;
    CHECK(pthread_equal(pthread_self(), seen->caller));
    CHECK(is_starting ? !seen->open_phase : seen->open_phase && !strcmp(seen->open_phase, name));
    seen->open_phase = is_starting ? name : NULL;
    seen->phases += is_starting;
}

static bool on_progress(void *user, double fraction)
{
    observer *seen = (observer *)user;
    CHECK(pthread_equal(pthread_self(), seen->caller));
    CHECK(seen->open_phase && fraction >= 0 && fraction <= 1);
    seen->reports++;
    return seen->phases != seen->cancel_in;
}

typedef proofhouse_status monitored_call(const proofhouse_monitor *monitor);

/* Returns the number of phases that started. */
static unsigned observe(monitored_call *call, unsigned cancel_in)
{
    observer seen = {pthread_self(), NULL, 0, 0, cancel_in};
    const proofhouse_monitor monitor = {on_phase, on_progress, &seen, {NULL}};
    CHECK(call(&monitor) == (cancel_in ? PROOFHOUSE_CANCELLED : PROOFHOUSE_OK));
    CHECK(!seen.open_phase && seen.phases > 0 && seen.reports > 0);
    return seen.phases;
}

static proofhouse_status call_open(const proofhouse_monitor *monitor)
{
    proofhouse_key *other = key;
    const proofhouse_status status = proofhouse_key_open(&other, context, KEY, monitor, NULL);
    CHECK((other != NULL) == (status == PROOFHOUSE_OK));
    proofhouse_key_close(other);
    return status;
}

static proofhouse_status call_prove(const proofhouse_monitor *monitor)
{
    return prove_and_verify(key, WITNESS, monitor, NULL);
}

static proofhouse_status call_verify(const proofhouse_monitor *monitor)
{
    return verify(signals, proof, monitor, NULL);
}

static proofhouse_status call_check(const proofhouse_monitor *monitor)
{
    return proofhouse_check(context, CIRCUIT, WITNESS, monitor, NULL);
}

/* The key is written whole or not at all. */
static proofhouse_status call_setup(const proofhouse_monitor *monitor)
{
    const proofhouse_status status =
        proofhouse_setup(context, CIRCUIT, "other.zkey", true, monitor, NULL);
    CHECK((remove("other.zkey") == 0) == (status == PROOFHOUSE_OK));
    return status;
}

static void monitors_follow_and_cancel_each_call(void)
{
    monitored_call *const calls[] = {call_open, call_prove, call_verify, call_check, call_setup};
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
        const unsigned phases = observe(calls[i], 0);
        for (unsigned phase = 1; phase <= phases; phase++)
            observe(calls[i], phase);
    }
    const proofhouse_monitor without_callbacks = {NULL, NULL, NULL, {NULL}};
    SUCCEEDS(call_prove(&without_callbacks));
}

static void *prove_on_this_thread(void *unused)
{
    observe(call_prove, 0);
    return unused;
}

static void threads_share_a_key_and_each_hears_its_own_monitor(void)
{
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], NULL, prove_on_this_thread, NULL) == 0);
    for (size_t i = 0; i < THREADS; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
}

static struct {
    char proof[CAPACITY], signals[CAPACITY];
    unsigned long long proof_size, signals_size;
} reply;

#define MESSAGE error.message, sizeof error.message
#define REPLY reply.proof, &reply.proof_size, reply.signals, &reply.signals_size, MESSAGE

/* Empties the reply, and gives it the capacities that the library asks for. */
static void prepare_reply(void)
{
    unsigned long long from_file = 0;
    memset(&reply, 0, sizeof reply);
    groth16_proof_size(&reply.proof_size);
    CHECK(groth16_public_size_for_zkey_buf(zkey.bytes, zkey.size, &reply.signals_size, MESSAGE) ==
          PROVER_OK);
    CHECK(groth16_public_size_for_zkey_file("key.zkey", &from_file, MESSAGE) == PROVER_OK);
    CHECK(from_file == reply.signals_size && from_file % 82 == 4);
    CHECK(reply.proof_size <= CAPACITY && reply.signals_size <= CAPACITY);
}

static void check_reply(int code)
{
    CHECK(code == PROVER_OK);
    CHECK(reply.proof_size == strlen(reply.proof) && reply.signals_size == strlen(reply.signals));
    CHECK(groth16_verify(reply.proof, reply.signals, vk, MESSAGE) == VERIFIER_VALID_PROOF);
    SUCCEEDS(verify(signals, reply.proof, NULL, &error));
    prepare_reply();
}

static void rapidsnarks_interface_proves(void)
{
    void *provers[] = {NULL, NULL};
    prepare_reply();
    check_reply(groth16_prover(zkey.bytes, zkey.size, witness.bytes, witness.size, REPLY));
    check_reply(groth16_prover_zkey_file("key.zkey", witness.bytes, witness.size, REPLY));
    CHECK(groth16_prover_create(&provers[0], zkey.bytes, zkey.size, MESSAGE) == PROVER_OK);
    CHECK(groth16_prover_create_zkey_file(&provers[1], "key.zkey", MESSAGE) == PROVER_OK);
    for (size_t i = 0; i < 2; i++) {
        reply.proof_size = reply.signals_size = 1;
        CHECK(groth16_prover_prove(provers[i], witness.bytes, witness.size, REPLY) ==
              PROVER_ERROR_SHORT_BUFFER);
        CHECK(reply.proof_size <= CAPACITY && reply.signals_size <= CAPACITY);
        check_reply(groth16_prover_prove(provers[i], witness.bytes, witness.size, REPLY));
        groth16_prover_destroy(provers[i]);
    }
}

static void rapidsnarks_interface_refuses(void)
{
    void *prover = &reply;
    prepare_reply();
    FAILS(PROVER_ERROR, "", groth16_prover_create(&prover, zkey.bytes, zkey.size / 2, MESSAGE));
    CHECK(!prover);
    groth16_prover_destroy(NULL);
    FAILS(PROVER_ERROR, "absent.zkey",
          groth16_prover_create_zkey_file(&prover, "absent.zkey", MESSAGE));
    FAILS(PROVER_ERROR, "",
          groth16_prover_zkey_file("key.zkey", wrong_witness.bytes, wrong_witness.size, REPLY));

    /* The witness loses its last value. Its count ends section 1, and section 2's size precedes it.
     */
    const buffer shorter = read_file("witness.wtns");
    const buffer header = find_section(shorter, 1), values = find_section(shorter, 2);
    const uint64_t size = values.size - SCALAR_BYTES;
    const uint32_t count = (uint32_t)(size / SCALAR_BYTES);
    memcpy(header.bytes + header.size - sizeof count, &count, sizeof count);
    memcpy(values.bytes - sizeof size, &size, sizeof size);
    FAILS(PROVER_INVALID_WITNESS_LENGTH, "",
          groth16_prover_zkey_file("key.zkey", shorter.bytes, shorter.size - SCALAR_BYTES, REPLY));
    CHECK(!reply.proof[0] && !reply.signals[0]);
    free(shorter.bytes);

    char *changed = wrong_signals();
    FAILS(VERIFIER_INVALID_PROOF, "", groth16_verify(proof, changed, vk, MESSAGE));
    FAILS(VERIFIER_ERROR, "", groth16_verify("{", signals, vk, MESSAGE));
    free(changed);
}

int main(void)
{
    libraries_keep_their_names_and_symbol_versions();
    contexts_report_their_settings();
    set_up_prove_and_verify();
    borrowed_bytes_need_no_alignment();
    an_open_key_outlasts_its_file_name();
    wrong_witnesses_and_proofs_are_invalid();
    bad_files_are_refused();
    a_key_that_defeats_blinding_is_unsafe();
    null_pointers_are_bad_arguments();
    monitors_follow_and_cancel_each_call();
    threads_share_a_key_and_each_hears_its_own_monitor();
    rapidsnarks_interface_proves();
    rapidsnarks_interface_refuses();

    proofhouse_free(vk);
    proofhouse_free(proof);
    proofhouse_free(signals);
    proofhouse_key_close(key);
    proofhouse_context_destroy(context);
    free(zkey.bytes);
    free(witness.bytes);
    free(wrong_witness.bytes);
    return EXIT_SUCCESS;
}
