/* The interpreter: a module's memory, and the code that has been translated so far.
 *
 * Every access to memory is checked, so a damaged module can only fail or give a wrong witness. */
#ifndef PH_CIRCOM_WITNESS_MACHINE_H
#define PH_CIRCOM_WITNESS_MACHINE_H

#include "base/job.h"
#include "circom/witness/code.h"

#include <stdio.h>

enum { PH_DEEPEST_CALLS = 8192, PH_MOST_PLACES = 32 };
/* Calls also stop once they take this much of the thread's stack, so that 2 MiB is always enough.
 */
enum { PH_MOST_STACK_BYTES = 3 << 19 };

typedef enum {
    PH_RETURNED,
    PH_FAILED,  /* The circuit refuses the input. See `failure`. */
    PH_STOPPED, /* See `status`, and the job's error. */
    /* These two happen only while recording. */
    PH_JOINED,       /* One way of a branch has reached the place where both join. */
    PH_UNRECORDABLE, /* What happens next depends on the input in a way that a tape cannot hold. */
} ph_run_outcome;

typedef enum {
    PH_ASSERTION_FAILED,
    PH_DIVIDED_BY_ZERO,
    PH_OUT_OF_BOUNDS,
    PH_STACK_OVERFLOW,
} ph_failure_cause;

typedef struct {
    uint32_t number; /* For ph_module_name_template. */
    uint32_t line;   /* Zero if it is unknown. */
} ph_place;

typedef struct {
    ph_failure_cause cause;
    ph_place places[PH_MOST_PLACES]; /* From the innermost call outwards. */
    unsigned place_count;
    unsigned components;   /* How many were running. */
    uint32_t first_signal; /* Of the innermost one. */
} ph_failure;

typedef struct ph_recorder ph_recorder;

typedef struct {
    const ph_scalar_field *field;
    double timeout; /* In seconds of this thread's processor time. */
    FILE *log;      /* Where circom's `log` prints, or null. */
} ph_run_settings;

/* Checks for cancellation, and gives PH_GENERATOR_ERROR once the time is up. */
typedef struct {
    const char *name;
    ph_job *job;
    double timeout;
    double started_at;
} ph_watchdog;

ph_watchdog ph_watchdog_start(const char *name, double timeout, ph_job *job);
ph_status ph_watchdog_poll(const ph_watchdog *watchdog);

typedef struct {
    const ph_module *module;
    ph_run_settings settings;
    ph_watchdog watchdog;
    ph_recorder *recorder; /* Null unless it is recording. */

    ph_buffer memory;
    ph_buffer functions; /* Each one's ph_code. */
    ph_buffer instructions;
    size_t instruction_count;
    ph_buffer registers;
    size_t register_count;
    unsigned depth;
    uintptr_t stack_start; /* The thread's stack at the outermost call. It grows downwards. */

    int64_t fuel; /* About how many more instructions may run before the next poll. */
    bool has_logged_item;
    uint32_t returned;
    ph_failure failure;
    ph_status status;
} ph_machine;

/* A function that is running. */
typedef struct {
    const ph_code *code;
    uint32_t *registers;
} ph_frame;

/* The most that a machine allocates. */
uint64_t ph_machine_bytes(const ph_module *module);

ph_status ph_machine_create(ph_machine *machine, const ph_module *module, ph_run_settings settings,
                            ph_watchdog watchdog);
void ph_machine_destroy(ph_machine *machine);

/* Runs the whole circuit, on the module's `input_count` values. */
ph_run_outcome ph_machine_run(ph_machine *machine, const ph_element *inputs);

/* Calls one of the circuit's own functions, whose index is in range. */
ph_run_outcome ph_machine_call(ph_machine *machine, uint32_t function, uint32_t first,
                               uint32_t second);

/* Counts work that is about as slow as `cost` instructions, and polls if that is due. Returns false
 * if the machine must stop. */
bool ph_machine_spend(ph_machine *machine, uint64_t cost);

/* For the recorder. Runs part of a function, until it reaches `join`. */
ph_run_outcome ph_machine_resume(ph_machine *machine, ph_frame frame, const ph_instruction *start,
                                 const ph_instruction *join);

/* The first of `count` elements, or null if they are not all in memory. */
static inline ph_element *ph_machine_elements(const ph_machine *machine, uint64_t address,
                                              uint64_t count)
{
    return address + count * sizeof(ph_element) <= machine->memory.size
               ? (ph_element *)((uint8_t *)machine->memory.data + address)
               : NULL;
}

/* The module has checked that each wire's signal is in memory. */
static inline ph_element *ph_machine_wire(const ph_machine *machine, size_t wire)
{
    const ph_module *module = machine->module;
    return ph_machine_elements(machine, module->signals, 0) +
           ph_load_u32(module->wire_signals + 4 * wire);
}

/* A function finds its arguments here, and its variables after them. */
static inline uint32_t ph_stack_pointer(const ph_machine *machine)
{
    return ph_load_u32(machine->memory.data);
}

static inline void ph_set_stack_pointer(ph_machine *machine, uint32_t address)
{
    memcpy(machine->memory.data, &address, sizeof address);
}

#endif
