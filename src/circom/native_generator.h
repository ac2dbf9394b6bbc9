/* circom's native witness generator, a program that is run as `GENERATOR INPUT.json WITNESS.wtns`.
 */
#ifndef PH_CIRCOM_NATIVE_GENERATOR_H
#define PH_CIRCOM_NATIVE_GENERATOR_H

#include "base/input.h"
#include "base/job.h"

/* Whether `path`, which may be null, is an executable file. */
bool ph_has_native_generator(const char *path);

/* Runs the generator with no shell, and kills its process group after `timeout` seconds or when the
 * job is cancelled. What it prints is dropped, because that may be secret. `signals` must be a
 * file. PH_INVALID means that the generator refused the input, and PH_GENERATOR_ERROR that it
 * failed for another reason. */
ph_status ph_run_native_generator(ph_input *witness, const char *path, const ph_input *signals,
                                  double timeout, ph_job *job);

/* An estimate of its memory, which grows with the circuit's signals. The key tells only how many of
 * those are wires. */
uint64_t ph_native_generator_bytes(const char *path, uint64_t wires);

#endif
