#include "circom/witness/generator.h"

#include "circom/witness/cache.h"
#include "circom/witness/failure.h"
#include "circom/witness/inputs.h"

ph_status ph_generator_open(ph_wasm_generator *generator, const ph_input *wasm,
                            const ph_backend_choice *backends, double timeout, ph_error *error)
{
    *generator = (ph_wasm_generator){.settings.timeout = timeout};
    PH_TRY(ph_module_open(&generator->module, wasm, error));
    generator->settings.field = backends->on_curve[generator->module.curve]->curve->fr;
    return PH_OK;
}

void ph_generator_close(ph_wasm_generator *generator)
{
    ph_tape_free(&generator->tape);
    ph_module_close(&generator->module);
}

ph_status ph_generator_add_tape(ph_wasm_generator *g, const char *cache_folder, uint64_t most_bytes,
                                ph_job *job)
{
    if (cache_folder)
        return ph_find_cached_tape(&g->tape, cache_folder, &g->module, g->settings, most_bytes,
                                   job);
    ph_job_phase(job, "record tape");
    const ph_status status = ph_tape_record(&g->tape, &g->module, g->settings, most_bytes, job);
    return status == PH_CANCELLED ? status : PH_OK;
}

uint64_t ph_generator_bytes(const ph_wasm_generator *generator)
{
    return ph_module_bytes(&generator->module) + ph_tape_bytes(&generator->tape);
}

uint64_t ph_generating_bytes(const ph_wasm_generator *generator, uint64_t json_bytes)
{
    const ph_module *module = &generator->module;
    return ph_inputs_bytes(module, json_bytes) +
           ph_max(ph_machine_bytes(module), ph_tape_running_bytes(&generator->tape, module));
}

/* An index that is out of range can leave any bytes in a signal. */
static ph_run_outcome read_wires(ph_scalar *wires, ph_machine *machine)
{
    const ph_scalar_field *field = machine->settings.field;
    for (size_t i = 0; i < machine->module->wire_count; i++) {
        wires[i] = ph_element_plain(field, ph_machine_wire(machine, i));
        if (!ph_scalar_is_reduced_var(field, &wires[i])) {
            machine->failure = (ph_failure){.cause = PH_OUT_OF_BOUNDS};
            return PH_FAILED;
        }
    }
    return PH_RETURNED;
}

static ph_status interpret(ph_scalar *wires, const ph_wasm_generator *g, const ph_element *inputs,
                           const char *input_name, const ph_input *symbols, ph_job *job)
{
    ph_machine machine;
    PH_TRY(ph_machine_create(&machine, &g->module, g->settings,
                             ph_watchdog_start(g->module.name, g->settings.timeout, job)));
    ph_run_outcome outcome = ph_machine_run(&machine, inputs);
    if (outcome == PH_RETURNED)
        outcome = read_wires(wires, &machine);
    ph_machine_destroy(&machine);
    if (outcome == PH_FAILED)
        return ph_describe_failure(&machine.failure, &g->module, input_name, symbols, &job->error);
    return outcome == PH_RETURNED ? PH_OK : machine.status;
}

ph_status ph_generate(ph_scalar *wires, const ph_wasm_generator *g, const ph_input *json,
                      const ph_input *symbols, ph_job *job)
{
    ph_buffer inputs;
    PH_TRY(ph_read_inputs(&inputs, json, &g->module, symbols, g->settings.field, &job->error));
    ph_status status = PH_INVALID;
    if (g->tape.steps.size > 0 && !g->settings.log)
        status = ph_tape_run(wires, &g->tape, &g->module, inputs.data, g->settings, job);
    if (status == PH_INVALID)
        status = interpret(wires, g, inputs.data, json->name, symbols, job);
    ph_buffer_free(&inputs);
    return status;
}
