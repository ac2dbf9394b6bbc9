#include "assay/import/role.h"

#include "assay/import/text.h"
#include "assay/support/alloc.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define WORD(choices) "(?i)(?<![a-z0-9])(?:" choices ")(?![a-z0-9])"
#define BASELINE_WORDS "baseline|base|before|old|control|original|unpatched"
#define CANDIDATE_WORDS "candidate|after|new|treatment|pr|patch|patched|optimi[sz]ed|proposed"
#define ROLE_WORD WORD(BASELINE_WORDS "|" CANDIDATE_WORDS)

/* Words that can reverse a role word that follows them, and those that can on either side of it. */
#define LEADING_NEGATIONS                                                                          \
    "no|not|non|un|de|never|without|w/o|wo|w/out|sans|sin|ohne|kein|minus|less|except|lacking|"    \
    "pre|prior|until|vs|versus|than|against|instead|replaces|replacing|beyond"
#define NEGATIONS                                                                                  \
    "off|false|none|absent|missing|inactive|unapplied|unused|undo|undone|parent|rollback|"         \
    "rolled[ _-]back|(?:back|backed|left|commented)[ _-]?out|disabl\\w+|deactivat\\w+|revert\\w*|" \
    "reversed|remov\\w+|exclud\\w+|omitted|skipped|dropped|bypassed"
#define NEGATION_BEFORE                                                                            \
    WORD(LEADING_NEGATIONS "|" NEGATIONS) "[ _.-]+(?:(?:the|this|my|our|to|of)[ _-])*"
#define NEGATION_AFTER                                                                             \
    "(?:[\\W_]+(?:off|out|false|no|none|free|less|disabled|reverted|removed)| ?[=:] ?[0nf]|"       \
    "[~^]\\d*)\\W*$"

as_arm_id as_role_in_name(const char *name)
{
    const bool is_baseline = as_has(name, WORD(BASELINE_WORDS));
    if (is_baseline == as_has(name, WORD(CANDIDATE_WORDS)))
        return AS_ARM_COUNT;
    return is_baseline ? AS_BASELINE : AS_CANDIDATE;
}

/* Whether a negation plainly applies to the role word, as in "without the patch" or "patch=0". */
static bool is_role_negated(const char *name)
{
    return as_has(name, NEGATION_BEFORE ROLE_WORD) || as_has(name, "[!~] ?" ROLE_WORD) ||
           as_has(name, ROLE_WORD NEGATION_AFTER);
}

bool as_may_reverse_role(const char *name)
{
    return as_role_in_name(name) != AS_ARM_COUNT &&
           (is_role_negated(name) || as_has(name, WORD(NEGATIONS)) ||
            as_has(name, WORD(LEADING_NEGATIONS) ".*" ROLE_WORD) ||
            as_has(name, ROLE_WORD ".*" WORD("not|never|target")) ||
            as_has(name, "(?i)(?:[ _=:(-](?:no|without)|[=:] ?0)\\W*$"));
}

char *as_without_role(const char *name)
{
    char *rest = as_capture(name, "^(.*?)[ _.-]*" WORD(BASELINE_WORDS "|" CANDIDATE_WORDS));
    char *after = as_capture(name, WORD(BASELINE_WORDS "|" CANDIDATE_WORDS) "[ _.:-]*(.*)");
    as_append_part(&rest, " ", after ? after : name);
    free(after);
    return rest;
}

/* Go's label "commit: abc" is "abc" for short. */
static const char *short_label(const as_batch *batch)
{
    const char *colon = batch->harness ? strstr(batch->label, ": ") : NULL;
    return colon ? colon + 2 : batch->label;
}

/* The batch that has this role, if exactly one has. With `is_negated`, the one that lacks it. */
static const as_batch *find_only(const as_batch *const *batches, size_t count, as_arm_id role,
                                 bool is_negated)
{
    const as_batch *found = NULL;
    for (size_t i = 0; i < count; i++) {
        if ((as_role_in_name(batches[i]->label) == role) == is_negated)
            continue;
        if (found)
            return NULL;
        found = batches[i];
    }
    return found;
}

/* Whether two names differ only in their numbers, as "v1.9" and "v1.10" do. */
static bool differ_in_numbers(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += strspn(a, AS_DIGITS ".");
        b += strspn(b, AS_DIGITS ".");
        if (*a != *b || !*a)
            return *a == *b;
    }
}

/* Whether the order of two names agrees with what they say: A before B, v1 before v2, or the main
 * branch before another. A release may be older than the main branch, and hashes have no order. */
static bool comes_first(const char *first, const char *other)
{
    if (as_is_one_of(first, "main|master|trunk|upstream"))
        return !as_has(other, "(?i)\\d\\.\\d|^v\\d|release|stable|^[0-9a-f]{7,}$");
    if (as_is_one_of(first, "A"))
        return as_has(other, "^[B-Zb-z]$");
    return differ_in_numbers(first, other) && strverscmp(first, other) < 0 &&
           !as_has(first, "[0-9a-f]{7}");
}

