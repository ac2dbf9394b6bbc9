#include "assay/measure/conditions.h"

#include "assay/measure/command.h"
#include "assay/measure/machine.h"
#include "assay/plan/options.h"
#include "assay/support/alloc.h"
#include "assay/support/hash.h"
#include "base/integer.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#define LARGEST_HASHED ((off_t)1 << 30)

/* Returns false if the file was noted before with another hash. */
static bool note_hash(as_case *c, const char *role, const char *word, const char *folder,
                      bool is_program)
{
    char *path = as_locate_file(word, folder, is_program);
    struct stat about;
    as_digest digest = {"not measured: over 1 GiB"};
    bool is_same = true;
    if (path && stat(path, &about) == 0 &&
        (about.st_size > LARGEST_HASHED || as_hash_file(&digest, path))) {
        char *name = as_format("SHA-256 of %s (%s)", word, role);
        const char *before = json_string_value(json_object_get(c->conditions, name));
        is_same = !before || strcmp(before, digest.text) == 0;
        if (!before)
            as_case_note_condition(c, name, "%s", digest.text);
        free(name);
    }
    free(path);
    return is_same;
}

static bool is_script(const char *word)
{
    static const char *const suffixes[] = {".sh",  ".bash", ".py", ".js",
                                           ".mjs", ".rb",   ".pl", ".jar"};
    return strrchr(word, '.') && as_is_among(strrchr(word, '.'), suffixes, PH_LENGTH(suffixes));
}

/* Any other file may be an output, so only a change of program or script is known to matter. */
static bool note_named_files(as_case *c, as_arm_id arm, const char *folder)
{
    char **words = as_split_words(c->plan.command[arm]);
    bool is_same_program = true;
    size_t program = 0;
    while (words && words[program] && strchr(words[program], '='))
        program++; /* It follows any NAME=VALUE. */
    for (size_t i = 0; words && words[i]; i++) {
        if (!as_list_has(c->plan.output_files, words[i]))
            is_same_program &= note_hash(c, AS_ARM_ROLES[arm], words[i], folder, i == program) ||
                               (i != program && !(is_script(words[i]) && i <= program + 2));
    }
    free(words);
    return is_same_program;
}

static ph_status note_arm(as_case *c, as_arm_id id, const char *folder, ph_error *error)
{
    as_arm *arm = &c->arms[id];
    char *hardware = as_describe_hardware();
    const bool is_resumed = arm->count > 0 || (c->plan.suite && arm->hardware);
    const bool has_moved = is_resumed && arm->hardware && strcmp(arm->hardware, hardware) != 0;
    if (has_moved) {
        free(hardware);
        return ph_fail(error, PH_BAD_INPUT, "the earlier samples are from other hardware (%s)",
                       arm->hardware);
    }
    free(arm->hardware);
    arm->hardware = hardware;
    arm->measured_at = is_resumed ? arm->measured_at : (double)time(NULL);
    if (note_named_files(c, id, folder) || !is_resumed)
        return PH_OK;
    /* A build that assay repeats itself need not give the same bytes. */
    if (!c->plan.git && !c->plan.setup[id])
        return ph_fail(error, PH_BAD_INPUT,
                       "the %s's program has changed since the earlier samples", AS_ARM_ROLES[id]);
    as_case_note_deviation(c, "The %s's program changed between samples.", AS_ARM_ROLES[id]);
    return PH_OK;
}

static void note_changes_since_saved_baseline(as_case *c)
{
    static const char *const MUST_MATCH[] = {"start",      "software",      "GPU driver",
                                             "page cache", "counter scope", "frequency governor"};
    for (size_t i = 0; i < PH_LENGTH(MUST_MATCH); i++) {
        char *saved_name = as_format("saved baseline's %s", MUST_MATCH[i]);
        const json_t *saved = json_object_get(c->conditions, saved_name);
        const json_t *now = json_object_get(c->conditions, MUST_MATCH[i]);
        if (json_is_string(saved) && json_is_string(now) && !json_equal(saved, now))
            as_case_note_deviation(c, "The %s was \"%s\", and the candidate's is \"%s\".",
                                   saved_name, json_string_value(saved), json_string_value(now));
        free(saved_name);
    }
}

ph_status as_note_conditions(as_case *c, const as_bench *bench, const bool is_live[AS_ARM_COUNT],
                             ph_error *error)
{
    const as_plan *plan = &c->plan;
    as_note_machine(c);
    as_case_note_condition(c, "page cache", "%s",
                           plan->cold_files ? "cold for the declared files"
                           : plan->warmup   ? "warm, after the warm-up"
                                            : "as found");
    note_changes_since_saved_baseline(c);
    if (plan->input && !note_hash(c, "input", plan->input, ".", false)) {
        if (!plan->setup[AS_BASELINE] && !plan->prepare[AS_BASELINE])
            return ph_fail(error, PH_BAD_INPUT, "%s has changed since the earlier samples",
                           plan->input);
        as_case_note_deviation(c, "The input changed between samples.");
    }
    if (plan->service.body && !note_hash(c, "body", plan->service.body, ".", false))
        as_case_note_deviation(c, "The request's body changed between samples.");
    for (as_arm_id arm = 0; arm < AS_ARM_COUNT; arm++) {
        if (is_live[arm])
            PH_TRY(note_arm(c, arm, bench->folders[arm], error));
    }
    return PH_OK;
}
