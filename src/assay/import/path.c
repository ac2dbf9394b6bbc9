/* Opens a file, or walks a folder in which criterion keeps its samples. */
#include "assay/import/import.h"
#include "assay/import/readers.h"
#include "assay/support/alloc.h"
#include "base/json.h"

#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define SAMPLES "sample.json"

typedef struct {
    as_side *side;
    json_t *digests; /* Of each sample.json that was read. */
    ph_error *error;
} walk;

static ph_status load(json_t **document, const char *path, ph_error *error)
{
    ph_input input;
    PH_TRY(ph_input_open(&input, path, error));
    const ph_status status = ph_json_read(document, &input, error);
    ph_input_close(&input);
    return status;
}

static ph_status add_run(walk *w, const char *path, const json_t *samples, const json_t *benchmark)
{
    const char *id = as_json_member(benchmark, "full_id");
    as_batch *batch = id ? as_add_criterion_run(w->side, id, json_object_get(samples, "iters"),
                                                json_object_get(samples, "times"), "ns")
                         : NULL;
    if (!batch)
        return ph_fail(w->error, PH_BAD_INPUT,
                       "%s, or the benchmark.json beside it, is not as criterion writes it", path);
    if (w->side->count > AS_MOST_BATCHES)
        return ph_fail(w->error, PH_BAD_INPUT, "there are over %d benchmarks", AS_MOST_BATCHES);
    batch->may_be_stale = true;
    json_array_append_new(w->digests, json_string(as_hash_json(samples).text));
    return PH_OK;
}

/* `path` ends in sample.json. The benchmark's name is in the file beside it. */
static ph_status read_samples(walk *w, const char *path)
{
    char *beside = as_format("%.*sbenchmark.json", (int)(strlen(path) - strlen(SAMPLES)), path);
    json_t *samples = NULL;
    json_t *benchmark = NULL;
    ph_status status = load(&samples, path, w->error);
    if (status == PH_OK)
        status = load(&benchmark, beside, w->error);
    if (status == PH_OK)
        status = add_run(w, path, samples, benchmark);
    json_decref(samples);
    json_decref(benchmark);
    free(beside);
    return status;
}

/* criterion keeps the latest run under "new". A saved baseline is read only if it is named. */
static bool is_wanted(const FTSENT *entry, double written_since)
{
    if (entry->fts_info != FTS_F || strcmp(entry->fts_name, SAMPLES) != 0)
        return false;
    const struct timespec *written = &entry->fts_statp->st_mtim;
    return (entry->fts_level == 1 || strcmp(entry->fts_parent->fts_name, "new") == 0) &&
           (double)written->tv_sec + 1e-9 * (double)written->tv_nsec >= written_since;
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strverscmp((*a)->fts_name, (*b)->fts_name);
}

static ph_status read_folder(walk *w, const char *path, double written_since)
{
    char *roots[] = {(char *)path, NULL};
    FTS *tree = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, by_name);
    if (!tree)
        return ph_fail_system(w->error, errno, "read", path);
    ph_status status = PH_OK;
    for (const FTSENT *entry; status == PH_OK && (entry = fts_read(tree));) {
        if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR || entry->fts_info == FTS_NS)
            status = ph_fail_system(w->error, entry->fts_errno, "read", entry->fts_path);
        else if (is_wanted(entry, written_since))
            status = read_samples(w, entry->fts_path);
    }
    fts_close(tree);
    return status;
}

static ph_status import_folder(as_side *side, const char *path, double since, ph_error *error)
{
    walk w = {side, json_array(), error};
    const ph_status status = read_folder(&w, path, since);
    const bool is_empty = json_array_size(w.digests) == 0;
    const size_t file_count = json_object_size(side->files);
    char *entry = as_format("%s  %s", as_hash_json(w.digests).text, path);
    as_set_add(&side->files, entry);
    free(entry);
    json_decref(w.digests);
    PH_TRY(status);
    if (is_empty)
        return ph_fail(error, PH_BAD_INPUT,
                       "%s is a folder with no new/" SAMPLES " of criterion's%s", path,
                       since > 0 ? " from this run" : "");
    if (json_object_size(side->files) == file_count)
        return ph_fail(error, PH_BAD_INPUT,
                       "%s is given twice, which would count its samples twice", path);
    return PH_OK;
}

ph_status as_import_path(as_side *side, const char *path, double written_since, ph_error *error)
{
    struct stat about;
    if (stat(path, &about) == 0 && S_ISDIR(about.st_mode))
        return import_folder(side, path, written_since, error);
    ph_input input;
    PH_TRY(ph_input_open(&input, path, error));
    const ph_status status = as_import_file(side, &input, error);
    ph_input_close(&input);
    return status;
}
