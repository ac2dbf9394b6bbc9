/* One status type and one message, for every fallible function. */
#ifndef PH_BASE_STATUS_H
#define PH_BASE_STATUS_H

#include <errno.h>

typedef enum {
    PH_OK = 0,
    PH_INVALID,      /* A verdict: the proof is invalid or the witness unsatisfied. */
    PH_BAD_INPUT,    /* Malformed, mismatched or beyond a limit. */
    PH_BAD_ARGUMENT, /* The caller's mistake. */
    PH_IO_ERROR,
    PH_NO_MEMORY,
    PH_CANCELLED,
    PH_UNSAFE_KEY, /* Proving with this key could reveal the witness. */
    PH_FILE_EXISTS,
    PH_DEVICE_ERROR,    /* A GPU is missing, out of memory or faulty. */
    PH_BAD_KEY,         /* A proving key is malformed or damaged, or is not the one expected. */
    PH_GENERATOR_ERROR, /* A witness generator cannot run, timed out or was killed. */
    PH_NO_SPACE,        /* A queue or a broker is full. It may have room later. */
    PH_UNREACHABLE,     /* A broker cannot be reached, or refuses us. */
    PH_OVER_BUDGET,     /* The work could never fit the memory limit. */
    PH_STOPPING,        /* The service is shutting down. */
    PH_NOT_FOUND,       /* There is no circuit or job of that name. */
    PH_CONFLICT,        /* An idempotency key was used before, for another job. */
    PH_TOO_LARGE,       /* An input is over the service's limit. */
} ph_status;

/* Whose fault a failure is. Only the input's fault is final: another machine, or another copy of
 * the key, may succeed where this one failed. */
typedef enum {
    PH_NO_FAULT, /* Success, or a cancellation. */
    PH_INPUT_FAULT,
    PH_KEY_FAULT,
    PH_MACHINE_FAULT,
    PH_FAULT_COUNT,
} ph_fault;

/* "none", "input", "key" and "machine". Stores and messages hold these names. */
extern const char *const PH_FAULT_NAMES[PH_FAULT_COUNT];

ph_fault ph_fault_of(ph_status status);

typedef struct {
    char message[1024];
} ph_error;

#define PH_PRINTF(format_index, first_index)                                                       \
    __attribute__((format(printf, format_index, first_index)))

/* Sets the message, with control characters replaced so that it is safe to print. One that is too
 * long loses its middle. */
void ph_error_set(ph_error *error, const char *format, ...) PH_PRINTF(2, 3);

/* Puts the formatted text in front of the message already there. */
void ph_error_prefix(ph_error *error, const char *format, ...) PH_PRINTF(2, 3);

/* Sets "cannot ACTION NAME: REASON" from an errno value. */
void ph_error_set_system(ph_error *error, int code, const char *action, const char *name);

#define ph_fail(error, status, ...) (ph_error_set((error), __VA_ARGS__), (ph_status)(status))

static inline ph_status ph_fail_system(ph_error *error, int code, const char *action,
                                       const char *name)
{
    ph_error_set_system(error, code, action, name);
    return code == ENOMEM ? PH_NO_MEMORY : PH_IO_ERROR;
}

/* Returns from the calling function unless `call` gives PH_OK. */
#define PH_TRY(call)                                                                               \
    do {                                                                                           \
        ph_status tried_ = (call);                                                                 \
        if (tried_ != PH_OK)                                                                       \
            return tried_;                                                                         \
    } while (0)

#endif
