#include "backend/select.h"

#include "backend/cpu_self_test.h"
#include "gpu/device.h"

#ifdef __x86_64__
#include <cpuid.h>
#define ON_X86(cpus) (cpus)
#else
#define ON_X86(cpus) NULL
#endif

enum { HAS_ADX = 1, HAS_AVX2 = 2, HAS_IFMA = 4 };

/* Fastest first. */
static const struct {
    const char *name;
    const ph_cpu *cpus;
    unsigned features;
    const char *feature_names;
} CANDIDATES[] = {
    {"ifma", ON_X86(ph_cpu_ifma), HAS_ADX | HAS_AVX2 | HAS_IFMA, "AVX-512 IFMA"},
    {"avx2", ON_X86(ph_cpu_avx2), HAS_ADX | HAS_AVX2, "AVX2, FMA, ADX and BMI2"},
    {"adx", ON_X86(ph_cpu_adx), HAS_ADX, "ADX and BMI2"},
    {"portable", ph_cpu_portable, 0, ""},
};

static unsigned detect_features(void)
{
#ifdef __x86_64__
    unsigned registers[4] = {0};
    __get_cpuid_count(7, 0, &registers[0], &registers[1], &registers[2], &registers[3]);
    const bool has_adx = (registers[1] & bit_ADX) && (registers[1] & bit_BMI2);
    /* The builtin also checks that the system saves the vector registers. */
    const bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    const bool has_ifma = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
                          __builtin_cpu_supports("avx512ifma");
    return (has_adx ? HAS_ADX : 0U) | (has_avx2 ? HAS_AVX2 : 0U) | (has_ifma ? HAS_IFMA : 0U);
#else
    return 0;
#endif
}

/* Most machines that run the test suite can only emulate IFMA, so the real instructions are checked
 * at each start. The other back ends need no such check. */
static bool passes_self_test(size_t candidate)
{
    const ph_cpu *cpus = CANDIDATES[candidate].cpus;
    return !(CANDIDATES[candidate].features & HAS_IFMA) ||
           (ph_cpu_self_test(&cpus[PH_BN254]) && ph_cpu_self_test(&cpus[PH_BLS12_381]));
}

ph_status ph_backend_select(ph_backend_choice *choice, const char *name, ph_error *error)
{
    const unsigned features = detect_features();
    const bool is_auto = strcmp(name, "auto") == 0;
    for (size_t i = 0; i < PH_LENGTH(CANDIDATES); i++) {
        const bool can_run = (CANDIDATES[i].features & ~features) == 0;
        if (is_auto ? !can_run || !passes_self_test(i) : strcmp(name, CANDIDATES[i].name) != 0)
            continue;
        if (!can_run)
            return ph_fail(error, PH_BAD_ARGUMENT,
                           "the %s back end needs an x86-64 processor with %s. Use auto here.",
                           name, CANDIDATES[i].feature_names);
        if (!is_auto && !passes_self_test(i))
            return ph_fail(error, PH_BAD_ARGUMENT,
                           "the %s back end fails its self-test on this processor. Use auto here.",
                           name);
        *choice = (ph_backend_choice){.name = CANDIDATES[i].name};
        for (size_t curve = 0; curve < PH_CURVE_COUNT; curve++)
            choice->on_curve[curve] = &CANDIDATES[i].cpus[curve].backend;
        return PH_OK;
    }
    return ph_fail(error, PH_BAD_ARGUMENT,
                   "there is no back end \"%.40s\". Choose " PH_BACKEND_NAMES ".", name);
}

static ph_status open_choice(ph_backend_choice *choice, const ph_backend_request *request,
                             ph_error *error)
{
    const ph_driver *driver = ph_driver_named(request->name);
    const bool is_auto = strcmp(request->name, "auto") == 0;
    if (request->device_budget > 0 && request->device_budget < PH_LEAST_DEVICE_BUDGET)
        return ph_fail(error, PH_BAD_ARGUMENT, "a device needs a budget of at least 1 MiB");
    PH_TRY(ph_backend_select(choice, driver ? "auto" : request->name, error));
    if (!driver && !is_auto)
        return PH_OK;
    ph_device_list devices = {.count = 0};
    if (driver)
        PH_TRY(ph_find_named_devices(&devices, request->name, error));
    const ph_device_pool_settings settings = {
        .cpus = (const ph_cpu *)choice->on_curve[0],
        .budget = request->device_budget,
        .is_automatic = is_auto,
        .devices = driver || request->caller_finds_gpus ? &devices : NULL};
    PH_TRY(ph_device_pool_create(&choice->device_pool, &settings, error));
    choice->name = driver ? driver->name : choice->name;
    for (ph_curve_id curve = 0; curve < PH_CURVE_COUNT; curve++)
        choice->on_curve[curve] = ph_device_pool_backend(choice->device_pool, curve);
    return PH_OK;
}

ph_status ph_backend_open(ph_backend_choice *choice, const ph_backend_request *request,
                          ph_error *error)
{
    *choice = (ph_backend_choice){0};
    const ph_status status = open_choice(choice, request, error);
    if (status != PH_OK)
        ph_backend_close(choice);
    return status;
}

void ph_backend_close(ph_backend_choice *choice)
{
    ph_device_pool_destroy(choice->device_pool);
    *choice = (ph_backend_choice){0};
}
