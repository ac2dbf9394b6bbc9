/* Usage: each-way CIRCUIT.wasm INPUT...
 * Computes each witness with the interpreter alone and with the tape alone, which the commands
 * cannot do, since they fall back from one to the other. The wires go to INPUT.interpreter and
 * INPUT.tape. If the circuit refuses the input, that file holds "refused". If the circuit has no
 * tape, there is no INPUT.tape. The interpreter's log goes to INPUT.printed. */
#include "circom/witness/generator.h"
#include "circom/witness/inputs.h"

#include <limits.h>
#include <stdlib.h>

enum { TIMEOUT = 600 };

static ph_job job;

static void must(ph_status status)
{
    if (status != PH_OK) {
        fprintf(stderr, "each-way: status %d: %s\n", status, job.error.message);
        exit(EXIT_FAILURE);
    }
}

static FILE *create(const char *input, const char *extension)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s.%s", input, extension);
    FILE *file = fopen(path, "w");
    must(file ? PH_OK : PH_IO_ERROR);
    return file;
}

static void save(FILE *file, ph_status status, ph_buffer *wires)
{
    must(status == PH_INVALID ? PH_OK : status);
    if (status == PH_OK)
        fwrite(wires->data, 1, wires->size, file);
    else
        fputs("refused", file);
    must(fclose(file) == 0 ? PH_OK : PH_IO_ERROR);
    memset(wires->data, 0, wires->size);
}

static void compute(ph_wasm_generator *g, const ph_witness_tape *tape, const char *path)
{
    ph_input json;
    ph_buffer wires, inputs;
    must(ph_input_open(&json, path, &job.error));
    must(ph_buffer_create(&wires, g->module.wire_count, sizeof(ph_scalar), &job.error));
    g->settings.log = create(path, "printed");
    save(create(path, "interpreter"), ph_generate(wires.data, g, &json, NULL, &job), &wires);
    fclose(g->settings.log);
    g->settings.log = NULL;
    if (tape->steps.size > 0) {
        must(ph_read_inputs(&inputs, &json, &g->module, NULL, g->settings.field, &job.error));
        save(create(path, "tape"),
             ph_tape_run(wires.data, tape, &g->module, inputs.data, g->settings, &job), &wires);
        ph_buffer_free(&inputs);
    }
    ph_buffer_free(&wires);
    ph_input_close(&json);
}

int main(int argc, char **argv)
{
    ph_backend_choice backends;
    ph_input wasm;
    ph_wasm_generator generator;
    ph_witness_tape tape;
    must(argc > 2 ? ph_backend_select(&backends, "auto", &job.error) : PH_BAD_ARGUMENT);
    must(ph_input_open(&wasm, argv[1], &job.error));
    must(ph_generator_open(&generator, &wasm, &backends, TIMEOUT, &job.error));
    const ph_status status =
        ph_tape_record(&tape, &generator.module, generator.settings, UINT64_MAX, &job);
    must(status == PH_INVALID ? PH_OK : status);
    for (int i = 2; i < argc; i++)
        compute(&generator, &tape, argv[i]);
    ph_tape_free(&tape);
    ph_generator_close(&generator);
    ph_input_close(&wasm);
    return EXIT_SUCCESS;
}
