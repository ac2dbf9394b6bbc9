/* One test for each rule in docs/assay/rules.md. */
#include "made_up.h"

#include "assay/judge/stopping.h"
#include "assay/judge/sweep.h"
#include "assay/support/alloc.h"

#include <string.h>

#define TEST(name) static void name(__attribute__((unused)) void **state)
#define TOOK(...) ((sample){.wall = __VA_ARGS__})
#define ENDED(how) TOOK(1, .run.outcome = (how))
#define PRINTED(hash, seconds) TOOK(seconds, .run.output = (hash))
#define PEAK(size) TOOK(1, .mebibytes = (size))
#define SCORED(seconds, points) TOOK(seconds, .score = (points))

static void expect(const as_case *c, as_decision decision, const char *words)
{
    const as_finding found = as_judge(c).finding;
    if (found.decision != decision || !strstr(found.reason, words))
        fail_msg("expected %s with \"%s\", but found %s: %s", AS_DECISION_NAMES[decision], words,
                 AS_DECISION_NAMES[found.decision], found.reason);
}

static void expect_class(const as_case *c, as_class classification)
{
    assert_string_equal(AS_CLASS_NAMES[as_judge(c).classification], AS_CLASS_NAMES[classification]);
}

static as_case *pairs(size_t count, const char *options, sample baseline, sample candidate)
{
    as_case *c = new_case(options);
    add_pairs(c, count, baseline, candidate);
    return c;
}

static as_case *ten(const char *options, sample baseline, sample candidate)
{
    return pairs(10, options, baseline, candidate);
}

static as_case *noisy(size_t count, const char *options)
{
    as_case *c = new_case(options);
    for (size_t i = 0; i < count; i++)
        add_pairs(c, 1, TOOK(1), TOOK(i % 2 ? 0.79 : 1.19));
    return c;
}

TEST(a_time_claim_must_clear_its_margin)
{
    expect(ten("", TOOK(1), TOOK(0.98)), AS_ACCEPT,
           "faster by more than the margin of 1% and 1 ms");
    expect(ten("", TOOK(1), TOOK(0.995)), AS_REJECT, "no gain above the margin");
    expect(ten("", TOOK(1), TOOK(1.2)), AS_REJECT, "slower: wall changes by +200 ms, +20.00%");
    expect(ten("margin 5%", TOOK(1), TOOK(0.98)), AS_REJECT, "margin of 5%");
    expect(ten("margin 10ms", TOOK(10), TOOK(9.98)), AS_ACCEPT, "margin of 10 ms");
    expect(noisy(10, ""), AS_UNPROVEN, "largest slowdown that is not excluded is 24.8%");
}

TEST(no_regression_allows_its_tolerance)
{
    expect(ten("claim no-regression", TOOK(1), TOOK(1.04)), AS_ACCEPT, "not slower");
    expect(ten("claim no-regression", TOOK(1), TOOK(1.06)), AS_REJECT, "slower by more");
    expect(ten("claim no-regression tolerance 100ms", TOOK(1), TOOK(1.06)), AS_ACCEPT, "100 ms");
    expect(noisy(10, "claim no-regression"), AS_UNPROVEN, "too close to call");
}

TEST(only_default_thresholds_on_process_times_have_a_floor)
{
    expect(ten("", TOOK(0.002), TOOK(0.0015)), AS_REJECT, "no gain");
    expect(ten("margin 1%", TOOK(0.002), TOOK(0.0015)), AS_ACCEPT, "faster");
    expect(ten("claim no-regression", TOOK(0.002), TOOK(0.0025)), AS_ACCEPT, "5% or 1 ms");
    expect(ten("metric score lower-is-better score", SCORED(1, 0.002), SCORED(1, 0.0015)),
           AS_ACCEPT, "better");
    expect(ten("metric score margin 1ms", SCORED(1, 2), SCORED(1, 1)), AS_COULD_NOT_RUN,
           "must be a percentage");
}

