#include "backend/select.h"
#include "base/text.h"
#include "cli/command.h"

static void print_driver(const ph_driver *driver)
{
    static const char *const types[] = {
        [PH_DISCRETE_GPU] = "GPU",
        [PH_INTEGRATED_GPU] = "integrated GPU, which auto leaves alone",
        [PH_NOT_A_GPU] = "not a GPU, so auto leaves it alone",
        [PH_OLD_GPU] = "too old for this driver's kernels: try opencl"};
    ph_device_list list;
    ph_error error;
    if (driver->list(list.items, &list.count, &error) != PH_OK) {
        printf("%-9s none: %s\n", driver->name, error.message);
        return;
    }
    for (ph_device_info *device = list.items; device < list.items + list.count; device++) {
        ph_make_printable(device->name);
        printf("%s:%-*u %s, %s, %s\n", driver->name, 8 - (int)strlen(driver->name), device->number,
               device->name, ph_format_bytes(device->memory).text, types[device->type]);
    }
}

static proofhouse_status list_devices(cli_run *run)
{
    ph_backend_choice cpu;
    ph_error error;
    if (ph_backend_select(&cpu, "auto", &error) != PH_OK)
        return cli_result(run, PH_BAD_ARGUMENT, &error);
    const unsigned threads = proofhouse_context_threads(run->context);
    printf("%-9s the CPU, on %u thread%s\n", cpu.name, threads, PH_PLURAL(threads));
    for (size_t i = 0; i < PH_DRIVER_COUNT; i++)
        print_driver(PH_DRIVERS[i]);
    return PROOFHOUSE_OK;
}

const cli_command cli_devices = {
    .name = "devices",
    .files = "",
    .summary = "List the CPU and the devices, by the names that --backend takes.",
    .details = "For a driver that has no device, it says why.",
    .example = "",
    .run = list_devices,
};
