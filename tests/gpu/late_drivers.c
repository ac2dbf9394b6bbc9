/* A driver that fails to start is tried again. No other test may start one in this process. */
#include "backend/select.h"
#include "gpu/rig.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void a_platform_that_is_installed_later_is_found(void **state)
{
    (void)state;
    ph_device_list list;
    ph_error error;
    setenv("OCL_ICD_VENDORS", "/nonexistent", 1);
    assert_int_equal(ph_find_named_devices(&list, "opencl", &error), PH_DEVICE_ERROR);
    unsetenv("OCL_ICD_VENDORS");
    if (ph_find_named_devices(&list, "opencl", &error) != PH_OK &&
        access("/etc/OpenCL/vendors/pocl.icd", F_OK) != 0)
        skip();
    assert_int_not_equal(list.count, 0);
}

static ph_status do_nothing(const ph_backend *backend, void *context, ph_job *job)
{
    (void)backend, (void)context, (void)job;
    return PH_OK;
}

/* As mock_cuda.c describes, files in the current folder control cuInit. */
static void auto_tries_again_without_delaying_a_workload(void **state)
{
    subject *s = *state;
    if (!getenv("MOCK_CUDA") || !rig_can_run())
        skip();
    char folder[] = "late-drivers-XXXXXX";
    assert_true(mkdtemp(folder) && chdir(folder) == 0);
    setenv("MOCK_CUDA_FAULTS", ".", 1);
    use_threads(s, 1);
    ph_backend_choice choice;
    assert_ok(ph_backend_open(&choice, &(ph_backend_request){.name = "auto"}, &s->job.error));
    const ph_backend *backend = choice.on_curve[PH_BN254];
    const ph_workload workload = {.rows = 1 << 17, .run = do_nothing};

    close(creat("cuInit", 0600));
    assert_ok(backend->ops->dispatch(backend, &workload, &s->job));
    if (ph_device_pool_info(choice.device_pool, 0))
        skip(); /* This machine has a real GPU, which OpenCL found. */
    assert_int_equal(rename("cuInit", "hold"), 0);
    while (access("held", F_OK) != 0) {
        assert_ok(backend->ops->dispatch(backend, &workload, &s->job));
        usleep(10000);
    }
    assert_ok(backend->ops->dispatch(backend, &workload, &s->job));
    assert_int_equal(backend->ops->device_count(backend, workload.rows, 1), 0);
    unlink("held");
    while (backend->ops->device_count(backend, workload.rows, 1) != 2)
        usleep(10000);
    ph_backend_close(&choice);
    assert_true(chdir("..") == 0 && rmdir(folder) == 0);
}

static void the_wait_doubles_from_a_second_to_about_a_minute(void **state)
{
    (void)state;
    assert_true(ph_gpu_retry_seconds(1) == 1 && ph_gpu_retry_seconds(3) == 4);
    assert_true(ph_gpu_retry_seconds(7) == 64 && ph_gpu_retry_seconds(1000) == 64);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_platform_that_is_installed_later_is_found),
        cmocka_unit_test(auto_tries_again_without_delaying_a_workload),
        cmocka_unit_test(the_wait_doubles_from_a_second_to_about_a_minute),
    };
    return RUN_ON(ON_FASTEST | ON_BN254, tests) != 0;
}
