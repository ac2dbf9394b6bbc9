#include "assay/plan/meaning.h"

#include "assay/support/pattern.h"
#include "assay/support/units.h"

#include <string.h>

#define WORD(choices) "(?<![a-z])(?:" choices ")(?![a-z])"
#define TIME_UNIT WORD("[mun]?s|\u00b5s|[mun]?secs?|(?:milli|micro|nano)?seconds")
#define PERIOD "(?:[mun]?s|sec|second|min|minute|h|hour)(?![a-z])"
#define RATE "(?:/" PERIOD "|" WORD("per|a") "[ _-]" PERIOD "|" WORD(RATE_WORDS) ")"
#define RATE_WORDS "throughput|bandwidth|[rqtf]ps|iops|ipc|[kmgt]?flops"
#define DURATION WORD("time|wall|latency|elapsed|duration|took|runtime|delay")

/* In an extract's pattern, only the words next to its first group describe the figure. */
#define GAP "(?:[ :=]|\\\\s|[*+])*"
#define BEFORE_FIGURE(words) "^[^(]*" words GAP "\\("
#define AFTER_FIGURE(words) "^[^(]*\\([^()]*?[)+*]" GAP words

typedef enum {
    ERRORS,
    ALLOCATIONS,
    SIZES,
    TIMES,
    PERCENTILES,
    MISHAPS,
    OTHER_COSTS,
    RATES,
    EITHER_WAY,
    AMOUNTS_OF_WORK,
    PRINTED_TIMES,
    PRINTED_RATES,
    VOCABULARY_COUNT
} vocabulary;

static const char *const VOCABULARIES[VOCABULARY_COUNT] = {
    [ERRORS] = "(?i)" WORD("errors|errs|error[ _-](?:rate|count)|fails|failed|failures?|timeouts|"
                           "timed[ _-]out|dropped|drops|crashes|exceptions|panics|retries|"
                           "mismatches|rejected"),
    [ALLOCATIONS] = "(?i)" WORD("m?allocs|allocations"),
    [SIZES] = "(?i)" WORD("bytes|[kmg]i?b") "|(?-i:\\bB(?:/op)?$)|alloc\\.rate\\.norm",
    [TIMES] = "(?i)" DURATION,
    [PERCENTILES] = "(?i)(?<![a-z])p9\\d",
    [MISHAPS] = "(?i)" WORD("misses|faults|error|loss"),
    [OTHER_COSTS] =
        "(?i)" TIME_UNIT "|" WORD("cpu|memory|mem|rss|cycles|instructions|cost|overhead"),
    [RATES] = "(?i)" RATE,
    [EITHER_WAY] = "(?i)" WORD("saved|savings?|speed-?up|ratio|idle|remaining|free|available|"
                               "headroom|score|efficiency|gain|between") "|alloc\\.rate$",
    [AMOUNTS_OF_WORK] = "(?i)" WORD("processed|transferred|served|handled"),
    [PRINTED_TIMES] = "(?i)" AFTER_FIGURE(TIME_UNIT) "|" BEFORE_FIGURE(DURATION),
    [PRINTED_RATES] = "(?i)" AFTER_FIGURE("[a-z]* ?" RATE) "|" BEFORE_FIGURE(RATE),
};

static bool mentions(const char *text, vocabulary which)
{
    static as_pattern *compiled[VOCABULARY_COUNT];
    if (!compiled[which])
        compiled[which] = as_pattern_compile(VOCABULARIES[which]);
    return text && as_pattern_find(compiled[which], (as_slice){text, strlen(text)}, NULL);
}

as_meaning as_meaning_of(const char *name, const char *unit, const char *pattern)
{
    const as_meaning unknown = {AS_UNKNOWN_SENSE, AS_NO_COST};
    if (mentions(name, ERRORS))
        return (as_meaning){AS_LOWER_IS_BETTER, AS_ERROR_COST};
    const bool is_rate =
        mentions(name, RATES) || mentions(unit, RATES) || mentions(pattern, PRINTED_RATES);
    const bool is_time =
        mentions(name, TIMES) || strcmp(unit, AS_SECONDS) == 0 || mentions(pattern, PRINTED_TIMES);
    const bool counts_allocations = mentions(name, ALLOCATIONS);
    if (mentions(name, EITHER_WAY) ||
        (is_rate && (is_time || counts_allocations || mentions(name, MISHAPS))))
        return unknown;
    if (is_rate)
        return (as_meaning){AS_HIGHER_IS_BETTER, AS_NO_COST};
    if (mentions(name, PERCENTILES) && (is_time || mentions(name, OTHER_COSTS)))
        return (as_meaning){AS_LOWER_IS_BETTER, AS_TAIL_COST};
    if (is_time)
        return (as_meaning){AS_LOWER_IS_BETTER, AS_NO_COST};
    if (mentions(name, AMOUNTS_OF_WORK))
        return unknown;
    if (mentions(name, SIZES) || strcmp(unit, AS_BYTES) == 0)
        return (as_meaning){AS_LOWER_IS_BETTER, AS_BYTE_COST};
    if (counts_allocations)
        return (as_meaning){AS_LOWER_IS_BETTER, AS_ALLOCATION_COST};
    return mentions(name, MISHAPS) || mentions(name, OTHER_COSTS)
               ? (as_meaning){AS_LOWER_IS_BETTER, AS_NO_COST}
               : unknown;
}
