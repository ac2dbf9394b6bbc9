/* Seeded experiments on one-second runs with default settings, stopped and judged as real ones are.
 */
#include "made_up.h"

#include "assay/judge/stopping.h"

#include <math.h>
#include <stdlib.h>

#ifdef PH_SANITIZED
enum { TRIALS = 100 };
#else
enum { TRIALS = 1000 };
#endif

typedef struct {
    const char *options;
    double ratio;
    double noise;
    double spike_rate; /* A spike doubles a run's time. */
    double drift;      /* For each run. The second of a pair is also 1% slower. */
} scenario;

typedef struct {
    size_t decisions[AS_DECISION_COUNT];
    size_t differences; /* The final interval excludes "no change". */
} totals;

static unsigned short seed[3];

static double gaussian(void)
{
    const double radius = sqrt(-2 * log(1 - erand48(seed)));
    return radius * cos(2 * M_PI * erand48(seed));
}

static double run_once(const scenario *s, size_t pair, bool is_second)
{
    const double spike = erand48(seed) < s->spike_rate ? 2 : 1;
    const double drift = 1 + s->drift * (double)(2 * pair + is_second);
    const double order = s->drift > 0 && is_second ? 1.01 : 1;
    return (1 + s->noise * gaussian()) * spike * drift * order;
}

static const as_case *run_experiment(const scenario *s)
{
    as_case *c = new_case(s->options);
    for (double elapsed = 0; !as_has_enough_pairs(c, elapsed);) {
        const bool is_baseline_second = erand48(seed) < 0.5;
        const double baseline = run_once(s, as_case_pairs(c), is_baseline_second);
        const double candidate = s->ratio * run_once(s, as_case_pairs(c), !is_baseline_second);
        add_pairs(c, 1, (sample){.wall = baseline, .mebibytes = 50},
                  (sample){.wall = candidate, .mebibytes = 50});
        elapsed += baseline + candidate;
    }
    return c;
}

static totals simulate(const char *name, scenario s)
{
    totals t = {0};
    size_t pairs = 0;
    seed[0] = seed[1] = seed[2] = 1;
    for (size_t trial = 0; trial < TRIALS; trial++) {
        const as_case *c = run_experiment(&s);
        const as_interval ratio =
            as_case_compare(c, as_case_find_metric(c, AS_WALL), AS_ALPHA).ratio;
        t.decisions[as_judge(c).finding.decision]++;
        t.differences += ratio.low > 1 || ratio.high < 1;
        pairs += as_case_pairs(c);
    }
    print_message("%s, of %d: %zu accepted, %zu rejected, %zu unproven, %zu differ; %zu pairs\n",
                  name, TRIALS, t.decisions[AS_ACCEPT], t.decisions[AS_REJECT],
                  t.decisions[AS_UNPROVEN], t.differences, pairs / TRIALS);
    return t;
}

static void assert_rare(size_t count)
{
    assert_in_range(count, 0, TRIALS / 20);
}

static void identical_arms_rarely_differ(void **state)
{
    (void)state;
    assert_rare(simulate("identical, 2% noise", (scenario){"", 1, 0.02, 0, 0}).differences);
    assert_rare(simulate("with spikes", (scenario){"", 1, 0.02, 0.05, 0}).differences);
    assert_rare(simulate("with drift", (scenario){"", 1, 0.02, 0, 0.002}).differences);
    assert_rare(simulate("with both", (scenario){"", 1, 0.02, 0.05, 0.002}).differences);
}

static void a_gain_at_the_margin_is_rarely_accepted(void **state)
{
    (void)state;
    assert_rare(simulate("1% gain", (scenario){"", 0.99, 0.02, 0, 0}).decisions[AS_ACCEPT]);
}

static void a_clear_gain_is_accepted(void **state)
{
    (void)state;
    const totals t = simulate("8% gain", (scenario){"", 0.92, 0.02, 0, 0});
    assert_rare(TRIALS - t.decisions[AS_ACCEPT]);
}

static void the_gate_tells_noise_from_a_slowdown(void **state)
{
    (void)state;
    const char *gate = "claim no-regression";
    const totals same = simulate("gate, identical", (scenario){gate, 1, 0.05, 0, 0});
    const totals slower = simulate("gate, 15% slower", (scenario){gate, 1.15, 0.05, 0, 0});
    assert_rare(TRIALS - same.decisions[AS_ACCEPT]);
    assert_rare(TRIALS - slower.decisions[AS_REJECT]);
}

enum { BENCHMARKS = 100, IMPORTED_SAMPLES = 6 };

/* A suite's case either has six samples of each arm from a file, or runs until it is decided. */
static as_decision judge_benchmark(double ratio, double noise, bool is_imported)
{
    as_case *c = new_case("claim no-regression same-conditions yes");
    c->record_size = BENCHMARKS;
    c->is_paired = !is_imported;
    for (size_t pairs = 0;
         is_imported ? pairs < IMPORTED_SAMPLES : !as_has_enough_pairs(c, 10 * (double)pairs);
         pairs++) {
        const double baseline = 1 + noise * gaussian();
        add_pairs(c, 1, (sample){.wall = baseline},
                  (sample){.wall = ratio * (1 + noise * gaussian())});
    }
    return as_judge(c).finding.decision;
}

static void expect_few_rejections(size_t suites, double noise, bool is_imported)
{
    size_t rejected = 0;
    for (size_t suite = 0; suite < suites; suite++) {
        bool is_rejected = false;
        for (size_t i = 0; i < BENCHMARKS; i++)
            is_rejected |= judge_benchmark(1, noise, is_imported) == AS_REJECT;
        rejected += is_rejected;
    }
    print_message("%s, %.0f%% noise: %zu of %zu unchanged suites rejected\n",
                  is_imported ? "imported" : "run", 100 * noise, rejected, suites);
    assert_in_range(rejected, 0, suites / 20);
}

static void an_unchanged_suite_is_rarely_rejected(void **state)
{
    (void)state;
    seed[0] = seed[1] = seed[2] = 2;
    expect_few_rejections(TRIALS / 2, 0.15, true);
    expect_few_rejections(TRIALS / 20, 0.15, false);
}

static void one_regression_in_a_suite_is_found(void **state)
{
    (void)state;
    seed[0] = seed[1] = seed[2] = 3;
    for (int is_imported = 0; is_imported < 2; is_imported++) {
        size_t found = 0;
        for (size_t trial = 0; trial < TRIALS; trial++)
            found += judge_benchmark(1.15, 0.03, is_imported) == AS_REJECT;
        print_message("%s: 15%% slower found in %zu of %d suites\n",
                      is_imported ? "imported" : "run", found, TRIALS);
        assert_rare(TRIALS - found);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(identical_arms_rarely_differ),
        cmocka_unit_test(a_gain_at_the_margin_is_rarely_accepted),
        cmocka_unit_test(a_clear_gain_is_accepted),
        cmocka_unit_test(the_gate_tells_noise_from_a_slowdown),
        cmocka_unit_test(an_unchanged_suite_is_rarely_rejected),
        cmocka_unit_test(one_regression_in_a_suite_is_found),
    };
    return cmocka_run_group_tests(tests, NULL, free_case);
}
