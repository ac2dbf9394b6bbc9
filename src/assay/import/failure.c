/* Signs of failure in the text around the results. */
#include "assay/import/readers.h"

bool as_tells_of_failure(const char *text)
{
    return as_has(text,
                  "(?i)(?<!\\b0 |\\bno |\\bnone )\\b(?:failed|crashed|timed out|killed|"
                  "aborted|segfault|segmentation fault|panicked|out of memory|oom)\\b(?![:=] ?0)|"
                  "^\\W*(?:error|fatal|panic):|^\\W*(?:error|fail|failure|timeout|crash)\\W*$");
}

void as_note_failure_at(const as_source *source, size_t line)
{
    as_side_note_doubt(source->side, "%s, line %zu, tells of a failure", source->text.name,
                       line + 1);
}

ph_status as_fail_as_incomplete(const as_source *source, size_t line)
{
    return as_fail_at(source->error, &source->text, line,
                      "the benchmarks failed, so their results are incomplete");
}
