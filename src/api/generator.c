/* The public functions that compute a circom witness. */
#include "api/generator.h"

#include "base/cores.h"
#include "base/limit.h"
#include "circom/generation.h"

#include <stddef.h>
#include <stdlib.h>

#define FIRST_OPTIONS_SIZE (offsetof(proofhouse_generator_options, timeout) + sizeof(double))

static const double DEFAULT_TIMEOUT = 600;

/* A tape only saves time, so it leaves half of the free memory to the witness and the proof. */
static uint64_t room_for_tape(const ph_job *job)
{
    const uint64_t limit = job->memory_limit ? job->memory_limit : ph_usable_memory();
    return (limit - ph_min(limit, ph_own_bytes(ph_job_threads(job)))) / 2;
}

static uint64_t given_bytes(const void *bytes, const ph_job *job)
{
    (void)job;
    return *(const uint64_t *)bytes;
}

static uint64_t calculating_bytes(const ph_wasm_generator *generator, uint64_t json_bytes)
{
    return generator->module.wire_count * sizeof(ph_scalar) +
           ph_generating_bytes(generator, json_bytes);
}

static ph_status open_generator(proofhouse_generator *made,
                                const proofhouse_generator_options *given, ph_call *call)
{
    ph_job *job = &call->job;
    proofhouse_generator_options options;
    PH_TRY(ph_read_options(&options, sizeof options, given, FIRST_OPTIONS_SIZE, &job->error));
    if (!(options.timeout >= 0) || (options.cache_folder && !*options.cache_folder))
        return ph_fail(&job->error, PH_BAD_ARGUMENT,
                       "the timeout must not be negative, nor the cache folder's name empty");
    if (options.symbols.name || options.symbols.bytes)
        PH_TRY(ph_open_public_input(&made->symbols, options.symbols, &job->error));
    ph_job_phase(job, "open module");
    /* Only the module can tell how much a witness needs. So unless reading it would exhaust the
     * machine, a low limit is refused later, when the message can name one that is enough. */
    const uint64_t module_bytes = ph_min(call->inputs->size, PH_LARGEST_MODULE);
    if (ph_resident_bytes() + module_bytes > ph_usable_memory())
        PH_TRY(ph_fit_memory(job, given_bytes, &module_bytes));
    PH_TRY(ph_generator_open(&made->generator, call->inputs, call->backends,
                             options.timeout > 0 ? options.timeout : DEFAULT_TIMEOUT, &job->error));
    if (!options.cache_folder && !options.records_tape)
        return PH_OK;
    PH_TRY(ph_generator_add_tape(&made->generator, options.cache_folder, room_for_tape(job), job));
    const uint64_t needed =
        ph_own_bytes(ph_job_threads(job)) +
        calculating_bytes(&made->generator, ph_likely_json_bytes(&made->generator));
    if (job->memory_limit > 0 && needed > job->memory_limit)
        ph_tape_free(&made->generator.tape);
    return PH_OK;
}

proofhouse_status proofhouse_generator_open(proofhouse_generator **generator,
                                            proofhouse_context *context, proofhouse_input wasm,
                                            const proofhouse_generator_options *options,
                                            const proofhouse_monitor *monitor,
                                            proofhouse_error *error)
{
    if (!generator)
        return ph_refuse_null("the place for the generator", error);
    ph_call call;
    ph_status status = ph_call_begin(&call, context, monitor, &wasm, 1);
    *generator = status == PH_OK ? calloc(1, sizeof **generator) : NULL;
    if (*generator) {
        (*generator)->context = context;
        status = open_generator(*generator, options, &call);
    } else if (status == PH_OK) {
        status = ph_fail_memory(&call.job.error);
    }
    if (status != PH_OK) {
        proofhouse_generator_close(*generator);
        *generator = NULL;
    }
    return ph_call_end(&call, status, error);
}

void proofhouse_generator_close(proofhouse_generator *generator)
{
    if (!generator)
        return;
    ph_generator_close(&generator->generator);
    ph_input_close(&generator->symbols);
    free(generator);
}

void ph_generator_make_room(proofhouse_generator *generator, const proofhouse_key *key)
{
    ph_wasm_generator *own = &generator->generator;
    const ph_statement_summary summary = {
        .kind = PH_SIGNALS_KIND, .input_bytes = ph_likely_json_bytes(own), .generator = own};
    ph_error ignored;
    if (ph_engine_check_fit(key->key, &summary, 1, &ignored) == PH_OVER_BUDGET)
        ph_tape_free(&own->tape);
}

void ph_generator_log_to(proofhouse_generator *generator, FILE *stream)
{
    generator->generator.settings.log = stream;
}

/* The wires are computed where they are aligned, and then moved back to follow the header. */
static ph_status calculate(void **wtns, size_t *size, const proofhouse_generator *given,
                           ph_call *call)
{
    const ph_wasm_generator *generator = &given->generator;
    ph_job *job = &call->job;
    const size_t start = ph_round_up(PH_WTNS_HEADER_BYTES, sizeof(ph_scalar));
    const size_t wire_bytes = generator->module.wire_count * sizeof(ph_scalar);
    const uint64_t needed = calculating_bytes(generator, call->inputs->size);
    PH_TRY(ph_fit_memory(job, given_bytes, &needed));
    uint8_t *bytes = calloc(start + wire_bytes, 1);
    if (!bytes)
        return ph_fail_memory(&job->error);
    ph_job_phase(job, "synthesis");
    const ph_status status = ph_generate((ph_scalar *)(bytes + start), generator, call->inputs,
                                         ph_symbols_of(given), job);
    if (status != PH_OK) {
        explicit_bzero(bytes, start + wire_bytes);
        free(bytes);
        return status;
    }
    ph_wtns_make_header(bytes, generator->settings.field, generator->module.wire_count);
    memmove(bytes + PH_WTNS_HEADER_BYTES, bytes + start, wire_bytes);
    *wtns = bytes;
    *size = PH_WTNS_HEADER_BYTES + wire_bytes;
    return PH_OK;
}

proofhouse_status proofhouse_calculate_witness(void **wtns, size_t *size,
                                               const proofhouse_generator *generator,
                                               proofhouse_input input_json,
                                               const proofhouse_monitor *monitor,
                                               proofhouse_error *error)
{
    if (wtns)
        *wtns = NULL;
    if (size)
        *size = 0;
    if (!generator || !wtns || !size)
        return ph_refuse_null(generator ? "the places for the results" : "the generator", error);
    ph_call call;
    ph_status status = ph_call_begin(&call, generator->context, monitor, &input_json, 1);
    if (status == PH_OK)
        status = calculate(wtns, size, generator, &call);
    return ph_call_end(&call, status, error);
}
