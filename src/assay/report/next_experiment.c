#include "assay/judge/rules.h"
#include "assay/plan/options.h"
#include "assay/report/wording.h"
#include "assay/support/alloc.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

static void print_word(FILE *out, const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_%+=:,./-";
    if (*word && !word[strspn(word, plain)]) {
        fprintf(out, " %s", word);
        return;
    }
    fputs(" '", out);
    for (; *word; word++) {
        if (*word == '\'')
            fputs("'\\''", out);
        else if (iscntrl((unsigned char)*word)) /* Keeps the command on one printable line. */
            fprintf(out, "'$'\\%03o''", (unsigned char)*word);
        else
            fputc(*word, out);
    }
    fputc('\'', out);
}

static void print_option(FILE *out, const char *name, const json_t *value)
{
    const size_t count = json_is_array(value) ? json_array_size(value) : !json_is_false(value);
    for (size_t i = 0; i < count; i++) {
        const char *text = json_is_array(value) ? as_list_text(value, i) : json_string_value(value);
        fprintf(out, " --%s", name);
        if (text)
            print_word(out, text);
    }
}

static json_t *revise_options(const as_case *c, as_remedy remedy)
{
    json_t *options = json_deep_copy(c->options);
    json_object_update_new(options, json_deep_copy(c->amendments));
    json_object_del(options, "seed");
    json_object_del(options, "stated");
    json_object_del(options, "same-conditions");
    if (remedy.pairs > 0) {
        json_object_del(options, "max-time");
        json_object_set_new(options, "runs", json_sprintf("%zu", remedy.pairs));
    }
    if (remedy.option)
        as_option_add(options, as_option_find(remedy.option), remedy.value);
    return options;
}

char *as_next_experiment(const as_verdict *verdict, double *seconds)
{
    const as_case *c = verdict->deciding;
    const as_remedy remedy = verdict->finding.remedy;
    const size_t pairs = remedy.pairs ? remedy.pairs : as_fewest_pairs(c);
    *seconds = (double)(pairs + c->plan.warmup) * as_case_pair_seconds(c);
    if (verdict->finding.decision != AS_UNPROVEN || verdict->is_unfinished)
        return NULL;
    char *text = NULL;
    size_t size = 0;
    FILE *out = as_must(open_memstream(&text, &size));
    json_t *options = revise_options(c, remedy);
    fputs("assay compare", out);
    for (const as_option *option = AS_OPTIONS; option->name; option++) {
        if (option->places & (AS_WHEN_RUNNING | AS_WHEN_COMPARING) &&
            json_object_get(options, option->name))
            print_option(out, option->name, json_object_get(options, option->name));
    }
    print_word(out, c->plan.command[AS_BASELINE] ? c->plan.command[AS_BASELINE] : "BASELINE");
    if (!c->plan.git)
        print_word(out,
                   c->plan.command[AS_CANDIDATE] ? c->plan.command[AS_CANDIDATE] : "CANDIDATE");
    json_decref(options);
    fclose(out);
    return as_must(text);
}
