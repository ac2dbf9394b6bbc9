/* A made-up scheme with many partitions and a costly combining step. An input is lower-case letters
 * in memory, one for each partition, and its proof is the same letters as capitals. A "!" is an
 * unsatisfied partition. Linking letters_scheme.c adds it to the library's schemes. */
#ifndef PH_TESTS_API_LETTERS_SCHEME_H
#define PH_TESTS_API_LETTERS_SCHEME_H

#include <proofhouse/proofhouse.h>

enum { LETTERS_TASK_SIZE = 3, LETTERS_MOST_PARTITIONS = 64 };

#define LETTERS_KEY proofhouse_bytes("key.letters", "key", 3)

#endif
