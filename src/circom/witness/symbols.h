/* circom's .sym, which has a line for each signal: its number, its wire, its component's number and
 * its name. It is read only to word a message, and a line at a time. */
#ifndef PH_CIRCOM_WITNESS_SYMBOLS_H
#define PH_CIRCOM_WITNESS_SYMBOLS_H

#include "circom/witness/module.h"

enum { PH_LONGEST_SYMBOL_LINE = 4096 };

typedef struct {
    uint64_t signal;
    int64_t wire;     /* Negative if the signal was optimised away. */
    const char *name; /* Such as "main.hash.in[3]". */
} ph_signal_name;

typedef ph_status ph_symbol_visitor(void *user, const ph_signal_name *symbol, ph_error *error);

/* Stops at the first failure, and puts the file's name before its message. */
ph_status ph_symbols_visit(const ph_input *file, ph_symbol_visitor *visitor, void *user,
                           ph_error *error);

/* Fails unless the module has the symbol's signal on the same wire. */
ph_status ph_symbol_must_match(const ph_signal_name *symbol, const ph_module *module,
                               ph_error *error);

#endif