TEST(a_fixed_count_decides_from_three_pairs_and_a_sequence_from_six)
{
    as_case *c = pairs(1, "runs 3", TOOK(55.5), TOOK(50.9 * 1.005));
    add_pairs(c, 1, TOOK(55.5 * 1.005), TOOK(50.9 * 0.995));
    expect(c, AS_UNPROVEN, "needs 3 samples");
    add_pairs(c, 1, TOOK(55.5 * 0.995), TOOK(50.9));
    expect(c, AS_ACCEPT, "-4.6 s, -8.3% of the baseline's 55.5 s");
    expect(pairs(5, "", TOOK(2), TOOK(1)), AS_UNPROVEN, "needs 6 samples");
    expect(pairs(6, "", TOOK(2), TOOK(1)), AS_ACCEPT, "faster");
}

TEST(a_metric_may_be_better_when_higher)
{
    const char *options = "metric score higher-is-better score";
    expect(ten(options, SCORED(1, 100), SCORED(1, 120)), AS_ACCEPT, "better");
    expect(ten(options, SCORED(1, 100), SCORED(1, 80)), AS_REJECT, "worse");
    expect(ten(options, SCORED(1, -100), SCORED(1, -80)), AS_ACCEPT, "better");
    expect(ten("metric score", SCORED(1, 100), TOOK(1)), AS_UNPROVEN, "measured for the candidate");
}

TEST(wrong_output_rejects_once_the_baseline_repeats_itself)
{
    expect(pairs(1, "", PRINTED(1, 2), PRINTED(2, 1)), AS_UNPROVEN, "repeat itself");
    expect(pairs(2, "", PRINTED(1, 2), PRINTED(2, 1)), AS_REJECT, "output differs");
    expect(ten("ignore-output yes", PRINTED(1, 2), PRINTED(2, 1)), AS_ACCEPT, "faster");
    expect(pairs(1, "", TOOK(2), ENDED(AS_FAILED_CHECK)), AS_REJECT, "failed the check");
}

TEST(varying_output_needs_a_check_or_a_waiver)
{
    as_case *c = ten("", PRINTED(1, 2), PRINTED(2, 1));
    add_pairs(c, 1, PRINTED(3, 2), PRINTED(4, 1));
    expect(c, AS_UNPROVEN, "own output varies");
    amend(c, "ignore-output yes");
    expect(c, AS_ACCEPT, "faster");
    c = ten("check true", PRINTED(1, 2), PRINTED(2, 1));
    add_pairs(c, 1, PRINTED(3, 2), PRINTED(4, 1));
    expect(c, AS_ACCEPT, "faster");
}

TEST(one_failure_of_the_candidate_alone_rejects)
{
    for (as_outcome outcome = AS_FAILED; outcome <= AS_OUT_OF_MEMORY; outcome++) {
        as_case *c = pairs(59, "", TOOK(2), TOOK(1));
        add_pairs(c, 1, TOOK(2), ENDED(outcome));
        expect(c, AS_REJECT, "where the baseline did not");
    }
    expect(ten("", TOOK(2), TOOK(1, .run.signs = 1U << AS_REDUCED_WORKLOAD)), AS_REJECT, "reduced");
}

TEST(shared_failures_reject_only_on_separated_rates)
{
    expect(ten("", ENDED(AS_FAILED), ENDED(AS_CRASHED)), AS_COULD_NOT_RUN, "neither arm");
    as_case *c = pairs(20, "", TOOK(2), TOOK(1));
    add_pairs(c, 2, ENDED(AS_FAILED), ENDED(AS_FAILED));
    expect(c, AS_UNPROVEN, "cannot be told apart");
    add_pairs(c, 30, TOOK(2), ENDED(AS_FAILED));
    expect(c, AS_REJECT, "beyond chance");
    c->error = as_copy("the build failed");
    expect(c, AS_COULD_NOT_RUN, "the build failed");
}

TEST(a_timeout_is_a_lower_bound_and_no_sample)
{
    as_case *c = ten("timeout 3", TOOK(2), TOOK(1));
    add_pairs(c, 5, TOOK(3, .run.outcome = AS_TIMED_OUT), TOOK(1));
    expect(c, AS_ACCEPT, "from 2 s to 1 s");
    c = ten("timeout 3", TOOK(1), TOOK(1.1));
    add_pairs(c, 5, TOOK(3, .run.outcome = AS_TIMED_OUT), TOOK(1.1));
    expect(c, AS_UNPROVEN, "lower bound");
    c = ten("timeout 3", ENDED(AS_TIMED_OUT), TOOK(1));
    expect(c, AS_UNPROVEN, "never completed");
    assert_string_equal(as_judge(c).finding.remedy.additions[0].value, "30");
}

