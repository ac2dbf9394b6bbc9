/* Finds a command that fails inside a pipeline or a list, whose status the shell discards.
 *
 * Only bash can report the status of every stage of a pipeline. It is slower than /bin/sh, so it
 * takes that shell's place in an arm's first run alone, which is usually a warm-up. A suite's
 * figures do not include the shell, so all its runs are audited. */
#ifndef AS_MEASURE_AUDIT_H
#define AS_MEASURE_AUDIT_H

#include "assay/measure/sampler.h"

/* Whether the case's first runs are to be audited. A list of commands is audited only in a warm-up,
 * and a pipeline also in a measured run. */
bool as_needs_audit(const as_sampler *sampler, bool is_warmup);

/* Takes a sample as as_take_sample does. `failure` is the status that the shell hid, or zero. */
ph_status as_take_audited_sample(const as_sampler *sampler, as_sample *sample, int *failure,
                                 as_arm_id arm, const char *variable, ph_error *error);

#endif
