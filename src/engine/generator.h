/* circom's native witness generator, run as `GENERATOR INPUT.json WITNESS.wtns`. */
#ifndef PH_ENGINE_GENERATOR_H
#define PH_ENGINE_GENERATOR_H

#include "engine/scheme.h"

/* Runs the statement's generator with no shell, and kills its process group at the timeout or when
 * the job is cancelled. What it prints is dropped, since it may be secret. Close `witness` even if
 * this fails. */
ph_status ph_run_generator(ph_input *witness, const ph_statement *statement, ph_job *job);

/* An allowance for its memory, which nothing states: it grows with the circuit's signals, and only
 * the wires among them are known. */
uint64_t ph_generator_bytes(const ph_statement *statement, uint64_t wires);

#endif
