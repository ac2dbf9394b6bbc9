/* Checks a CPU back end's vector arithmetic against its scalar arithmetic. It is quick enough to
 * run at every start. */
#ifndef PH_BACKEND_CPU_SELF_TEST_H
#define PH_BACKEND_CPU_SELF_TEST_H

#include "kernel/cpu.h"

/* Returns whether they agree. */
bool ph_cpu_self_test(const ph_cpu *cpu);

#endif
