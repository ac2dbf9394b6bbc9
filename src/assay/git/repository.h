/* Runs git through the hooks' launcher, so that an interrupt leaves none of it behind. */
#ifndef AS_GIT_REPOSITORY_H
#define AS_GIT_REPOSITORY_H

#include "assay/measure/bench.h"

/* Everything after `folder` is optional, and overrides what git would find from there. */
typedef struct {
    const as_bench *bench;
    const char *folder;
    const char *git_dir;
    const char *work_tree;
    const char *index;
    const char *objects;
    const char *input; /* A file for standard input. */
} as_repository;

/* What git printed, less a final newline, and then a zero. */
typedef struct {
    char *text;
    size_t size;
} as_git_output;

#define AS_WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* `output` may be null. Otherwise the caller frees its text. If git itself reports failure, returns
 * PH_INVALID with its reason. */
ph_status as_git(as_repository repository, as_git_output *output, const char *const *arguments,
                 ph_error *error);

/* The entry after `entry`, or the first for null, in the output of a -z option. Null at the end. */
const char *as_git_next_entry(as_git_output output, const char *entry);

/* The arguments, to free(), that run `command` and then `arguments` without any inherited variable
 * that points at a repository, as those of a git hook do. The words are borrowed. */
char **as_without_git_variables(const char *const *command, const char *const *arguments);

/* Creates or replaces a file in the scratch folder. */
ph_status as_write_scratch_file(const char *path, const char *bytes, size_t size, ph_error *error);

#endif
