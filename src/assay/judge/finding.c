#include "assay/judge/finding.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const char *const AS_DECISION_NAMES[AS_DECISION_COUNT] = {"accept", "reject", "could not run",
                                                          "unproven"};

as_finding as_find(as_decision decision, as_firmness firmness, const char *format, ...)
{
    as_finding finding = {.decision = decision, .firmness = firmness};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(finding.reason, sizeof finding.reason, format, arguments);
    va_end(arguments);
    return finding;
}

static void add_once(as_remedy *remedy, const as_addition *addition)
{
    for (size_t i = 0; i < remedy->addition_count; i++) {
        if (strcmp(remedy->additions[i].option, addition->option) == 0 &&
            strcmp(remedy->additions[i].value, addition->value) == 0)
            return;
    }
    if (remedy->addition_count < AS_MOST_ADDITIONS)
        remedy->additions[remedy->addition_count++] = *addition;
}

as_finding as_with_option(as_finding finding, const char *option, const char *format, ...)
{
    as_addition addition = {.option = option};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(addition.value, sizeof addition.value, format, arguments);
    va_end(arguments);
    add_once(&finding.remedy, &addition);
    return finding;
}

as_finding as_with_advice(as_finding finding, const char *advice)
{
    char *held = finding.remedy.advice;
    const size_t length = strlen(held);
    if (!strstr(held, advice))
        snprintf(held + length, sizeof finding.remedy.advice - length, "%s%s", length ? ". " : "",
                 advice);
    return finding;
}

as_finding as_with_remedy(as_finding finding, const as_remedy *remedy)
{
    for (size_t i = 0; i < remedy->addition_count; i++)
        add_once(&finding.remedy, &remedy->additions[i]);
    if (remedy->pairs > finding.remedy.pairs)
        finding.remedy.pairs = remedy->pairs;
    return as_with_advice(finding, remedy->advice);
}

as_finding as_join(as_finding first, as_finding second)
{
    if (first.decision == AS_ACCEPT || second.decision == AS_ACCEPT)
        return first.decision == AS_ACCEPT ? second : first;
    const bool is_final = first.firmness == AS_FINAL || second.firmness == AS_FINAL;
    const as_finding both = strstr(second.reason, first.reason)
                                ? second
                                : as_find(AS_UNPROVEN, is_final ? AS_FINAL : AS_SETTLED,
                                          "%s. Also, %s", first.reason, second.reason);
    return as_with_remedy(as_with_remedy(both, &first.remedy), &second.remedy);
}

as_decision as_worst_decision(as_decision a, as_decision b)
{
    static const int severity[] = {[AS_UNPROVEN] = 1, [AS_REJECT] = 2, [AS_COULD_NOT_RUN] = 3};
    return severity[b] > severity[a] ? b : a;
}

as_finding as_worse_finding(as_finding first, as_finding second)
{
    return as_worst_decision(first.decision, second.decision) == first.decision ? first : second;
}

as_finding as_prevailing(const as_finding *findings, size_t count)
{
    as_finding worst = findings[0];
    for (size_t i = 1; i < count; i++)
        worst = worst.decision == AS_ACCEPT ? findings[i] : as_worse_finding(worst, findings[i]);
    return worst;
}