TEST(memory_changes_only_beyond_five_percent_and_four_mebibytes)
{
    expect(ten("claim memory", PEAK(10), PEAK(7)), AS_REJECT, "does not fall");
    expect(ten("claim memory", PEAK(1000), PEAK(960)), AS_REJECT, "does not fall");
    expect_class(ten("", PEAK(1000), PEAK(960)), AS_NOT_APPLICABLE);
    expect_class(ten("", PEAK(100), PEAK(94)), AS_RESOURCE_REDUCING);
    expect(ten("claim no-regression", PEAK(7), PEAK(10)), AS_ACCEPT, "not slower");
    expect(ten("claim no-regression", PEAK(960), PEAK(1000)), AS_ACCEPT, "not slower");
}

TEST(growth_and_lost_headroom_reject_a_faster_candidate)
{
    expect(ten("", TOOK(2, .mebibytes = 100), TOOK(1, .mebibytes = 120)), AS_REJECT,
           "--allow-growth can permit");
    expect(ten("allow-growth 10%", TOOK(2, .mebibytes = 100), TOOK(1, .mebibytes = 120)), AS_REJECT,
           "beyond --allow-growth");
    expect(ten("allow-growth 32M", TOOK(2, .mebibytes = 100), TOOK(1, .mebibytes = 120)), AS_ACCEPT,
           "faster");
    as_case *c = ten("memory-limit 100M min-headroom 20%", TOOK(2, .mebibytes = 79),
                     TOOK(1, .mebibytes = 79));
    expect(c, AS_ACCEPT, "faster");
    add_pairs(c, 1, TOOK(2, .mebibytes = 79), TOOK(1, .mebibytes = 81));
    expect(c, AS_REJECT, "19 MiB, under the 20 MiB that --min-headroom");
}

TEST(a_large_gain_may_cost_a_few_mebibytes_of_plenty)
{
    const char *plenty = "memory-limit 24G";
    const sample old = TOOK(2, .mebibytes = 3);
    expect(ten(plenty, old, TOOK(1, .mebibytes = 10)), AS_ACCEPT, "faster");
    expect(ten(plenty, old, TOOK(1.9, .mebibytes = 10)), AS_REJECT, "memory grows");
    expect(ten(plenty, old, TOOK(1, .mebibytes = 40)), AS_REJECT, "memory grows");
    expect(ten("memory-limit 100M", old, TOOK(1, .mebibytes = 10)), AS_REJECT, "memory grows");
    expect(ten("memory-limit 24G allow-growth 1M", old, TOOK(1, .mebibytes = 10)), AS_REJECT,
           "beyond");
    as_case *c = ten(plenty, old, TOOK(1, .mebibytes = 10));
    c->has_first_defaults = true;
    expect(c, AS_REJECT, "memory grows");
}

TEST(noise_does_not_hide_a_large_loss_from_a_guard)
{
    as_case *c = pairs(2, "runs 3", TOOK(2, .mebibytes = 100), TOOK(1, .mebibytes = 200));
    add_pairs(c, 1, TOOK(2, .mebibytes = 100), TOOK(1, .mebibytes = 900));
    expect(c, AS_UNPROVEN, "may be noise");
    const sample old = TOOK(1, .mebibytes = 90);
    c = pairs(2, "runs 3 claim memory memory-limit 100M min-headroom 20%", old,
              TOOK(2, .mebibytes = 60));
    add_pairs(c, 1, old, TOOK(9, .mebibytes = 60));
    expect(c, AS_UNPROVEN, "too close to call");
}

TEST(a_doubt_bars_an_accept_and_excuses_no_loss)
{
    as_case *c = ten("", TOOK(2), TOOK(1));
    as_case_note_doubt(c, "a row went unread");
    expect(c, AS_UNPROVEN, "a row went unread");
    c = ten("", TOOK(1), TOOK(2));
    as_case_note_doubt(c, "a row went unread");
    expect(c, AS_REJECT, "slower");
}

