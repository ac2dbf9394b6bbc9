#include "assay/support/pattern.h"

#include "assay/support/alloc.h"

#include <stdlib.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

struct as_pattern {
    pcre2_code *code;
    pcre2_match_data *match;
};

static pcre2_code *compile(const char *text, int *fault)
{
    PCRE2_SIZE offset = 0;
    return pcre2_compile((PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED, PCRE2_MULTILINE, fault, &offset,
                         NULL);
}

ph_status as_pattern_check(const char *text, ph_error *error)
{
    int fault = 0;
    pcre2_code *code = compile(text, &fault);
    if (code) {
        pcre2_code_free(code);
        return PH_OK;
    }
    PCRE2_UCHAR reason[128];
    pcre2_get_error_message(fault, reason, sizeof reason);
    return ph_fail(error, PH_BAD_ARGUMENT, "has a bad pattern \"%s\": %s", text, (char *)reason);
}

as_pattern *as_pattern_compile(const char *text)
{
    int fault = 0;
    as_pattern *pattern = as_allocate(1, sizeof *pattern);
    pattern->code = as_must(compile(text, &fault));
    pattern->match = as_must(pcre2_match_data_create_from_pattern(pattern->code, NULL));
    return pattern;
}

bool as_pattern_find(as_pattern *pattern, as_slice subject, as_slice *found)
{
    const int groups = pcre2_match(pattern->code, (PCRE2_SPTR)subject.start, subject.length, 0, 0,
                                   pattern->match, NULL);
    if (groups > 0 && found) {
        const PCRE2_SIZE *bounds = pcre2_get_ovector_pointer(pattern->match);
        if (groups > 1 && bounds[2] != PCRE2_UNSET)
            bounds += 2;
        *found = (as_slice){subject.start + bounds[0], bounds[1] - bounds[0]};
    }
    return groups > 0;
}

void as_pattern_free(as_pattern *pattern)
{
    if (!pattern)
        return;
    pcre2_match_data_free(pattern->match);
    pcre2_code_free(pattern->code);
    free(pattern);
}
