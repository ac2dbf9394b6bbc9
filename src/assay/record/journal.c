#include "assay/record/journal.h"

#include "assay/record/decode.h"
#include "assay/record/encode.h"
#include "assay/support/alloc.h"
#include "base/json.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* A journal starts with these bytes, and an exported record, being indented, does not. */
#define JOURNAL_START "{\"journal\":"

ph_status as_journal_open(as_journal *journal, const char *path, ph_error *error)
{
    *journal = (as_journal){0};
    FILE *file = fopen(path, "a+e");
    if (!file)
        return ph_fail_system(error, errno, "write", path);
    if (flock(fileno(file), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        fclose(file);
        return ph_fail(error, PH_FILE_EXISTS, "another assay is writing %s", path);
    }
    *journal = (as_journal){.path = as_copy(path), .file = file};
    return PH_OK;
}

/* Consumes `line`. */
static ph_status write_line(as_journal *journal, json_t *line, ph_error *error)
{
    char *text = as_must(json_dumps(line, JSON_COMPACT));
    json_decref(line);
    fputs(text, journal->file);
    free(text);
    if (putc('\n', journal->file) == EOF || fflush(journal->file) != 0 || ferror(journal->file))
        return ph_fail_system(error, errno, "write", journal->path);
    return PH_OK;
}

static ph_status cut(as_journal *journal, const as_record *record, off_t size, ph_error *error)
{
    journal->record = record;
    if (ftruncate(fileno(journal->file), size) != 0 || fseek(journal->file, 0, SEEK_END) != 0)
        return ph_fail_system(error, errno, "write", journal->path);
    return PH_OK;
}

ph_status as_journal_start(as_journal *journal, const as_record *record, ph_error *error)
{
    PH_TRY(cut(journal, record, 0, error));
    return write_line(journal, json_pack("{so}", "journal", as_encode_record(record)), error);
}

ph_status as_journal_continue(as_journal *journal, const as_record *record, ph_error *error)
{
    off_t whole = 0;
    off_t read = 0;
    if (fseek(journal->file, 0, SEEK_SET) != 0)
        return ph_fail_system(error, errno, "read", journal->path);
    for (int byte; (byte = getc(journal->file)) != EOF;) {
        read++;
        whole = byte == '\n' ? read : whole;
    }
    return cut(journal, record, whole, error);
}

/* An object that says which of the record's cases, steps or variants `c` is. */
static json_t *locate_case(const as_record *record, const as_case *c)
{
    for (size_t i = 0; i < record->case_count; i++) {
        const as_case *parent = &record->cases[i];
        if (c == parent)
            return json_pack("{sI}", "case", (json_int_t)i);
        for (size_t step = 0; step < parent->step_count; step++) {
            if (c == &parent->steps[step])
                return json_pack("{sI sI}", "case", (json_int_t)i, "step", (json_int_t)step);
        }
        for (size_t variant = 0; variant < parent->variant_count; variant++) {
            if (c == &parent->variants[variant])
                return json_pack("{sI sI}", "case", (json_int_t)i, "variant", (json_int_t)variant);
        }
    }
    abort();
}

ph_status as_journal_sample(as_journal *journal, const as_case *c, as_arm_id arm, ph_error *error)
{
    json_t *line = locate_case(journal->record, c);
    json_object_set_new(line, AS_ARM_ROLES[arm], as_encode_samples(c, arm, c->arms[arm].count - 1));
    return write_line(journal, line, error);
}

ph_status as_journal_state(as_journal *journal, const as_case *c, ph_error *error)
{
    json_t *line = locate_case(journal->record, c);
    json_object_set_new(line, "state", as_encode_state(c));
    return write_line(journal, line, error);
}

void as_journal_close(as_journal *journal)
{
    struct stat about;
    if (journal->file && fstat(fileno(journal->file), &about) == 0 && about.st_size == 0)
        unlink(journal->path);
    if (journal->file)
        fclose(journal->file);
    free(journal->path);
    *journal = (as_journal){0};
}

static as_case *case_at(as_record *record, const json_t *line)
{
    const json_t *step = json_object_get(line, "step");
    const size_t index = (size_t)json_integer_value(json_object_get(line, "case"));
    const size_t step_index = (size_t)json_integer_value(step);
    if (index >= record->case_count)
        return NULL;
    as_case *c = &record->cases[index];
    const json_t *variant = json_object_get(line, "variant");
    const size_t variant_index = (size_t)json_integer_value(variant);
    if (variant)
        return variant_index < c->variant_count ? &c->variants[variant_index] : NULL;
    if (!step)
        return c;
    return step_index < c->step_count ? &c->steps[step_index] : NULL;
}

static ph_status replay(as_record *record, json_t *line, ph_error *error)
{
    if (record->case_count == 0)
        return as_decode_record(record, json_object_get(line, "journal"), error);
    as_case *c = case_at(record, line);
    if (!c)
        return ph_fail(error, PH_BAD_INPUT, "it names a case that does not exist");
    for (as_arm_id arm = 0; arm < AS_ARM_COUNT; arm++) {
        if (json_object_get(line, AS_ARM_ROLES[arm]))
            return as_decode_samples(c, arm, json_object_get(line, AS_ARM_ROLES[arm]), error);
    }
    return as_decode_state(c, json_object_get(line, "state"), error);
}

static ph_status replay_lines(as_record *record, const char *text, const ph_input *input,
                              ph_error *error)
{
    size_t number = 1;
    for (const char *end; (end = strchr(text, '\n')); text = end + 1, number++) {
        json_t *line = json_loadb(text, (size_t)(end - text), 0, NULL);
        const ph_status status =
            line ? replay(record, line, error) : ph_fail(error, PH_BAD_INPUT, "not valid JSON");
        json_decref(line);
        if (status != PH_OK) {
            ph_error_prefix(error, "%s, line %zu: ", input->name, number);
            as_record_free(record);
            return PH_BAD_INPUT;
        }
    }
    return number > 1 ? PH_OK : ph_fail(error, PH_BAD_INPUT, "%s is truncated", input->name);
}

static ph_status read_journal(as_record *record, const ph_input *input, ph_error *error)
{
    char *text = as_allocate(input->size + 1, 1);
    ph_status status = ph_input_read(input, text, 0, input->size, error);
    if (status == PH_OK)
        status = replay_lines(record, text, input, error);
    free(text);
    return status;
}

static ph_status read_either(as_record *record, const ph_input *input, ph_error *error)
{
    char start[sizeof JOURNAL_START] = "";
    if (input->size >= sizeof start)
        PH_TRY(ph_input_read(input, start, 0, sizeof start - 1, error));
    if (strcmp(start, JOURNAL_START) == 0)
        return read_journal(record, input, error);
    json_t *document = NULL;
    PH_TRY(ph_json_read(&document, input, error));
    const ph_status status = as_decode_record(record, document, error);
    json_decref(document);
    if (status != PH_OK)
        ph_error_prefix(error, "cannot read %s: ", input->name);
    return status;
}

ph_status as_read_record(as_record *record, const char *path, ph_error *error)
{
    *record = (as_record){0};
    ph_input input;
    PH_TRY(ph_input_open(&input, path, error));
    const ph_status status = read_either(record, &input, error);
    ph_input_close(&input);
    return status;
}
