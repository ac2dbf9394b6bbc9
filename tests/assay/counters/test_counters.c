/* Counters on processors with several kinds of core, against a made-up sysfs and kernel. */
#include "assay/measure/counters.h"
#include "base/integer.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cmocka.h>

/* The PMU types in the made-up sysfs. An event that names no PMU has the type zero. */
enum { UNNAMED = 0, CORE = 4, ATOM = 10, LOW_POWER = 11, TYPE_COUNT };

static const struct {
    const char *name;
    int type;
} PMUS[] = {{"cpu_core", CORE}, {"cpu_atom", ATOM}, {"cpu_lowpower", LOW_POWER}};

static struct {
    char folder[64];
    uint64_t readings[TYPE_COUNT][3]; /* The count, the time enabled and the time running. */
    int errors[TYPE_COUNT];
    bool denies_kernel;
    struct {
        uint64_t config;
        int descriptor;
        int leader;
    } opened[16];
    size_t opened_count;
} kernel;

/* Replaces the C library's function. A counter is a pipe that holds its PMU's reading. */
long syscall(long number, ...) // NOLINT(readability-inconsistent-declaration-parameter-name)
{
    assert_int_equal(number, SYS_perf_event_open);
    va_list arguments;
    va_start(arguments, number);
    const struct perf_event_attr *attributes = va_arg(arguments, struct perf_event_attr *);
    (void)va_arg(arguments, int);
    (void)va_arg(arguments, int);
    const int leader = va_arg(arguments, int);
    va_end(arguments);
    const size_t type = attributes->config >> 32;
    assert_in_range(type, 0, TYPE_COUNT - 1);
    errno = kernel.denies_kernel && !attributes->exclude_kernel ? EACCES : kernel.errors[type];
    if (errno)
        return -1;
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    const size_t size = sizeof kernel.readings[type];
    assert_int_equal(write(ends[1], kernel.readings[type], size), size);
    close(ends[1]);
    const size_t i = kernel.opened_count++;
    assert_in_range(i, 0, PH_LENGTH(kernel.opened) - 1);
    kernel.opened[i].config = attributes->config;
    kernel.opened[i].descriptor = ends[0];
    kernel.opened[i].leader = leader;
    return ends[0];
}

static const char *path_of(size_t pmu, const char *file)
{
    static char path[128];
    snprintf(path, sizeof path, "%s/%s/%s", kernel.folder, PMUS[pmu].name, file);
    return path;
}

static int start(void **state)
{
    (void)state;
    memset(&kernel, 0, sizeof kernel);
    snprintf(kernel.folder, sizeof kernel.folder, "sysfs-XXXXXX");
    return mkdtemp(kernel.folder) ? 0 : -1;
}

static int finish(void **state)
{
    (void)state;
    for (size_t i = 0; i < PH_LENGTH(PMUS); i++) {
        unlink(path_of(i, "type"));
        rmdir(path_of(i, ""));
    }
    return rmdir(kernel.folder);
}

static void add_pmus(size_t count)
{
    for (size_t i = 0; i < count; i++) {
        assert_int_equal(mkdir(path_of(i, ""), 0700), 0);
        FILE *file = fopen(path_of(i, "type"), "we");
        assert_non_null(file);
        fprintf(file, "%d\n", PMUS[i].type);
        fclose(file);
    }
}

/* Makes a PMU count `value` in `running` of the command's 1,000 nanoseconds. */
static void set_reading(int type, uint64_t value, uint64_t running)
{
    memcpy(kernel.readings[type], (uint64_t[]){value, 1000, running}, sizeof kernel.readings[type]);
}

static as_event probe(const char *name)
{
    as_event event;
    assert_true(as_event_find(&event, name));
    assert_int_equal(as_event_probe_in(&event, kernel.folder), 0);
    kernel.opened_count = 0;
    return event;
}

static as_reading count(const char *name)
{
    const as_event event = probe(name);
    as_counters counters;
    as_counters_open(&counters, &event, 1);
    as_reading reading;
    as_counters_close(&counters, &reading, &(struct rusage){0});
    return reading;
}

static void assert_count(const char *name, double value, bool is_estimated)
{
    const as_reading reading = count(name);
    assert_true(reading.value == value);
    assert_int_equal(reading.is_estimated, is_estimated);
}

