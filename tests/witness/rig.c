#include "rig.h"

#include "circom/witness/inputs.h"

#include <limits.h>

module_file *read_module(const char *name)
{
    static module_file file;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s.wasm", PH_CIRCUITS, name);
    ph_input input;
    ph_error error;
    assert_ok(ph_input_open(&input, path, &error));
    assert_in_range(input.size, 1, sizeof file.bytes - 16);
    file.size = input.size;
    assert_ok(ph_input_read(&input, file.bytes, 0, file.size, &error));
    ph_input_close(&input);
    return &file;
}

ph_status rig_open_bytes(rig *r, const module_file *file)
{
    *r = (rig){0};
    ph_backend_choice backends;
    ph_input input;
    assert_ok(ph_backend_select(&backends, "auto", &r->job.error));
    assert_ok(ph_input_borrow(&input, "test.wasm", file->bytes, file->size, &r->job.error));
    const ph_status status =
        ph_generator_open(&r->generator, &input, &backends, 1e6, &r->job.error);
    ph_input_close(&input);
    assert_in_range(r->generator.module.wire_count, 0, MOST_WIRES);
    return status;
}

void rig_open(rig *r, const char *name)
{
    assert_ok(rig_open_bytes(r, read_module(name)));
}

ph_status rig_record(rig *r, uint64_t most_bytes)
{
    ph_wasm_generator *g = &r->generator;
    ph_tape_free(&g->tape);
    return ph_tape_record(&g->tape, &g->module, g->settings, most_bytes, &r->job);
}

void rig_close(rig *r)
{
    ph_generator_close(&r->generator);
}

ph_status rig_run(rig *r, way how, const char *json)
{
    ph_wasm_generator g = r->generator;
    ph_input input;
    ph_buffer values = {0};
    ph_status status;
    memset(r->wires, 0, sizeof r->wires);
    assert_ok(ph_input_borrow(&input, "input.json", json, strlen(json), &r->job.error));
    if (how == TAPE) {
        assert_true(g.tape.steps.size > 0);
        assert_ok(
            ph_read_inputs(&values, &input, &g.module, NULL, g.settings.field, &r->job.error));
        status = ph_tape_run(r->wires, &g.tape, &g.module, values.data, g.settings, &r->job);
    } else {
        g.tape = (ph_witness_tape){0};
        status = ph_generate(r->wires, &g, &input, NULL, &r->job);
    }
    ph_buffer_free(&values);
    ph_input_close(&input);
    return status;
}

void rig_cancel_after(rig *r, unsigned *polls_left)
{
    r->job.watcher = cancelling_watcher(polls_left);
}
