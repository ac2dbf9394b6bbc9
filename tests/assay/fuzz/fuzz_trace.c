/* Reads any bytes as a trace, and holds its analysis to what must be true of every trace. The bytes
 * also serve as a list of spans, which reaches tangled graphs far sooner than JSON does. */
#include "assay/trace/analysis.h"
#include "assay/trace/read.h"

#include <math.h>
#include <stdio.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static void require(bool holds)
{
    if (!holds)
        abort();
}

static void analyse(as_trace *trace)
{
    as_analysis a = as_analyse_trace(trace);
    const double observed = as_seconds_between(trace->start, trace->end);
    const double rounding = 1e-9 * observed;
    require(fabs(a.whole.critical + a.gaps - observed) <= rounding);
    require(as_estimate_gain(&a.graph, AS_NONE) == 0);
    for (uint32_t i = 0; i < a.graph.pieces.count; i++)
        require(as_own_seconds(&a.graph.pieces.at[i]) >= 0);
    if (trace->spans.count > 0) {
        const double gain = as_estimate_gain(&a.graph, trace->spans.at[0].name);
        require(gain >= 0 && gain <= observed);
    }
    json_t *view = as_view_trace(&a);
    require(json_is_array(json_object_get(view, "timeline")));
    json_decref(view);
    as_analysis_free(&a);
}

static void check(const void *bytes, size_t size)
{
    ph_input input;
    ph_error error = {""};
    as_trace trace = {0};
    if (ph_input_borrow(&input, "input", bytes, size, &error) == PH_OK &&
        as_trace_parse(&trace, &input, &error) == PH_OK) {
        analyse(&trace);
        as_trace_free(&trace);
    } else {
        require(*error.message);
    }
    ph_input_close(&input);
}

static void check_as_spans(const uint8_t *bytes, size_t size)
{
    enum { TYPE, START, LENGTH, NAMES, EVENT_BYTES, MOST_EVENTS = 40 };
    char *text = NULL;
    size_t length = 0;
    FILE *out = as_must(open_memstream(&text, &length));
    for (size_t i = 0; i < size / EVENT_BYTES && i < MOST_EVENTS; i++) {
        const uint8_t *e = bytes + EVENT_BYTES * i;
        fprintf(out,
                "{\"ph\":\"%c\",\"tid\":%d,\"cat\":\"%s\",\"ts\":%d,\"dur\":%d,\"name\":%d,"
                "\"id\":1,\"args\":{\"after\":%d}}",
                "XXXXXstf"[e[TYPE] % 8], e[TYPE] / 8 % 4, e[TYPE] < 192 ? "" : "queue",
                e[START] % 32, e[LENGTH] % 32, e[NAMES] % 8, e[NAMES] / 16);
    }
    fclose(out);
    check(text, length);
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    check(bytes, size);
    check_as_spans(bytes, size);
    return 0;
}
