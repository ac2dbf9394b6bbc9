#include "made_up.h"

#include "assay/plan/options.h"
#include "assay/support/units.h"

#include <math.h>
#include <stdio.h>

static as_record record;

static json_t *parse_options(const char *words)
{
    json_t *options = json_object();
    char name[32];
    char value[32];
    for (int used = 0; sscanf(words, "%31s %31s%n", name, value, &used) == 2; words += used)
        as_option_add(options, as_option_find(name), value);
    return options;
}

static as_case *furnish(as_case *c)
{
    c->is_paired = c->is_finished = true;
    c->memory_budget = c->plan.memory_limit;
    as_case_add_metric(c, AS_WALL, AS_SECONDS);
    as_case_add_metric(c, AS_MEMORY, AS_BYTES);
    as_case_add_metric(c, "score", "");
    return c;
}

as_case *new_case(const char *options)
{
    as_case *c = NULL;
    ph_error error;
    as_record_free(&record);
    assert_int_equal(as_record_add_case(&record, &c, parse_options(options), &error), PH_OK);
    return furnish(c);
}

as_case *new_step(as_case *sweep)
{
    as_case *c = NULL;
    ph_error error;
    assert_int_equal(as_case_add_step(sweep, &c, json_incref(sweep->options), &error), PH_OK);
    return furnish(c);
}

int free_case(void **state)
{
    (void)state;
    as_record_free(&record);
    return 0;
}

static double or_missing(double value)
{
    return value == 0 ? NAN : value;
}

static void add_sample(as_case *c, as_arm_id arm, sample s)
{
    const double values[] = {or_missing(s.wall), or_missing(s.mebibytes) * 0x1p20,
                             or_missing(s.score)};
    s.run.output = s.run.output ? s.run.output : USUAL_OUTPUT;
    as_case_add_sample(c, arm, s.run, values);
}

void add_pairs(as_case *c, size_t count, sample baseline, sample candidate)
{
    for (size_t i = 0; i < count; i++) {
        add_sample(c, AS_BASELINE, baseline);
        add_sample(c, AS_CANDIDATE, candidate);
    }
}

void amend(as_case *c, const char *options)
{
    json_t *amendments = parse_options(options);
    ph_error error;
    assert_int_equal(as_case_amend(c, amendments, &error), PH_OK);
    json_decref(amendments);
}