TEST(capacity_needs_ten_runs_and_a_resource_as_the_cause)
{
    as_case *c = pairs(9, "claim memory", ENDED(AS_OUT_OF_MEMORY), PEAK(50));
    expect(c, AS_UNPROVEN, "too few");
    add_pairs(c, 1, ENDED(AS_OUT_OF_MEMORY), PEAK(50));
    expect(c, AS_UNPROVEN, "no output to compare with");
    c->arms[AS_BASELINE].references[0] = USUAL_OUTPUT;
    expect(c, AS_ACCEPT, "10 of 10 runs cleanly, and the baseline 0 of 10");
    expect(c, AS_ACCEPT, "slowdown is not measured");
    expect_class(c, AS_CAPACITY_ENABLING);
    expect_class(ten("", TOOK(1, .mebibytes = 9, .run.signs = 1U << AS_FALLBACK), PEAK(50)),
                 AS_CAPACITY_ENABLING);
    expect(ten("claim memory", ENDED(AS_CRASHED), PEAK(50)), AS_UNPROVEN, "no sign");
    expect(ten("claim memory implausible yes", ENDED(AS_OUT_OF_MEMORY), PEAK(50)), AS_UNPROVEN,
           "implausible");
}

TEST(intermittent_exhaustion_needs_separated_rates)
{
    as_case *c = pairs(20, "claim memory", PEAK(50), PEAK(50));
    add_pairs(c, 3, ENDED(AS_OUT_OF_MEMORY), PEAK(50));
    expect(c, AS_UNPROVEN, "3 of 23");
    add_pairs(c, 17, ENDED(AS_OUT_OF_MEMORY), PEAK(50));
    expect_class(c, AS_CAPACITY_ENABLING);
}

TEST(capacity_does_not_excuse_a_mismatch_seen_once)
{
    as_case *c = pairs(19, "claim memory", ENDED(AS_OUT_OF_MEMORY), PRINTED(2, 1));
    add_pairs(c, 1, PRINTED(1, 1), PRINTED(2, 1));
    expect(c, AS_UNPROVEN, "outputs differ");
}

TEST(only_a_margin_declared_first_protects_a_boundary)
{
    as_case *c = ten("claim memory memory-limit 100M min-headroom 20%", PEAK(90), PEAK(60));
    expect(c, AS_ACCEPT, "headroom rises from 10 MiB to 40 MiB");
    expect_class(c, AS_BOUNDARY_PROTECTING);
    c->is_edited = true;
    expect_class(c, AS_RESOURCE_REDUCING);
    c = ten("claim memory memory-limit 100M", PEAK(90), PEAK(60));
    amend(c, "min-headroom 20%");
    expect(c, AS_UNPROVEN, "predeclared");
}

TEST(a_boundary_may_cost_what_is_allowed)
{
    as_case *c = ten("claim memory memory-limit 100M min-headroom 20%", TOOK(1, .mebibytes = 90),
                     TOOK(1.085, .mebibytes = 60));
    expect(c, AS_UNPROVEN, "no --allow-slowdown");
    assert_string_equal(as_judge(c).finding.remedy.additions[0].value, "9%");
    amend(c, "allow-slowdown 9%");
    expect(c, AS_ACCEPT, "within the allowed 9%");
    amend(c, "allow-slowdown 50ms");
    expect(c, AS_REJECT, "beyond the allowed 50 ms");
}

TEST(a_mere_reduction_needs_a_benefit_and_may_cost_nothing)
{
    expect(ten("claim memory", PEAK(90), PEAK(60)), AS_UNPROVEN, "no --benefit");
    expect(ten("claim memory benefit density", PEAK(90), PEAK(60)), AS_UNPROVEN,
           "stated, not measured");
    expect(ten("claim memory benefit memory", PEAK(90), PEAK(60)), AS_UNPROVEN,
           "stated, not measured");
    const char *measured = "claim memory benefit score higher-is-better score";
    const sample old = TOOK(1, .mebibytes = 90, .score = 4);
    expect(ten(measured, old, TOOK(1, .mebibytes = 60, .score = 5)), AS_ACCEPT,
           "a measured benefit");
    expect(ten(measured, old, TOOK(1, .mebibytes = 60, .score = 4)), AS_UNPROVEN, "does not show");
    expect(ten("claim memory benefit density allow-slowdown 50%", TOOK(1, .mebibytes = 90),
               TOOK(1.1, .mebibytes = 60)),
           AS_REJECT, "10.00% slower");
    expect(ten("", TOOK(2, .mebibytes = 90), TOOK(1, .mebibytes = 60)), AS_ACCEPT, "faster");
}

