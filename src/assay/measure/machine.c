#include "assay/measure/machine.h"

#include "assay/measure/cgroup.h"
#include "assay/support/alloc.h"
#include "assay/support/kernel_files.h"
#include "base/cores.h"

#include <math.h>
#include <string.h>
#include <sys/utsname.h>

#define CPU_FOLDER "/sys/devices/system/cpu/cpu0"

/* A change in one of these during a case is a deviation. */
static const struct {
    const char *name;
    const char *folder;
    const char *file;
} STATES[] = {
    {"frequency governor", CPU_FOLDER, "cpufreq/scaling_governor"},
    {"frequency boost", "/sys/devices/system/cpu", "cpufreq/boost"},
    {"mains power", "/sys/class/power_supply", "AC/online"},
    {"thermal throttling events", CPU_FOLDER, "thermal_throttle/package_throttle_count"},
    {"transparent huge pages", "/sys/kernel/mm", "transparent_hugepage/enabled"},
};

static double installed_memory(void)
{
    return 1024 * as_number_after(as_read_kernel_file("/proc", "meminfo").text, "MemTotal:");
}

char *as_describe_hardware(void)
{
    struct utsname system = {0};
    uname(&system);
    const as_kernel_text model =
        as_line_after(as_read_kernel_file("/proc", "cpuinfo").text, "model name");
    const unsigned cores = ph_usable_cores();
    return as_format("%s, %u core%s, %.0f GiB", *model.text ? model.text : system.machine, cores,
                     cores == 1 ? "" : "s", ceil(installed_memory() / 0x1p30));
}

double as_usable_memory(void)
{
    return fmin(as_own_memory_limit(), installed_memory());
}

double as_available_memory(void)
{
    return fmin(as_own_memory_limit(),
                1024 *
                    as_number_after(as_read_kernel_file("/proc", "meminfo").text, "MemAvailable:"));
}

static const char *or_not_measured(const char *text)
{
    return *text ? text : "not measured";
}

void as_note_machine(as_case *c)
{
    struct utsname system = {0};
    uname(&system);
    as_kernel_text release =
        as_line_after(as_read_kernel_file("/etc", "os-release").text, "PRETTY_NAME=\"");
    release.text[strcspn(release.text, "\"")] = '\0';
    as_case_note_condition(c, "software", "%s, %s %s, assay %s", or_not_measured(release.text),
                           system.sysname, system.release, PH_VERSION);
    const as_kernel_text driver = as_read_kernel_file("/sys/module/nvidia", "version");
    as_case_note_condition(c, "GPU driver", "%s", or_not_measured(driver.text));
    for (size_t i = 0; i < sizeof STATES / sizeof *STATES; i++) {
        const as_kernel_text state = as_read_kernel_file(STATES[i].folder, STATES[i].file);
        as_case_note_condition(c, STATES[i].name, "%s", or_not_measured(state.text));
    }
    const as_kernel_text heat = as_read_kernel_file("/sys/class/thermal", "thermal_zone0/temp");
    if (*heat.text)
        as_case_note_condition(c, "temperature", "%.0f °C", as_number_after(heat.text, "") / 1000);
    else
        as_case_note_condition(c, "temperature", "not measured");
    as_case_note_condition(c, "load average at the start", "%.2f",
                           as_number_after(as_read_kernel_file("/proc", "loadavg").text, ""));
}

void as_note_machine_changes(as_case *c)
{
    for (size_t i = 0; i < sizeof STATES / sizeof *STATES; i++) {
        const as_kernel_text now = as_read_kernel_file(STATES[i].folder, STATES[i].file);
        const char *before = json_string_value(json_object_get(c->conditions, STATES[i].name));
        if (before && strcmp(before, or_not_measured(now.text)) != 0)
            as_case_note_deviation(c, "During the run, %s went from %s to %s.", STATES[i].name,
                                   before, or_not_measured(now.text));
    }
}
