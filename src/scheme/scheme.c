#include "scheme/scheme.h"

#include "base/file_kind.h"
#include "base/text.h"

#include <assert.h>
#include <stdlib.h>

const ph_scheme *ph_scheme_named(const ph_scheme *const *schemes, const char *name)
{
    while (*schemes && strcmp((*schemes)->name, name) != 0)
        schemes++;
    return *schemes;
}

const ph_scheme *ph_scheme_of_family(const ph_scheme *const *schemes, const char *family)
{
    while (*schemes && !((*schemes)->family && strcmp((*schemes)->family, family) == 0))
        schemes++;
    return *schemes;
}

const ph_scheme *ph_scheme_of_key(const ph_scheme *const *schemes, const ph_input *file)
{
    while (*schemes && !(*schemes)->recognize_key(file))
        schemes++;
    return *schemes;
}

ph_status ph_refuse_unknown_key(const ph_input *file, ph_error *error)
{
    ph_file_identity found;
    PH_TRY(ph_identify_file(&found, file, error));
    if (found.kind != PH_FILE_UNKNOWN || file->size == 0)
        return ph_fail(error, PH_BAD_KEY, "%s is %s, where a proving key was expected", file->name,
                       found.description);
    return ph_fail(error, PH_BAD_KEY,
                   "%s is damaged, or is the key of a kind of proof that this version cannot make",
                   file->name);
}

bool ph_has_key_extension(const ph_scheme *scheme, const char *file_name)
{
    const char *dot = strrchr(file_name, '.');
    return dot && strcmp(dot, scheme->key_extension) == 0;
}

static ph_status print_key(FILE *out, const ph_scheme *scheme, const void *key, ph_error *error)
{
    ph_key_piece piece;
    for (uint64_t index = 0;; index++) {
        PH_TRY(scheme->export_key(&piece, key, index, error));
        if (piece.size == 0)
            return PH_OK;
        if (fwrite(piece.bytes, piece.size, 1, out) != 1)
            return ph_fail_memory(error);
    }
}

ph_status ph_export_key_json(char **json, const ph_scheme *scheme, const void *key, ph_error *error)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return ph_fail_memory(error);
    ph_status status = print_key(out, scheme, key, error);
    if ((fclose(out) != 0 || !text) && status == PH_OK)
        status = ph_fail_memory(error);
    if (status == PH_OK)
        *json = text;
    else
        free(text);
    return status;
}

ph_status ph_plan_tasks(ph_task_plan *plan, const void *key, const ph_statement *statement,
                        ph_error *error)
{
    PH_TRY(statement->scheme->plan(plan, key, statement, error));
    assert(plan->task_size == 1 || (plan->task_size > 1 && !statement->scheme->share));
    if (plan->partitions == 0 || plan->partitions > PH_MOST_PARTITIONS)
        return ph_fail(error, PH_BAD_INPUT, "%s has %s partitions, and may have from 1 to %s",
                       statement->input.name, PH_COUNT(plan->partitions),
                       PH_COUNT(PH_MOST_PARTITIONS));
    plan->task_size = (unsigned)ph_min(plan->task_size, plan->partitions);
    return PH_OK;
}

ph_status ph_resolve_range(ph_partition_range *range, unsigned partitions, const char *name,
                           ph_error *error)
{
    if (range->first >= partitions || range->count > partitions - range->first)
        return ph_fail(error, PH_BAD_ARGUMENT,
                       "there is no partition \"%u\": %s has %u partition%s, counted from 0",
                       (unsigned)ph_max(range->first, partitions), name, partitions,
                       PH_PLURAL(partitions));
    range->count = range->count ? range->count : partitions - range->first;
    return PH_OK;
}

ph_status ph_combine_quickly(ph_result *result, const ph_scheme *scheme, const ph_result *parts,
                             unsigned count, ph_error *error)
{
    assert(!scheme->has_costly_combine);
    ph_job job = {0};
    const ph_status status = scheme->combine(result, NULL, NULL, parts, count, &job);
    if (status != PH_OK)
        *error = job.error;
    return status;
}
