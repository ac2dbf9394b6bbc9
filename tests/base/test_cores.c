#include "base/cgroup.h"
#include "base/cores.h"
#include "base/integer.h"
#include "folder.h"

#include <limits.h>

static unsigned cores_for(const char *membership)
{
    write_text("membership", membership);
    return ph_cgroup_cores("membership", "root");
}

static void a_v2_quota_rounds_up_and_nonsense_is_no_quota(void **state)
{
    (void)state;
    static const struct {
        const char *limit;
        unsigned cores;
    } cases[] = {
        {"200000 100000\n", 2},   {"200001 100000\n", 3},
        {"1000 100000\n", 1},     {"max 100000\n", UINT_MAX},
        {"100000 0\n", UINT_MAX}, {"100000\n", UINT_MAX},
        {"", UINT_MAX},           {"4294967297 1\n", UINT_MAX},
    };
    for (size_t i = 0; i < PH_LENGTH(cases); i++) {
        write_text("root/job/cpu.max", cases[i].limit);
        assert_int_equal(cores_for("0::/job\n"), cases[i].cores);
    }
}

static void the_tightest_ancestor_binds(void **state)
{
    (void)state;
    write_text("root/a/cpu.max", "300000 100000\n");
    write_text("root/a/b:1/cpu.max", "max 100000\n");
    write_text("root/a/b:1/c/cpu.max", "800000 100000\n");
    write_text("root/a/b:1/d/cpu.max", "100000 100000\n");
    assert_int_equal(cores_for("0::/a/b:1/c\n"), 3);
    assert_int_equal(cores_for("0::/a/b:1/d"), 1);
}

static void a_container_finds_its_quota_at_the_root(void **state)
{
    (void)state;
    write_text("root/cpu.max", "400000 100000\n");
    assert_int_equal(cores_for("0::/\n"), 4);
    assert_int_equal(cores_for("0::/seen/only/by/the/host\n"), 4);
}

static void a_v1_quota_comes_from_the_cpu_controller_only(void **state)
{
    (void)state;
    write_text("root/cpu/cpu.cfs_quota_us", "-1\n");
    write_text("root/cpu/cpu.cfs_period_us", "100000\n");
    write_text("root/cpu/job/cpu.cfs_quota_us", "125000\n");
    write_text("root/cpu/job/cpu.cfs_period_us", "50000\n");
    assert_int_equal(cores_for("5:memory:/other\n4:cpuacct,cpu:/job\n0::/\n"), 3);
    assert_int_equal(cores_for("5:cpuset:/job\n4:cpuacct:/job\n3:cpu:/\n"), UINT_MAX);
}

static void missing_or_malformed_membership_is_no_quota(void **state)
{
    (void)state;
    write_text("root/cpu.max", "100000 100000\n");
    assert_int_equal(ph_cgroup_cores("absent", "root"), UINT_MAX);
    assert_int_equal(cores_for("\nwords\n0:\n1:cpu"), UINT_MAX);
}

static void a_cgroup_is_found_by_its_whole_controller_name(void **state)
{
    (void)state;
    char path[PATH_MAX];
    write_text("membership", "10:name=x:/a:memory:0::/b\n4:blkio,memory:/job\n0::/scope\n");
    assert_true(ph_cgroup_find(path, "membership", "memory"));
    assert_string_equal(path, "/job");
    assert_true(ph_cgroup_find(path, "membership", ""));
    assert_string_equal(path, "/scope");
    assert_false(ph_cgroup_find(path, "membership", "io"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        folder_test(a_v2_quota_rounds_up_and_nonsense_is_no_quota),
        folder_test(the_tightest_ancestor_binds),
        folder_test(a_container_finds_its_quota_at_the_root),
        folder_test(a_v1_quota_comes_from_the_cpu_controller_only),
        folder_test(missing_or_malformed_membership_is_no_quota),
        folder_test(a_cgroup_is_found_by_its_whole_controller_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
