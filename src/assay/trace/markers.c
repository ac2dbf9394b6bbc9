#include "assay/trace/markers.h"

#include "base/integer.h"

#include <string.h>

static bool has_field(const as_trace_event *e, as_field field, const char *text)
{
    return strcmp(as_field_text(e, field), text) == 0;
}

/* What follows the prefix in the event's name, or null if the name does not start with it. */
static const char *name_after(const as_trace_event *e, const char *prefix)
{
    const char *name = as_field_text(e, AS_FIELD_NAME);
    return strncmp(name, prefix, strlen(prefix)) == 0 ? name + strlen(prefix) : NULL;
}

static bool is_clang_total(const as_trace_event *e)
{
    if (!name_after(e, "Total "))
        return false;
    for (uint32_t i = 0; i < e->arguments.count; i++) {
        if (strcmp(e->texts + e->arguments.at[i].key, "avg ms") == 0)
            return true;
    }
    return false;
}

/* The category of a step depends on the version of PyTorch. */
static bool is_pytorch_step(const as_trace_event *e)
{
    const char *number = name_after(e, "ProfilerStep#");
    return number && *number && !number[strspn(number, "0123456789")] &&
           (has_field(e, AS_FIELD_CATEGORY, "user_annotation") ||
            has_field(e, AS_FIELD_CATEGORY, "cpu_op") ||
            has_field(e, AS_FIELD_CATEGORY, "Operator"));
}

as_marker as_marker_of(const as_trace_event *e)
{
    if (has_field(e, AS_FIELD_CATEGORY, "Trace") && has_field(e, AS_FIELD_PROCESS, "Spans"))
        return AS_PYTORCH_RECORDING;
    if (has_field(e, AS_FIELD_CATEGORY, "overhead") && has_field(e, AS_FIELD_PROCESS, "-1"))
        return AS_PYTORCH_OVERHEAD;
    if (has_field(e, AS_FIELD_CATEGORY, "gpu_user_annotation"))
        return AS_PYTORCH_DEVICE_ANNOTATION;
    if (is_pytorch_step(e))
        return AS_PYTORCH_STEP;
    return is_clang_total(e) ? AS_CLANG_TOTAL : AS_NO_MARKER;
}

void as_note_marker(as_trace *trace, as_marker marker, uint32_t name)
{
    if (trace->markers[marker].count++ == 0)
        trace->markers[marker].example = name;
}

/* The profiler of JAX and TensorFlow shows a device's work again on several rows, each grouped in
 * another way. The work itself is on a GPU's streams, or on the "XLA Ops" of any other device. */
static bool is_xla_summary(const as_trace *trace, const as_lane *lane)
{
    static const char *const rows[] = {
        "Steps",          "XLA Modules",           "Framework Ops", "Framework Name Scope",
        "TensorFlow Ops", "TensorFlow Name Scope", "Source code",   "Launch Stats"};
    if (lane->is_async)
        return false;
    const char *process = as_trace_text(trace, trace->process_titles.at[lane->process]);
    const char *title = as_trace_text(trace, lane->title);
    if (!strstr(process, "/device:"))
        return false;
    for (size_t i = 0; i < PH_LENGTH(rows); i++) {
        if (strcmp(title, rows[i]) == 0)
            return true;
    }
    return strcmp(title, "XLA Ops") == 0 && strstr(process, "/device:GPU:");
}

/* A device that has only summary rows keeps them, as they are the only record of its work. */
static void mark_xla_summaries(as_trace *trace)
{
    const as_lane *lanes = trace->lanes.at;
    bool *is_summary = as_allocate(trace->lanes.count, sizeof *is_summary);
    bool *has_work = as_allocate(trace->process_titles.count, sizeof *has_work);
    for (uint32_t i = 0; i < trace->lanes.count; i++)
        is_summary[i] = is_xla_summary(trace, &lanes[i]);
    for (uint32_t i = 0; i < trace->spans.count; i++) {
        const uint32_t lane = trace->spans.at[i].lane;
        if (!is_summary[lane] && !lanes[lane].is_async)
            has_work[lanes[lane].process] = true;
    }
    for (uint32_t i = 0; i < trace->spans.count; i++) {
        as_span *span = &trace->spans.at[i];
        if (is_summary[span->lane] && has_work[lanes[span->lane].process])
            span->marker = AS_XLA_SUMMARY;
    }
    free(is_summary);
    free(has_work);
}

void as_set_labels_aside(as_trace *trace)
{
    mark_xla_summaries(trace);
    bool has_work = false;
    for (uint32_t i = 0; i < trace->spans.count; i++)
        has_work |= !trace->spans.at[i].marker;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < trace->spans.count; i++) {
        as_span span = trace->spans.at[i];
        if (span.marker && has_work) {
            as_note_marker(trace, span.marker, span.name);
            AS_APPEND(trace->labels, span);
        } else {
            span.marker = AS_NO_MARKER;
            trace->spans.at[kept++] = span;
        }
    }
    trace->spans.count = kept;
}
