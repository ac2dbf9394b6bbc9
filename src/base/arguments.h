/* Splits a command line into options and operands, with getopt_long. Options may stand anywhere
 * before "--". They are never abbreviated, so that a new one cannot change the meaning of an old
 * script. A value is written as --name=VALUE, --name VALUE, -n=VALUE, -n VALUE or -nVALUE. */
#ifndef PH_BASE_ARGUMENTS_H
#define PH_BASE_ARGUMENTS_H

#include "base/status.h"

#include <getopt.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { PH_MOST_OPTIONS = 160, PH_MOST_OPTION_VALUES = 3 };

typedef enum {
    /* A value may not be empty, and a following word that starts with "--" is not a value. */
    PH_CHECKED_VALUES,
    /* Any text is a value, and the value of -n=TEXT starts with the "=". */
    PH_LITERAL_VALUES,
} ph_value_rule;

typedef struct {
    const char *name; /* With or without its two dashes. */
    char letter;      /* Zero if it has no short form. */
    unsigned value_count;
    size_t id; /* The caller's own number for it. */
} ph_option_syntax;

typedef enum {
    PH_ARGUMENT_END,
    PH_ARGUMENT_OPERAND,
    PH_ARGUMENT_OPTION,
    PH_ARGUMENT_UNKNOWN_OPTION, /* The caller refuses it, and says where help is to be found. */
    PH_ARGUMENT_SEPARATOR,      /* "--". */
} ph_argument_kind;

typedef struct {
    ph_argument_kind kind;
    const char *word; /* The operand, or the whole word that holds the option. */
    char name[128];   /* The option as it was typed, without its value: "--name" or "-n". */
    size_t id;
    const char *values[PH_MOST_OPTION_VALUES];
} ph_argument;

/* getopt's state is global, so only one parser may be in use at a time. */
typedef struct {
    /* Set by "--". A caller may clear it to have options read again. */
    bool is_past_separator;
    ph_value_rule rule;
    char **words; /* words[1] is the next to read. */
    int word_count;
    const ph_option_syntax *previous; /* The option before, in a word such as -Nw3. */
    size_t option_count;
    ph_option_syntax options[PH_MOST_OPTIONS];
    struct option long_options[PH_MOST_OPTIONS + 1];
    char letters[2 * PH_MOST_OPTIONS + 3];
} ph_argument_parser;

/* Borrows `argv`, which ends with null, and skips its first word. */
void ph_arguments_start(ph_argument_parser *parser, char **argv, ph_value_rule rule);

/* Declares an option. Declare them all before reading the first argument. */
void ph_arguments_add(ph_argument_parser *parser, ph_option_syntax option);

/* Fails if an option lacks a value or has one too many. The message never quotes a value, which
 * may be a password. */
ph_status ph_arguments_next(ph_argument *argument, ph_argument_parser *parser, ph_error *error);

/* These read the value `text` of the option `name`, or fail with a message that quotes both. */
ph_status ph_option_count(unsigned *count, const char *name, const char *text, unsigned least,
                          unsigned most, ph_error *error);
ph_status ph_option_bytes(uint64_t *bytes, const char *name, const char *text, ph_error *error);

#endif