/* Whether the role words that made `named` the baseline can be taken as they stand. A negation that
 * may concern something else is harmless where both arms have a role word, as in "old (cache off)"
 * and "new (cache off)". */
static bool are_roles_certain(const as_batch *named, const as_batch *const *batches, size_t count)
{
    const bool has_word = as_role_in_name(named->label) == AS_BASELINE;
    if (has_word && !as_may_reverse_role(named->label))
        return true;
    for (size_t i = 0; i < count; i++) {
        const char *label = batches[i]->label;
        if (has_word ? is_role_negated(label) || as_role_in_name(label) == AS_ARM_COUNT
                     : as_may_reverse_role(label))
            return false;
    }
    return true;
}

static const as_batch *choose_by_label(const as_batch *const *batches, size_t count)
{
    const as_batch *named = find_only(batches, count, AS_BASELINE, false);
    named = named ? named : find_only(batches, count, AS_CANDIDATE, true);
    if (named)
        return are_roles_certain(named, batches, count) ? named : NULL;
    for (size_t i = 1; i < count; i++) {
        if (!comes_first(short_label(batches[0]), short_label(batches[i])))
            return NULL;
    }
    return batches[0];
}

/* A command's arguments hold all kinds of words, so there only a plain negation counts. */
static bool may_reverse_command(const as_batch *batch)
{
    const bool has_arguments =
        strchr(batch->label, ' ') && batch->command && strcmp(batch->label, batch->command) == 0;
    return has_arguments ? is_role_negated(batch->label) : as_may_reverse_role(batch->label);
}

/* The first command is the baseline, unless the names say the opposite. A word among a command's
 * arguments, as in `cargo new x`, says too little by itself. */
static const as_batch *choose_command(const as_batch *const *batches, size_t count)
{
    const as_arm_id first = as_role_in_name(batches[0]->label);
    if (first == AS_BASELINE && may_reverse_command(batches[0]))
        return are_roles_certain(batches[0], batches, count) ? batches[0] : NULL;
    for (size_t i = 1; i < count && first != AS_BASELINE; i++) {
        const as_arm_id other = as_role_in_name(batches[i]->label);
        if (other == AS_CANDIDATE && may_reverse_command(batches[i]))
            return NULL;
        if (other == AS_BASELINE && (first == AS_CANDIDATE || !strchr(batches[i]->label, ' ')))
            return NULL;
        if (first == AS_CANDIDATE && other != first && !strchr(batches[0]->label, ' '))
            return NULL;
    }
    return batches[0];
}

static ph_status check_spellings(const as_batch *const *batches, size_t count, ph_error *error)
{
    for (size_t i = 0; i < count && !batches[0]->command; i++) {
        for (size_t j = 0; j < i; j++) {
            if (strcasecmp(batches[i]->label, batches[j]->label) == 0)
                return ph_fail(error, PH_BAD_INPUT,
                               "\"%s\" and \"%s\" may be one arm. Spell them alike.",
                               batches[j]->label, batches[i]->label);
        }
    }
    return PH_OK;
}

static const as_batch *find_named(const as_batch *const *batches, size_t count, const char *name)
{
    size_t i = 0;
    while (i < count && !as_is_named(batches[i], name))
        i++;
    return i < count ? batches[i] : NULL;
}

static ph_status ask_for_baseline(const as_batch *const *batches, size_t count, const as_plan *plan,
                                  ph_error *error)
{
    char *names = as_copy("");
    for (size_t i = 0; i < count; i++)
        as_append_part(&names, "\", \"", batches[i]->label);
    if (plan->baseline_arm)
        ph_error_set(error, "--baseline-arm names \"%s\", but the arms are \"%s\"",
                     plan->baseline_arm, names);
    else
        ph_error_set(error, "the arms are \"%s\". Say which is the baseline with --baseline-arm.",
                     names);
    free(names);
    return PH_BAD_INPUT;
}

ph_status as_choose_baseline(const as_batch **baseline, const as_batch *const *batches,
                             size_t count, const as_plan *plan, ph_error *error)
{
    PH_TRY(check_spellings(batches, count, error));
    if (plan->baseline_arm)
        *baseline = find_named(batches, count, plan->baseline_arm);
    else
        *baseline = (batches[0]->command ? choose_command : choose_by_label)(batches, count);
    return *baseline ? PH_OK : ask_for_baseline(batches, count, plan, error);
}

bool as_is_named(const as_batch *batch, const char *name)
{
    return strcmp(batch->label, name) == 0 || strcmp(short_label(batch), name) == 0;
}
