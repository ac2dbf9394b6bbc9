/* A check of a CPU back end's lanes against plain arithmetic, brief enough for every start. */
#ifndef PH_BACKEND_LANES_TEST_H
#define PH_BACKEND_LANES_TEST_H

#include "kernel/cpu.h"

bool ph_lanes_agree(const ph_cpu *cpu);

#endif
