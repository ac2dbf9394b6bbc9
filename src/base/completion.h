/* What the scripts in completions/ ask of a program. They run `PROGRAM __complete WORD...` with the
 * words before the cursor, and choose from the lines that it prints. This is private to them. */
#ifndef PH_BASE_COMPLETION_H
#define PH_BASE_COMPLETION_H

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static inline bool ph_asks_for_completions(char **argv)
{
    return argv[0] && argv[1] && strcmp(argv[1], "__complete") == 0;
}

/* Offers the first word of a command's name. */
static inline void ph_offer_word(const char *name, const char *help)
{
    printf("%.*s\t%s\n", (int)strcspn(name, " "), name, help);
}

/* The name may come with or without its two dashes. */
static inline void ph_offer_option(const char *name, const char *help)
{
    printf("--%s\t%s\n", name + strspn(name, "-"), help);
}

static inline void ph_offer_files(void)
{
    puts("*");
}

#endif
