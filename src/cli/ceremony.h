/* What the commands for ceremonies and contracts share. */
#ifndef PH_CLI_CEREMONY_H
#define PH_CLI_CEREMONY_H

#include "api/call.h"
#include "circom/ceremony/verify_key.h"
#include "cli/command.h"

/* The command's inputs are open in `call`, in order. */
struct cli_ceremony {
    cli_run *run;
    ph_call call;
    ph_output output;
    ph_ptau ptau;
    ph_ceremony_key keys[2];
    ph_buffer entropy;
};

/* Calls the command's `run_ceremony`, and closes whatever that leaves open. */
proofhouse_status cli_run_ceremony(cli_run *run);

const ph_cpu *cli_ceremony_cpu(const cli_ceremony *ceremony, ph_curve_id curve);

/* These read input number `input`. */
ph_status cli_ceremony_read_ptau(cli_ceremony *ceremony, size_t input);
ph_status cli_ceremony_read_key(cli_ceremony *ceremony, ph_ceremony_key *key, size_t input);

/* The new key is the file after the inputs. */
ph_status cli_ceremony_open_output(cli_ceremony *ceremony);
ph_status cli_ceremony_commit_output(cli_ceremony *ceremony);

/* Prints a hash as snarkjs lays it out, on standard error if the key went to standard output. */
void cli_ceremony_print_hash(cli_ceremony *ceremony, const char *title,
                             const ph_ceremony_hash *hash);

#endif
