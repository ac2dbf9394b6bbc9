/* snarkjs's commands that make a .wtns or read one out. */
#include "api/call.h"
#include "base/writer.h"
#include "circom/wtns.h"
#include "cli/generator.h"
#include "field/numeral.h"

static ph_status write_whole(ph_output *output, const void *bytes, size_t size, ph_error *error)
{
    PH_TRY(ph_output_write(output, bytes, size, error));
    return ph_output_commit(output, 1, error);
}

static proofhouse_status calculate(cli_run *run)
{
    enum { MODULE, INPUT, WITNESS };
    ph_error cause;
    ph_output output = {0};
    proofhouse_generator *generator = NULL;
    void *wtns = NULL;
    size_t size = 0;
    proofhouse_status status = cli_result(
        run, cli_open_result(&output, run->files[WITNESS], PH_FILE_WTNS, &cause), &cause);
    if (status == PROOFHOUSE_OK)
        status = cli_open_generator(run, &generator, run->files[MODULE]);
    if (status == PROOFHOUSE_OK)
        status = proofhouse_calculate_witness(
            &wtns, &size, generator, proofhouse_file(run->files[INPUT]), run->monitor, &run->error);
    proofhouse_generator_close(generator);
    if (status == PROOFHOUSE_OK) {
        cli_observer_erase(run->observer);
        cli_observer_phase(run->observer, "write");
        status = cli_result(run, write_whole(&output, wtns, size, &cause), &cause);
    }
    ph_output_close(&output);
    proofhouse_free(wtns);
    return status;
}

const cli_command cli_wtns_calculate = {
    .name = "wtns calculate",
    .aliases = {"wc", "calculatewitness"},
    .files = "CIRCUIT.wasm INPUT.json WITNESS.wtns",
    .default_files = {"circuit.wasm", "input.json", "witness.wtns"},
    .summary = "Compute a witness.",
    .details = "It has the same bytes as snarkjs's. The first run for a module records a tape in\n"
               "$XDG_CACHE_HOME/proofhouse/tapes, which makes later runs quicker.",
    .example = "circuit_js/circuit.wasm input.json witness.wtns",
    .input_count = 2,
    .output_count = 1,
    .takes = {CLI_GENERATOR_OPTIONS},
    .run = calculate,
};

static ph_status write_values(ph_writer *out, const ph_buffer *values, ph_error *error)
{
    const ph_scalar *first = values->data, *end = first + values->size / sizeof *first;
    for (const ph_scalar *value = first; value < end; value++) {
        const ph_numeral numeral = ph_numeral_print(value->word, PH_SCALAR_WORDS);
        PH_TRY(ph_write(out, value == first ? "[\n \"" : ",\n \"", 4, error));
        PH_TRY(ph_write(out, numeral.text, strlen(numeral.text), error));
        PH_TRY(ph_write(out, "\"", 1, error));
    }
    return ph_write(out, "\n]", 2, error);
}

static ph_status export_values(ph_output *output, const ph_input *input, const char *path,
                               ph_job *job)
{
    ph_wtns wtns;
    ph_buffer values;
    PH_TRY(ph_wtns_open(&wtns, input, &job->error));
    PH_TRY(cli_open_json_output(output, path, &job->error));
    PH_TRY(ph_wtns_read(&values, input, (ph_wtns_shape){input->name, wtns.curve, wtns.count}, job));
    ph_writer out = {.output = output};
    const ph_status status =
        ph_writer_end(&out, write_values(&out, &values, &job->error), &job->error);
    ph_buffer_free(&values);
    return status == PH_OK ? ph_output_commit(output, 1, &job->error) : status;
}

static proofhouse_status export_json(cli_run *run)
{
    const proofhouse_input file = proofhouse_file(run->files[0]);
    ph_output output = {0};
    ph_call call;
    ph_status status = ph_call_begin(&call, run->context, run->monitor, &file, 1);
    if (status == PH_OK)
        status = export_values(&output, call.inputs, run->files[1], &call.job);
    ph_output_close(&output);
    return ph_call_end(&call, status, &run->error);
}

const cli_command cli_wtns_export_json = {
    .name = "wtns export json",
    .aliases = {"wej"},
    .files = "WITNESS.wtns WITNESS.json",
    .default_files = {"witness.wtns", "witness.json"},
    .summary = "Write a witness's values as JSON.",
    .details = "That file is as secret as the witness.",
    .example = "witness.wtns witness.json",
    .input_count = 1,
    .output_count = 1,
    .run = export_json,
};
