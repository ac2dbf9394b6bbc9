#include "circom/generation.h"

#include "base/temporary.h"
#include "base/text.h"
#include "circom/native_generator.h"
#include "circom/signals.h"
#include "circom/witness/inputs.h"

#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

/* Reducing turns the 3 bytes of `-1,` into 80. */
enum { MOST_GROWTH_BY_REDUCING = 27 };

static bool name_beside(char path[PATH_MAX], const char *key_stem, const char *extension)
{
    return key_stem && snprintf(path, PATH_MAX, "%s%s", key_stem, extension) < PATH_MAX;
}

bool ph_has_generator(const char *key_stem)
{
    char path[PATH_MAX];
    return ph_has_native_generator(key_stem) ||
           (name_beside(path, key_stem, PH_MODULE_EXTENSION) && access(path, R_OK) == 0);
}

static ph_status check_shape(const ph_module *module, ph_wtns_shape shape, ph_error *error)
{
    if (module->curve != shape.curve)
        return ph_fail(error, PH_BAD_KEY,
                       "%s and %s do not belong together: the module is for the curve %s, and the "
                       "key for %s. Were both built with the same --prime?",
                       module->name, shape.name, ph_curves_portable[module->curve].name,
                       ph_curves_portable[shape.curve].name);
    if (module->wire_count != shape.wire_count)
        return ph_fail(error, PH_BAD_KEY,
                       "%s and %s do not belong together: the module computes %s wires, and the "
                       "key expects %s. Were both built from the same circuit, with the same "
                       "options?",
                       module->name, shape.name, PH_COUNT(module->wire_count),
                       PH_COUNT(shape.wire_count));
    return PH_OK;
}

/* A tape only saves time, so it is dropped if it would leave no room for a job. */
static void record_tape(ph_wasm_generator *generator, ph_companion_limits limits, ph_job *job)
{
    const uint64_t module_bytes = ph_generator_bytes(generator);
    if (limits.spare_bytes <= module_bytes)
        return;
    ph_generator_add_tape(generator, NULL, limits.spare_bytes - module_bytes, job);
    const uint64_t job_bytes = ph_generating_bytes(generator, ph_likely_json_bytes(generator));
    if (ph_generator_bytes(generator) + job_bytes > limits.lasting_bytes)
        ph_tape_free(&generator->tape);
}

static ph_status open_module(ph_wasm_generator *generator, const ph_input *file,
                             ph_wtns_shape shape, ph_companion_limits limits,
                             const ph_backend_choice *backends, ph_error *error)
{
    if (ph_buffer_footprint(file->size) > limits.lasting_bytes)
        return ph_fail(error, PH_OVER_BUDGET,
                       "%s has %s, and the memory limit has no room for it beside a proof under "
                       "%s. Raise --memory-limit, or send a .wtns.",
                       file->name, ph_format_bytes(file->size).text, shape.name);
    PH_TRY(ph_generator_open(generator, file, backends, limits.timeout, error));
    return check_shape(&generator->module, shape, error);
}

uint64_t ph_companion_open(ph_companion *companion, const ph_input *file, ph_wtns_shape shape,
                           ph_companion_limits limits, const ph_backend_choice *backends,
                           ph_job *job)
{
    ph_wasm_generator *generator = &companion->generator;
    const ph_status status =
        open_module(generator, file, shape, limits, backends, &companion->error);
    /* Whatever is wrong with the file, it is not the fault of the input that will need it. */
    companion->status = ph_fault_of(status) == PH_INPUT_FAULT ? PH_BAD_KEY : status;
    if (status != PH_OK) {
        ph_generator_close(generator);
        return 0;
    }
    if (limits.timeout > 0)
        record_tape(generator, limits, job);
    return ph_generator_bytes(generator);
}

/* Sets `generator` to null for a native one. */
static ph_status choose(const ph_wasm_generator **generator, const ph_companion *companion,
                        ph_wtns_shape shape, const ph_statement_summary *summary, ph_error *error)
{
    *generator = summary->generator;
    if (!*generator && ph_has_native_generator(summary->key_stem))
        return PH_OK;
    if (!*generator && companion->status != PH_OK) {
        *error = companion->error;
        return companion->status;
    }
    *generator = *generator ? *generator : &companion->generator;
    if (!(*generator)->module.name)
        return ph_fail(error, PH_GENERATOR_ERROR,
                       "the input is JSON, but there is no witness generator beside %s",
                       shape.name);
    return check_shape(&(*generator)->module, shape, error);
}

ph_status ph_estimate_generation(ph_task_memory *memory, const ph_companion *companion,
                                 ph_wtns_shape shape, const ph_statement_summary *summary,
                                 ph_error *error)
{
    const ph_wasm_generator *generator;
    PH_TRY(choose(&generator, companion, shape, summary, error));
    if (!generator) {
        memory->witness += ph_native_generator_bytes(summary->key_stem, shape.wire_count) +
                           MOST_GROWTH_BY_REDUCING * summary->input_bytes;
        return PH_OK;
    }
    memory->checking = ph_inputs_bytes(&generator->module, summary->input_bytes);
    memory->witness += ph_generating_bytes(generator, summary->input_bytes);
    if (summary->generator) /* A key's own generator is counted with the key. */
        memory->witness += ph_generator_bytes(generator);
    return PH_OK;
}