TEST(a_sweep_decides_at_the_boundary_and_is_timed_below_it)
{
    as_case *sweep = new_case("claim memory allow-slowdown 10% check true");
    add_pairs(new_step(sweep), 1, TOOK(1, .mebibytes = 40), TOOK(3, .mebibytes = 20));
    add_pairs(new_step(sweep), 10, TOOK(2, .mebibytes = 80), TOOK(2.1, .mebibytes = 40));
    add_pairs(new_step(sweep), 10, ENDED(AS_OUT_OF_MEMORY), TOOK(4, .mebibytes = 80));
    add_pairs(new_step(sweep), 1, ENDED(AS_OUT_OF_MEMORY), ENDED(AS_OUT_OF_MEMORY));
    expect(sweep, AS_ACCEPT, "5.00% slower, within");
    expect_class(sweep, AS_CAPACITY_ENABLING);
    assert_ptr_equal(as_largest_completed(sweep, AS_BASELINE), &sweep->steps[1]);
    assert_ptr_equal(as_largest_completed(sweep, AS_CANDIDATE), &sweep->steps[2]);
    add_pairs(&sweep->steps[0], 2, PRINTED(USUAL_OUTPUT, 1), PRINTED(2, 1));
    expect(sweep, AS_REJECT, "output differs");
}

TEST(the_candidate_must_cancel_as_well_as_the_baseline)
{
    const as_lifecycle clean = {true, true, true, 0, 0, true};
    as_case *c = ten("lifecycle yes", TOOK(2), TOOK(1));
    as_lifecycle *candidate = &c->arms[AS_CANDIDATE].lifecycle;
    expect(c, AS_UNPROVEN, "lifecycle check is missing");
    c->arms[AS_BASELINE].lifecycle = *candidate = clean;
    expect(c, AS_ACCEPT, "faster");
    candidate->next_job_ran = false;
    expect(c, AS_REJECT, "next job fails");
    candidate->leftover_files = 1;
    expect(c, AS_REJECT, "behind: 0 and 1");
    candidate->has_stopped = false;
    expect(c, AS_REJECT, "does not stop");
}

TEST(required_evidence_must_be_there)
{
    expect(ten("require score", TOOK(2), TOOK(1)), AS_UNPROVEN, "missing: score");
    expect(ten("require score", SCORED(2, 1), SCORED(1, 1)), AS_ACCEPT, "faster");
    expect(ten("quality accuracy=1%", TOOK(2), TOOK(1)), AS_UNPROVEN, "missing: accuracy");
    expect(ten("min-headroom 20%", TOOK(2), TOOK(1)), AS_UNPROVEN, "missing: headroom");
    as_case *c = ten("require real-limit", TOOK(2), TOOK(1));
    c->limit = AS_WATCHDOG;
    expect(c, AS_UNPROVEN, "missing: real-limit");
    c->limit = AS_CGROUP_V2;
    expect(c, AS_ACCEPT, "faster");
}

TEST(quality_comes_before_speed)
{
    const char *options = "quality score=1% higher-is-better score";
    expect(ten(options, SCORED(2, 90), SCORED(1, 89.5)), AS_ACCEPT, "faster");
    expect(ten(options, SCORED(2, 90), SCORED(1, 88)), AS_REJECT, "score changes by -2");
    expect(ten("quality score=0.5", SCORED(2, 9), SCORED(3, 10)), AS_REJECT, "tolerance of 0.5");
}

TEST(arms_measured_apart_need_one_machine_and_an_attestation)
{
    as_case *c = ten("", TOOK(2), TOOK(1));
    c->is_paired = false;
    expect(c, AS_UNPROVEN, "--same-conditions");
    amend(c, "same-conditions yes");
    expect(c, AS_ACCEPT, "faster");
    c->arms[AS_BASELINE].hardware = as_copy("laptop");
    c->arms[AS_CANDIDATE].hardware = as_copy("server");
    expect(c, AS_UNPROVEN, "different machines");
}

TEST(an_unfinished_case_keeps_only_a_final_verdict)
{
    as_case *c = ten("", TOOK(2), TOOK(1));
    c->is_finished = false;
    expect(c, AS_UNPROVEN, "--resume");
    add_pairs(c, 1, TOOK(2), ENDED(AS_FAILED_CHECK));
    expect(c, AS_REJECT, "failed the check");
}

