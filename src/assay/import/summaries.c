/* Formats that are known, but that keep no samples. */
#include "assay/import/readers.h"
#include "base/integer.h"

static const struct {
    const char *pattern;
    const char *what;
    const char *flags;
    const char *file;
} SUMMARIES[] = {
    {"\u2502 +(?:sec|B|allocs)/op +\u2502|^,(?:sec|B|allocs)/op,CI\\b|^name +(?:old )?time/op\\b",
     "benchstat's table", "go test -bench . -count 10", NULL},
    {"^group {2,}\\S.*\\R----- +-", "critcmp's table", "cargo bench", "target/criterion"},
    {"^Name \\(time in \\w+\\) +\\w", "pytest-benchmark's table",
     "pytest --benchmark-json out.json", "out.json"},
    {"(?:Mean|Median) \\+- (?:std dev|MAD):", "pyperf's summary", "pyperf's option -o out.json",
     "out.json"},
    {"^\"?Benchmark\"?[,;]\"?Mode\"?[,;]|^Benchmark .* Mode +Cnt +Score\\b", "JMH's summary",
     "JMH's options -rf json -rff out.json", "out.json"},
    {"^command,(?:mean,stddev|\\w+_mean,|\\w+_unit,)|^\\| *Command *\\| *Mean\\b|"
     "^ *Time \\((?:mean \u00b1|abs \u2261)",
     "hyperfine's summary", "hyperfine --export-json out.json", "out.json"},
};

ph_status as_fail_as_summary(const as_source *source, const char *what, const char *flags,
                             const char *file)
{
    const char *name = source->text.name;
    if (!source->side->plan->suite)
        return ph_fail(source->error, PH_BAD_INPUT,
                       "%s is %s, which has no samples. Use %s, and import %s.", name, what, flags,
                       file ? file : "its output");
    if (file)
        return ph_fail(source->error, PH_BAD_INPUT,
                       "%s is %s, which has no samples. Use %s, and add --suite-file %s.", name,
                       what, flags, file);
    return ph_fail(source->error, PH_BAD_INPUT,
                   "%s is %s, which has no samples. Use %s, and let assay read its output, or name "
                   "the file that has it with --suite-file.",
                   name, what, flags);
}

ph_status as_refuse_summary(const as_source *source)
{
    for (size_t i = 0; i < PH_LENGTH(SUMMARIES); i++) {
        if (as_has(source->text.whole, SUMMARIES[i].pattern))
            return as_fail_as_summary(source, SUMMARIES[i].what, SUMMARIES[i].flags,
                                      SUMMARIES[i].file);
    }
    return PH_OK;
}