/* Gives the statement's .sym, or else opens the one beside the key into `own`, or else gives null.
 * Messages call that one by its name, without the folder. */
static const ph_input *find_symbols(ph_input *own, const ph_statement *statement)
{
    *own = (ph_input){0};
    char path[PATH_MAX];
    if (statement->symbols || !name_beside(path, statement->key_stem, ".sym"))
        return statement->symbols;
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return NULL;
    const char *slash = strrchr(path, '/');
    ph_error ignored;
    const ph_status status = ph_input_share(own, slash ? slash + 1 : path, descriptor, &ignored);
    close(descriptor);
    return status == PH_OK ? own : NULL;
}

/* Leaves `inputs` empty, and sets `generator` to null, if the generator is a native one. */
static ph_status read_inputs(ph_buffer *inputs, const ph_wasm_generator **generator,
                             const ph_companion *companion, ph_wtns_shape shape,
                             const ph_statement *statement, ph_error *error)
{
    const ph_statement_summary summary = ph_statement_summarize(statement);
    *inputs = (ph_buffer){0};
    PH_TRY(choose(generator, companion, shape, &summary, error));
    if (!*generator)
        return PH_OK;
    ph_input symbols;
    const ph_status status =
        ph_read_inputs(inputs, &statement->input, &(*generator)->module,
                       find_symbols(&symbols, statement), (*generator)->settings.field, error);
    ph_input_close(&symbols);
    return status;
}

ph_status ph_check_signals(const ph_companion *companion, ph_wtns_shape shape,
                           const ph_statement *statement, ph_error *error)
{
    const ph_wasm_generator *generator;
    ph_buffer inputs;
    const ph_status status = read_inputs(&inputs, &generator, companion, shape, statement, error);
    ph_buffer_free(&inputs);
    return status;
}

ph_status ph_read_public_signals(ph_scalar *values, size_t count, const ph_companion *companion,
                                 ph_wtns_shape shape, const ph_statement *statement,
                                 ph_error *error)
{
    const ph_wasm_generator *generator;
    ph_buffer inputs;
    PH_TRY(read_inputs(&inputs, &generator, companion, shape, statement, error));
    for (size_t i = 0; generator && i < count; i++) {
        const ph_module *module = &generator->module;
        uint32_t signal;
        memcpy(&signal, module->wire_signals + (1 + i) * sizeof signal, sizeof signal);
        if (signal >= module->first_input && signal - module->first_input < module->input_count)
            values[i] = ph_element_plain(generator->settings.field,
                                         (ph_element *)inputs.data + signal - module->first_input);
    }
    ph_buffer_free(&inputs);
    return PH_OK;
}

static ph_status reduce_signals(ph_input *reduced, const ph_input *signals, ph_curve_id curve,
                                ph_error *error)
{
    int descriptor;
    PH_TRY(ph_open_memory_file(&descriptor, error));
    ph_status status = ph_quote_signals(descriptor, signals, ph_curves_portable[curve].fr, error);
    if (status == PH_OK)
        status = ph_input_share(reduced, signals->name, descriptor, error);
    close(descriptor);
    return status;
}

/* A working generator never writes a malformed witness or one for another circuit, whatever its
 * input, so that is the generator's fault. */
static ph_status generate_natively(ph_buffer *values, ph_wtns_shape shape,
                                   const ph_statement *statement, ph_job *job)
{
    ph_input signals, generated;
    PH_TRY(reduce_signals(&signals, &statement->input, shape.curve, &job->error));
    ph_status status = ph_run_native_generator(&generated, statement->key_stem, &signals,
                                               statement->generator_timeout, job);
    ph_input_close(&signals);
    PH_TRY(status);
    status = ph_wtns_read(values, &generated, shape, job);
    ph_input_close(&generated);
    return status == PH_BAD_INPUT ? PH_GENERATOR_ERROR : status;
}

ph_status ph_generate_witness(ph_buffer *values, const char **module_name,
                              const ph_companion *companion, ph_wtns_shape shape,
                              const ph_statement *statement, ph_job *job)
{
    const ph_statement_summary summary = ph_statement_summarize(statement);
    const ph_wasm_generator *generator;
    PH_TRY(choose(&generator, companion, shape, &summary, &job->error));
    *module_name = generator ? generator->module.name : NULL;
    if (!generator)
        return generate_natively(values, shape, statement, job);
    PH_TRY(ph_buffer_create(values, shape.wire_count, sizeof(ph_scalar), &job->error));
    ph_input symbols;
    const ph_status status = ph_generate(values->data, generator, &statement->input,
                                         find_symbols(&symbols, statement), job);
    ph_input_close(&symbols);
    if (status != PH_OK)
        ph_buffer_free(values);
    return status;
}
