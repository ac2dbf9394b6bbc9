#include "jobs/history.h"

#include "base/clock.h"

#include <stdio.h>
#include <string.h>

static ph_circuit_history *find_circuit(ph_history *history, const char *name)
{
    for (size_t i = 0; i < history->circuit_count; i++) {
        if (strcmp(history->circuits[i].name, name) == 0)
            return &history->circuits[i];
    }
    return NULL;
}

static bool can_name(ph_history *history, const char *name)
{
    json_t *text = json_string(name);
    const bool is_utf8 = text != NULL;
    json_decref(text);
    const bool has_other = find_circuit(history, PH_OTHER_CIRCUITS) != NULL;
    return is_utf8 && history->circuit_count - has_other < PH_NAMED_CIRCUITS;
}

static ph_circuit_history *find_or_add_circuit(ph_history *history, const char *name)
{
    if (!find_circuit(history, name) && !can_name(history, name))
        name = PH_OTHER_CIRCUITS;
    ph_circuit_history *circuit = find_circuit(history, name);
    if (!circuit) {
        circuit = &history->circuits[history->circuit_count++];
        snprintf(circuit->name, sizeof circuit->name, "%s", name);
    }
    return circuit;
}

void ph_history_count_accepted(ph_history *history, const ph_job_record *record)
{
    find_or_add_circuit(history, record->circuit)->tally.accepted++;
}

void ph_history_count_end(ph_history *history, const ph_job_record *record)
{
    ph_circuit_history *circuit = find_or_add_circuit(history, record->circuit);
    ph_tally_add(&circuit->tally, record);
    if (record->state == PH_JOB_DONE)
        history->latencies[history->done_count++ % PH_RECENT_LATENCIES] = ph_record_age(record);
    if (record->state != PH_JOB_FAILED)
        return;
    if (record->is_unsatisfied)
        circuit->unsatisfied++;
    else
        circuit->not_proved[record->fault]++;
    ph_job_record *failure = &history->failures[history->failure_count++ % PH_RECENT_FAILURES];
    *failure = *record;
    failure->ended_at = ph_wall_seconds();
}
