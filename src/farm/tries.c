#include "farm/tries.h"

#include "base/text.h"

void ph_tries_record(ph_tries *tries, const ph_note *note)
{
    tries->tried = tries->tried ? tries->tried : json_object();
    tries->is_input_blamed |= note->kind == PH_NOTE_BLAME;
    json_object_set_new(tries->tried, note->worker, json_boolean(note->kind == PH_NOTE_BLAME));
    if (note->kind != PH_NOTE_FAULT)
        return;
    tries->faults++;
    tries->proven_faults += note->is_proven;
    tries->blames_key = note->blames_key;
    json_decref(tries->cause);
    tries->cause = ph_json_text(note->cause.message);
}

static unsigned count_untried(const ph_survey *survey)
{
    return survey->untried[PH_ABLE] + survey->untried[PH_PAUSED];
}

ph_answer ph_tries_answer(const ph_tries *tries, const ph_note *note, const ph_survey *survey,
                          unsigned most)
{
    /* A damaged key or generator may blame a good input, so other workers try it first. */
    if (note->kind == PH_NOTE_BLAME)
        return count_untried(survey) + survey->restarting == 0 ? PH_ANSWER_GO : PH_ANSWER_WAIT;
    const unsigned awaited = tries->faults >= most    ? survey->untried[PH_ABSENT]
                             : tries->is_input_blamed ? survey->restarting
                                                      : 0;
    const bool is_left_to_others =
        json_object_get(tries->tried, note->worker) && count_untried(survey) + awaited > 0;
    ph_error ignored;
    if (survey->holders > 0 || is_left_to_others ||
        ph_tries_check(tries, survey, most, &ignored) != PH_OK)
        return PH_ANSWER_WAIT;
    return survey->crashed_alone + survey->crashed_with_others > 0 ? PH_ANSWER_ALONE : PH_ANSWER_GO;
}

ph_status ph_tries_check(const ph_tries *tries, const ph_survey *survey, unsigned most,
                         ph_error *error)
{
    const unsigned crashes = survey->crashed_alone + survey->crashed_with_others;
    if (survey->holders > 0)
        return PH_OK;
    /* If a worker crashes while running several tasks, we cannot tell which caused it. Such crashes
     * count once in total, and never fail a job on their own. */
    if (survey->crashed_alone > 0 &&
        survey->crashed_alone + (survey->crashed_with_others > 0) >= most)
        return ph_fail(error, PH_IO_ERROR, "%u worker%s died while proving this job", crashes,
                       PH_PLURAL(crashes));
    /* A sick worker fails at everything, so its faults end a job only once no other is left. */
    if (tries->proven_faults < most &&
        (tries->faults < most || count_untried(survey) + survey->untried[PH_ABSENT] > 0))
        return PH_OK;
    return ph_fail(error, tries->blames_key ? PH_BAD_KEY : PH_IO_ERROR, "gave up after %u %s: %s",
                   tries->faults, tries->faults == 1 ? "try" : "tries",
                   tries->cause ? json_string_value(tries->cause) : "out of memory");
}

void ph_tries_free(ph_tries *tries)
{
    json_decref(tries->tried);
    json_decref(tries->cause);
    *tries = (ph_tries){0};
}
