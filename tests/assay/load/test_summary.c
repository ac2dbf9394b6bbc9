/* Summaries of made-up runs, in which the right answers are known exactly. */
#include "assay/load/search.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

/* One queue. It does nothing in the last `pause` seconds of each period, counted from `phase`. */
typedef struct {
    double service;
    double delay; /* Added to each, without holding up the next. */
    double period;
    double pause;
    double phase;
} server;

typedef struct {
    as_schedule schedule;
    as_load_summary summary;
} run;

static run play(as_schedule schedule, server s)
{
    double free_at = 0;
    for (as_request *r = schedule.requests; r < schedule.requests + schedule.count; r++) {
        free_at = fmax(free_at, r->due);
        const double left = s.period > 0 ? s.period - fmod(free_at + s.phase, s.period) : INFINITY;
        free_at += s.service + (left <= s.pause ? left : 0);
        *r = (as_request){
            .due = r->due, .sent = r->due, .ended = free_at + s.delay, .fate = AS_SUCCEEDED};
    }
    return (run){schedule, as_summarise_load(&schedule)};
}

static run steady(double rate, double duration, server s)
{
    return play(as_schedule_arrivals(rate, duration, false, 0), s);
}

static void summarise_again(run *r)
{
    free(r->summary.latencies);
    r->summary = as_summarise_load(&r->schedule);
}

static void release(run r)
{
    free(r.schedule.requests);
    free(r.summary.latencies);
}

static void assert_near(double actual, double expected, double slack)
{
    if (!(fabs(actual - expected) <= slack))
        fail_msg("%g is not within %g of %g", actual, slack, expected);
}

static void a_freeze_shows_in_the_percentiles(void **state)
{
    (void)state;
    const run r =
        steady(100, 10, (server){.service = 1e-4, .period = 100, .pause = 5, .phase = 93});
    assert_near(as_latency_percentile(&r.summary, 0.75).value, 2.5, 0.05);
    assert_false(r.summary.backlog.is_growing);
    assert_in_range(r.summary.backlog.peak, 499, 501);
    assert_int_equal(r.summary.pauses.count, 1);
    assert_near(r.summary.pauses.seconds, 5, 0.02);
    release(r);
}

static void a_short_run_does_not_flatter_an_overloaded_server(void **state)
{
    (void)state;
    const run r = steady(100, 1, (server){.service = 1 / 80.0});
    assert_int_equal(r.summary.with_fate[AS_SUCCEEDED], 100);
    assert_near(r.summary.throughput, 80, 0.01);
    assert_true(r.summary.backlog.is_growing);
    assert_near(r.summary.backlog.growth, 20, 0.5);
    assert_near(r.summary.drain, 0.26, 1e-9);
    release(r);
}

static void time_out(run *r, double timeout)
{
    for (as_request *q = r->schedule.requests; q < r->schedule.requests + r->schedule.count; q++) {
        if (q->ended > q->due + timeout) {
            q->ended = q->due + timeout;
            q->fate = AS_REQUEST_TIMED_OUT;
        }
    }
    summarise_again(r);
}

static void a_timeout_hides_no_overload(void **state)
{
    (void)state;
    run capped = steady(100, 10, (server){.service = 1 / 80.0});
    time_out(&capped, 0.3);
    assert_in_range(capped.summary.backlog.peak, 30, 31);
    assert_true(capped.summary.backlog.is_growing);
    release(capped);
    run hanging = steady(100, 10, (server){.delay = 0.01});
    for (size_t i = 0; i < hanging.schedule.count; i += 10)
        hanging.schedule.requests[i].ended = INFINITY;
    time_out(&hanging, 0.3);
    assert_false(hanging.summary.backlog.is_growing);
    release(hanging);
}

static void filling_a_deep_pipeline_is_no_overload(void **state)
{
    (void)state;
    const run r = steady(100, 2, (server){.delay = 1.2});
    assert_false(r.summary.backlog.is_growing);
    assert_near(r.summary.fill, 1.2, 1e-9);
    assert_near(r.summary.steady_throughput, 100, 2);
    assert_int_equal(r.summary.pauses.count, 0);
    release(r);
    const run too_short = steady(100, 1, (server){.delay = 1.2});
    assert_true(too_short.summary.backlog.is_growing);
    release(too_short);
}

static void refills_have_a_count_a_cost_and_a_period(void **state)
{
    (void)state;
    const run r = steady(200, 5.5, (server){.service = 1e-3, .period = 1, .pause = 0.1});
    assert_int_equal(r.summary.pauses.count, 5);
    assert_near(r.summary.pauses.seconds, 0.5, 0.03);
    assert_near(r.summary.pauses.period, 1, 1e-6);
    assert_false(r.summary.backlog.is_growing);
    release(r);
}

static size_t count_overloads(double utilisation)
{
    size_t flagged = 0;
    for (uint64_t seed = 0; seed < 200; seed++) {
        const run r =
            play(as_schedule_arrivals(100, 5, true, seed), (server){.service = utilisation / 100});
        flagged += r.summary.backlog.is_growing;
        release(r);
    }
    return flagged;
}