TEST(stopping_early_takes_sixty_short_pairs_or_ten_long_ones)
{
    assert_false(as_has_enough_pairs(pairs(59, "", TOOK(0.2), TOOK(0.1)), 18));
    assert_true(as_has_enough_pairs(pairs(60, "", TOOK(0.2), TOOK(0.1)), 18));
    assert_false(as_has_enough_pairs(pairs(9, "", TOOK(2), TOOK(1)), 27));
    assert_true(as_has_enough_pairs(ten("", TOOK(2), TOOK(1)), 30));
    assert_false(as_has_enough_pairs(ten("runs 11", TOOK(2), TOOK(1)), 900));
    assert_true(as_has_enough_pairs(noisy(4, "runs 4"), 8));
}

TEST(an_undecided_case_runs_to_its_budget)
{
    assert_false(as_has_enough_pairs(noisy(100, ""), 299));
    assert_false(as_has_enough_pairs(noisy(29, ""), 900));
    assert_true(as_has_enough_pairs(noisy(30, ""), 300));
    assert_false(as_has_enough_pairs(noisy(4, "max-time 11"), 8));
    assert_true(as_has_enough_pairs(noisy(5, "max-time 11"), 10));
}

TEST(the_worst_decision_prevails)
{
    assert_int_equal(as_worst_decision(AS_ACCEPT, AS_UNPROVEN), AS_UNPROVEN);
    assert_int_equal(as_worst_decision(AS_REJECT, AS_UNPROVEN), AS_REJECT);
    assert_int_equal(as_worst_decision(AS_REJECT, AS_COULD_NOT_RUN), AS_COULD_NOT_RUN);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_time_claim_must_clear_its_margin),
        cmocka_unit_test(no_regression_allows_its_tolerance),
        cmocka_unit_test(only_default_thresholds_on_process_times_have_a_floor),
        cmocka_unit_test(a_fixed_count_decides_from_three_pairs_and_a_sequence_from_six),
        cmocka_unit_test(a_metric_may_be_better_when_higher),
        cmocka_unit_test(wrong_output_rejects_once_the_baseline_repeats_itself),
        cmocka_unit_test(varying_output_needs_a_check_or_a_waiver),
        cmocka_unit_test(one_failure_of_the_candidate_alone_rejects),
        cmocka_unit_test(shared_failures_reject_only_on_separated_rates),
        cmocka_unit_test(a_timeout_is_a_lower_bound_and_no_sample),
        cmocka_unit_test(memory_changes_only_beyond_five_percent_and_four_mebibytes),
        cmocka_unit_test(growth_and_lost_headroom_reject_a_faster_candidate),
        cmocka_unit_test(a_large_gain_may_cost_a_few_mebibytes_of_plenty),
        cmocka_unit_test(noise_does_not_hide_a_large_loss_from_a_guard),
        cmocka_unit_test(a_doubt_bars_an_accept_and_excuses_no_loss),
        cmocka_unit_test(capacity_needs_ten_runs_and_a_resource_as_the_cause),
        cmocka_unit_test(intermittent_exhaustion_needs_separated_rates),
        cmocka_unit_test(capacity_does_not_excuse_a_mismatch_seen_once),
        cmocka_unit_test(only_a_margin_declared_first_protects_a_boundary),
        cmocka_unit_test(a_boundary_may_cost_what_is_allowed),
        cmocka_unit_test(a_mere_reduction_needs_a_benefit_and_may_cost_nothing),
        cmocka_unit_test(a_sweep_decides_at_the_boundary_and_is_timed_below_it),
        cmocka_unit_test(the_candidate_must_cancel_as_well_as_the_baseline),
        cmocka_unit_test(required_evidence_must_be_there),
        cmocka_unit_test(quality_comes_before_speed),
        cmocka_unit_test(arms_measured_apart_need_one_machine_and_an_attestation),
        cmocka_unit_test(an_unfinished_case_keeps_only_a_final_verdict),
        cmocka_unit_test(stopping_early_takes_sixty_short_pairs_or_ten_long_ones),
        cmocka_unit_test(an_undecided_case_runs_to_its_budget),
        cmocka_unit_test(the_worst_decision_prevails),
    };
    return cmocka_run_group_tests(tests, NULL, free_case);
}
