#include "assay/git/repository.h"

#include "assay/support/alloc.h"
#include "base/input.h"
#include "base/integer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

enum { MOST_VARIABLES = 5, NOT_FOUND = 127 };

/* Each of these features would write to the user's repository, or run the user's programs. */
static const char *const GIT[] = {"git",
                                  "-c",
                                  "core.splitIndex=false",
                                  "-c",
                                  "core.fsmonitor=false",
                                  "-c",
                                  "core.hooksPath=/dev/null",
                                  "-c",
                                  "index.sparse=false",
                                  "-c",
                                  "maintenance.auto=false",
                                  NULL};

static size_t append_words(char ***words, size_t count, const char *const *more)
{
    for (; *more; more++) {
        *words = as_resize(*words, count + 2, sizeof **words);
        (*words)[count++] = (char *)*more;
        (*words)[count] = NULL;
    }
    return count;
}

char **as_without_git_variables(const char *const *command, const char *const *arguments)
{
    char **words = NULL;
    size_t count = append_words(
        &words, 0,
        AS_WORDS("env", "-uGIT_DIR", "-uGIT_WORK_TREE", "-uGIT_COMMON_DIR", "-uGIT_INDEX_FILE",
                 "-uGIT_OBJECT_DIRECTORY", "-uGIT_ALTERNATE_OBJECT_DIRECTORIES", "-uGIT_PREFIX",
                 "-uGIT_IMPLICIT_WORK_TREE", "-uGIT_SHALLOW_FILE", "-uGIT_NAMESPACE"));
    count = append_words(&words, count, command);
    append_words(&words, count, arguments);
    return words;
}

static char **add_setting(char **next, const char *name, const char *value)
{
    if (value)
        *next++ = as_format("%s=%s", name, value);
    return next;
}

static ph_status launch_git(as_repository r, as_observation *seen, const char *const *arguments,
                            ph_error *error)
{
    char *settings[MOST_VARIABLES + PH_LENGTH(GIT)] = {0};
    char **next = add_setting(settings, "GIT_DIR", r.git_dir);
    next = add_setting(next, "GIT_WORK_TREE", r.work_tree);
    next = add_setting(next, "GIT_INDEX_FILE", r.index);
    next = add_setting(next, "GIT_OBJECT_DIRECTORY", r.objects);
    char **end = add_setting(next, "GIT_OPTIONAL_LOCKS", "0");
    memcpy(end, GIT, sizeof GIT);
    char **words = as_without_git_variables((const char *const *)settings, arguments);
    const as_launch launch = {.terms = {.keeps_leftovers = true},
                              .folder = r.folder,
                              .input = r.input ? r.input : "/dev/null",
                              .output = r.bench->hook_output,
                              .errors = r.bench->hook_errors,
                              .argv = words};
    const ph_status status = as_launcher_run(&r.bench->hooks, seen, &launch, error);
    free(words);
    while (end > settings)
        free(*--end);
    return status;
}

static ph_status read_output(as_git_output *output, const char *path, ph_error *error)
{
    ph_input input;
    PH_TRY(ph_input_open(&input, path, error));
    size_t size = input.size;
    char *text = as_allocate(size + 1, 1);
    const ph_status status = ph_input_read(&input, text, 0, size, error);
    ph_input_close(&input);
    if (status != PH_OK) {
        free(text);
        return status;
    }
    if (size > 0 && text[size - 1] == '\n')
        text[--size] = '\0';
    *output = (as_git_output){text, size};
    return PH_OK;
}

static ph_status explain(const as_bench *bench, const char *subcommand, ph_error *error)
{
    as_git_output errors;
    if (read_output(&errors, bench->hook_errors, error) != PH_OK)
        return PH_INVALID;
    for (char *newline = errors.text; (newline = strchr(newline, '\n'));)
        *newline = ' ';
    ph_error_set(error, "git %s failed: %s", subcommand, errors.text);
    free(errors.text);
    return PH_INVALID;
}

ph_status as_git(as_repository repository, as_git_output *output, const char *const *arguments,
                 ph_error *error)
{
    if (output)
        *output = (as_git_output){0};
    as_observation seen;
    PH_TRY(launch_git(repository, &seen, arguments, error));
    if (seen.start_error)
        return ph_fail_system(error, seen.start_error, "start git in", repository.folder);
    if (WIFEXITED(seen.wait_status) && WEXITSTATUS(seen.wait_status) == NOT_FOUND)
        return ph_fail(error, PH_IO_ERROR, "--git needs git, which is not on PATH");
    if (seen.wait_status != 0)
        return explain(repository.bench, arguments[0], error);
    return output ? read_output(output, repository.bench->hook_output, error) : PH_OK;
}

const char *as_git_next_entry(as_git_output output, const char *entry)
{
    const size_t offset = entry ? (size_t)(entry - output.text) + strlen(entry) + 1 : 0;
    return offset < output.size ? output.text + offset : NULL;
}

ph_status as_write_scratch_file(const char *path, const char *bytes, size_t size, ph_error *error)
{
    FILE *file = fopen(path, "we");
    if (!file)
        return ph_fail_system(error, errno, "write", path);
    const bool is_written = fwrite(bytes, 1, size, file) == size;
    return fclose(file) == 0 && is_written ? PH_OK : ph_fail_system(error, errno, "write", path);
}