static void an_ordinary_processor_has_one_counter(void **state)
{
    (void)state;
    set_reading(UNNAMED, 70, 1000);
    assert_count("cycles", 70, false);
    set_reading(UNNAMED, 70, 250);
    assert_count("cycles", 280, true);
    assert_false(probe("r1a").misses_some_cores);
}

static void the_kinds_of_core_add_up_without_scaling(void **state)
{
    (void)state;
    add_pmus(2);
    set_reading(CORE, 900, 300);
    set_reading(ATOM, 50, 700);
    assert_count("cycles", 950, false);
    assert_count("LLC-load-misses", 950, false);
    assert_false(probe("cycles").misses_some_cores);
    set_reading(CORE, 0, 0);
    set_reading(ATOM, 50, 1000);
    assert_count("cycles", 50, false);
}

static void a_third_kind_of_core_counts_too(void **state)
{
    (void)state;
    add_pmus(3);
    set_reading(CORE, 900, 300);
    set_reading(ATOM, 50, 600);
    set_reading(LOW_POWER, 3, 100);
    assert_count("cycles", 953, false);
}

static void time_that_no_counter_ran_makes_an_estimate(void **state)
{
    (void)state;
    add_pmus(2);
    set_reading(CORE, 900, 300);
    set_reading(ATOM, 50, 200);
    assert_count("cycles", 1900, true);
}

static void an_event_that_one_kind_lacks_is_estimated_or_missing(void **state)
{
    (void)state;
    add_pmus(2);
    kernel.errors[ATOM] = ENOENT;
    assert_true(probe("cycles").misses_some_cores);
    set_reading(CORE, 900, 1000);
    assert_count("cycles", 900, false);
    set_reading(CORE, 900, 500);
    assert_count("cycles", 1800, true);
    set_reading(CORE, 0, 0);
    assert_true(isnan(count("cycles").value));
    kernel.errors[CORE] = ENOENT;
    as_event event;
    assert_true(as_event_find(&event, "cycles"));
    assert_int_equal(as_event_probe_in(&event, kernel.folder), ENOENT);
}

static void software_and_raw_events_are_opened_once(void **state)
{
    (void)state;
    add_pmus(2);
    set_reading(UNNAMED, 70, 1000);
    assert_count("page-faults", 70, false);
    assert_false(probe("page-faults").misses_some_cores);
    assert_count("r1a", 70, false);
    assert_true(probe("r1a").misses_some_cores);
}

static void every_kind_falls_back_to_user_space(void **state)
{
    (void)state;
    add_pmus(2);
    kernel.denies_kernel = true;
    set_reading(CORE, 900, 300);
    set_reading(ATOM, 50, 700);
    assert_true(probe("cycles").is_user_only);
    assert_count("cycles", 950, false);
}

static void instructions_are_grouped_with_the_cycles_of_their_own_pmu(void **state)
{
    (void)state;
    add_pmus(2);
    const as_event events[] = {probe("cycles"), probe("instructions")};
    as_counters counters;
    as_counters_open(&counters, events, 2);
    assert_int_equal(kernel.opened_count, 4);
    for (size_t i = 0; i < 2; i++) {
        const uint64_t pmu = (uint64_t)PMUS[i].type << 32;
        assert_int_equal(kernel.opened[i].config, pmu | PERF_COUNT_HW_CPU_CYCLES);
        assert_int_equal(kernel.opened[i].leader, -1);
        assert_int_equal(kernel.opened[2 + i].config, pmu | PERF_COUNT_HW_INSTRUCTIONS);
        assert_int_equal(kernel.opened[2 + i].leader, kernel.opened[i].descriptor);
    }
    as_counters_close(&counters, (as_reading[2]){0}, &(struct rusage){0});
    for (size_t i = 0; i < 4; i++)
        assert_int_equal(close(kernel.opened[i].descriptor), -1);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, start, finish)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(an_ordinary_processor_has_one_counter),
        TEST(the_kinds_of_core_add_up_without_scaling),
        TEST(a_third_kind_of_core_counts_too),
        TEST(time_that_no_counter_ran_makes_an_estimate),
        TEST(an_event_that_one_kind_lacks_is_estimated_or_missing),
        TEST(software_and_raw_events_are_opened_once),
        TEST(every_kind_falls_back_to_user_space),
        TEST(instructions_are_grouped_with_the_cycles_of_their_own_pmu),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
