#include "cli/ceremony.h"

#include "base/descriptor.h"

#include <unistd.h>

proofhouse_status cli_run_ceremony(cli_run *run)
{
    proofhouse_input inputs[PH_MOST_CALL_INPUTS];
    for (size_t i = 0; i < run->command->input_count; i++)
        inputs[i] = proofhouse_file(run->files[i]);
    cli_ceremony ceremony = {.run = run};
    ph_status status = ph_call_begin(&ceremony.call, run->context, run->monitor, inputs,
                                     run->command->input_count);
    if (status == PH_OK)
        status = run->command->run_ceremony(&ceremony);
    ph_output_close(&ceremony.output);
    ph_buffer_free(&ceremony.entropy);
    ph_ptau_close(&ceremony.ptau);
    for (size_t i = 0; i < PH_LENGTH(ceremony.keys); i++)
        ph_key_history_free(&ceremony.keys[i].history);
    return ph_call_end(&ceremony.call, status, &run->error);
}

const ph_cpu *cli_ceremony_cpu(const cli_ceremony *ceremony, ph_curve_id curve)
{
    return ph_cpu_beside(ceremony->call.backends->on_curve[curve]);
}

ph_status cli_ceremony_read_ptau(cli_ceremony *ceremony, size_t input)
{
    ph_call *call = &ceremony->call;
    return ph_ptau_open(&ceremony->ptau, &call->inputs[input], &call->job.error);
}

ph_status cli_ceremony_read_key(cli_ceremony *ceremony, ph_ceremony_key *key, size_t input)
{
    ph_call *call = &ceremony->call;
    PH_TRY(ph_zkey_file_open(&key->file, &call->inputs[input], &call->job.error));
    return ph_key_history_read(&key->history, &key->file, &call->job.error);
}

ph_status cli_ceremony_open_output(cli_ceremony *ceremony)
{
    const cli_run *run = ceremony->run;
    return cli_open_result(&ceremony->output, run->files[run->command->input_count], PH_FILE_ZKEY,
                           &ceremony->call.job.error);
}

ph_status cli_ceremony_commit_output(cli_ceremony *ceremony)
{
    ph_job *job = &ceremony->call.job;
    ph_job_phase(job, "sync");
    PH_TRY(ph_output_sync(&ceremony->output, &job->error));
    return ph_output_commit(&ceremony->output, 1, &job->error);
}

void cli_ceremony_print_hash(cli_ceremony *ceremony, const char *title,
                             const ph_ceremony_hash *hash)
{
    const cli_run *run = ceremony->run;
    const bool is_taken =
        run->command->output_count > 0 &&
        ph_named_descriptor(run->files[run->command->input_count]) == STDOUT_FILENO;
    FILE *out = is_taken ? stderr : stdout;
    cli_observer_erase(run->observer);
    fputs(title, out);
    for (size_t i = 0; i < sizeof hash->bytes; i += 4)
        fprintf(out, "%s%s", i % 16 == 0 ? "\n\t\t" : " ", ph_to_hex(hash->bytes + i, 4).text);
    fputc('\n', out);
}
