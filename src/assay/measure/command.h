/* From a command line to the arguments of a process. */
#ifndef AS_MEASURE_COMMAND_H
#define AS_MEASURE_COMMAND_H

#include <stdbool.h>

/* Lists of words end with null, and are one allocation, to free(). */

/* Splits at blanks, honouring quotes and backslashes, and expanding nothing. Null if a quote is
 * left open or there is no word. */
char **as_split_words(const char *command);

/* /bin/sh -c COMMAND */
char **as_shell_words(const char *command);

/* False if running the words directly, from `folder`, does just what a shell would. */
bool as_needs_shell(const char *command, const char *folder);

/* The path of a regular file named by a word, to free(), or null. A program is sought on PATH. */
char *as_locate_file(const char *word, const char *folder, bool is_program);

#endif