static void poisson_noise_is_told_from_overload(void **state)
{
    (void)state;
    assert_in_range(count_overloads(0.7), 0, 1);
    assert_in_range(count_overloads(1.3), 195, 200);
}

static void poisson_gaps_are_exponential_and_seeded(void **state)
{
    (void)state;
    const as_schedule a = as_schedule_arrivals(1000, 100, true, 7);
    const as_schedule b = as_schedule_arrivals(1000, 100, true, 7);
    assert_in_range(a.count, 99000, 101000);
    assert_int_equal(a.count, b.count);
    double long_gaps = 0;
    for (size_t i = 1; i < a.count; i++) {
        assert_true(a.requests[i].due == b.requests[i].due);
        long_gaps += a.requests[i].due - a.requests[i - 1].due > 2e-3;
    }
    assert_near(long_gaps / (double)a.count, exp(-2), 0.005);
    free(a.requests);
    free(b.requests);
}

static void a_percentile_needs_its_count(void **state)
{
    (void)state;
    const double fractions[] = {0.5, 0.9, 0.95, 0.99, 0.999};
    const size_t needed[] = {6, 36, 72, 368, 3688};
    for (size_t i = 0; i < 5; i++) {
        assert_int_equal(as_values_needed(fractions[i]), needed[i]);
        for (size_t count = needed[i] - 1; count <= needed[i]; count++) {
            const run r = steady((double)count, 1, (server){.delay = 0.01});
            assert_int_equal(r.schedule.count, count);
            assert_true(!isnan(as_latency_percentile(&r.summary, fractions[i]).value) ==
                        (count == needed[i]));
            release(r);
        }
    }
}

static void errors_are_in_neither_latency_nor_throughput(void **state)
{
    (void)state;
    run r = steady(100, 10, (server){.delay = 0.005});
    for (as_request *q = r.schedule.requests; q < r.schedule.requests + r.schedule.count; q += 2)
        *q = (as_request){.due = q->due, .sent = q->due, .ended = q->due, .fate = AS_REJECTED};
    summarise_again(&r);
    assert_near(r.summary.mean_latency, 0.005, 1e-9);
    assert_near(r.summary.throughput, 50, 1e-9);
    release(r);
}

static void lag_counts_only_where_it_matters(void **state)
{
    (void)state;
    for (int is_slow_server = 0; is_slow_server < 2; is_slow_server++) {
        run r = steady(100, 10, (server){.delay = is_slow_server ? 2 : 0.03});
        for (size_t i = 0; i < r.schedule.count; i++)
            r.schedule.requests[i].sent += 0.02;
        summarise_again(&r);
        assert_near(r.summary.mean_lag, 0.02, 1e-9);
        assert_int_equal(r.summary.is_generator_behind, !is_slow_server);
        release(r);
    }
}

static double search_from(double rate, server s)
{
    const as_service_plan plan = {.duration = 4, .target = {0.99, 0.05}};
    as_search search = {0};
    while (rate > 0) {
        const run r = steady(rate, plan.duration, s);
        rate = as_search_next(&search, &r.schedule, &r.summary, &plan);
        release(r);
    }
    return search.highest_passed;
}

static void the_search_finds_the_capacity_from_either_side(void **state)
{
    (void)state;
    assert_near(search_from(10, (server){.service = 1 / 333.0}), 327, 11);
    assert_near(search_from(5000, (server){.service = 1 / 333.0}), 327, 11);
    assert_near(search_from(100, (server){.delay = 0.06}), 0, 0);
}

static void the_grid_of_a_search_makes_no_gain(void **state)
{
    (void)state;
    const server arms[] = {{.service = 1 / 98.6}, {.service = 1 / 99.1}};
    assert_true(search_from(100, arms[1]) > 1.04 * search_from(100, arms[0]));
    double totals[AS_ARM_COUNT] = {0};
    for (uint64_t round = 0; round < 50; round++) {
        for (as_arm_id arm = 0; arm < AS_ARM_COUNT; arm++)
            totals[arm] += search_from(as_draw_first_rate(100, round, arm), arms[arm]);
    }
    assert_near(totals[AS_CANDIDATE] / totals[AS_BASELINE], 99.1 / 98.6, 0.005);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_freeze_shows_in_the_percentiles),
        cmocka_unit_test(a_short_run_does_not_flatter_an_overloaded_server),
        cmocka_unit_test(a_timeout_hides_no_overload),
        cmocka_unit_test(filling_a_deep_pipeline_is_no_overload),
        cmocka_unit_test(refills_have_a_count_a_cost_and_a_period),
        cmocka_unit_test(poisson_noise_is_told_from_overload),
        cmocka_unit_test(poisson_gaps_are_exponential_and_seeded),
        cmocka_unit_test(a_percentile_needs_its_count),
        cmocka_unit_test(errors_are_in_neither_latency_nor_throughput),
        cmocka_unit_test(lag_counts_only_where_it_matters),
        cmocka_unit_test(the_search_finds_the_capacity_from_either_side),
        cmocka_unit_test(the_grid_of_a_search_makes_no_gain),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
