#include "gpu/drivers/opencl_devices.h"

#include "base/integer.h"

#include <stdlib.h>

/* Queries of extensions, which older headers lack. A platform without the extension refuses them.
 */
enum {
    DEVICE_UUID_KHR = 0x106A,
    DEVICE_PCI_BUS_INFO_KHR = 0x410F,
    DEVICE_PCI_BUS_ID_NV = 0x4008,
    DEVICE_PCI_SLOT_ID_NV = 0x4009,
    DEVICE_PCI_DOMAIN_ID_NV = 0x400A,
    DEVICE_TOPOLOGY_AMD = 0x4037,
};
enum { TOPOLOGY_IS_PCIE_AMD = 1 };

#define ASK(what, out) (api->get_device_info(device, what, sizeof(out), &(out), NULL) == CL_SUCCESS)

/* As cl_device_pci_bus_info_khr. It is all zero if unknown: no card has that address. */
typedef struct {
    cl_uint domain;
    cl_uint bus;
    cl_uint device;
    cl_uint function;
} pci_address;

typedef struct {
    pci_address address;
    bool lacks_domain;
    uint8_t uuid[16];        /* All zero if unknown. */
    cl_platform_id platform; /* The last one that listed this card. */
} card;

/* Platforms and devices both give "OpenCL MAJOR.MINOR", and then anything. */
static bool is_new_enough(const char *version)
{
    char *end = NULL;
    const long major = strtol(version + strcspn(version, " "), &end, 10);
    return major > 1 || (major == 1 && *end == '.' && strtol(end + 1, NULL, 10) >= 2);
}

static void find_address(card *found, cl_device_id device, const ph_opencl_queries *api)
{
    pci_address standard;
    cl_uint bus = 0, slot = 0, domain = 0;
    struct {
        cl_uint type;
        uint8_t unused[17], bus, device, function;
    } topology;
    if (ASK(DEVICE_PCI_BUS_INFO_KHR, standard)) {
        found->address = standard;
    } else if (ASK(DEVICE_PCI_BUS_ID_NV, bus) && ASK(DEVICE_PCI_SLOT_ID_NV, slot)) {
        found->lacks_domain = !ASK(DEVICE_PCI_DOMAIN_ID_NV, domain);
        found->address = (pci_address){domain, bus, slot >> 3, slot & 7};
    } else if (ASK(DEVICE_TOPOLOGY_AMD, topology) && topology.type == TOPOLOGY_IS_PCIE_AMD) {
        found->lacks_domain = true;
        found->address = (pci_address){0, topology.bus, topology.device, topology.function};
    }
}

static card identify(cl_device_id device, cl_platform_id platform, const ph_opencl_queries *api)
{
    card found = {.platform = platform};
    find_address(&found, device, api);
    if (!ASK(DEVICE_UUID_KHR, found.uuid))
        memset(found.uuid, 0, sizeof found.uuid);
    return found;
}

/* The address comes first, because two vendors may give one card different UUIDs. */
static bool is_same_card(const card *a, const card *b)
{
    const pci_address *x = &a->address, *y = &b->address;
    if (ph_is_zero(x, sizeof *x) || ph_is_zero(y, sizeof *y))
        return !ph_is_zero(a->uuid, sizeof a->uuid) &&
               memcmp(a->uuid, b->uuid, sizeof a->uuid) == 0;
    return (a->lacks_domain || b->lacks_domain || x->domain == y->domain) && x->bus == y->bus &&
           x->device == y->device && x->function == y->function;
}

/* A known card matches at most one device of each platform. So two devices of one platform stay
 * two, whatever they report. */
static bool match_known_card(card *known, unsigned count, const card *found)
{
    for (card *other = known; other < known + count; other++) {
        if (other->platform != found->platform && is_same_card(other, found)) {
            other->platform = found->platform;
            return true;
        }
    }
    return false;
}

/* Returns how many devices the platform has, or zero if it is too old or fails. */
static unsigned list_platform(cl_device_id devices[PH_MOST_DEVICES], cl_platform_id platform,
                              const ph_opencl_queries *api)
{
    char version[1024] = "";
    cl_uint count = 0;
    if (api->get_platform_info(platform, CL_PLATFORM_VERSION, sizeof version, version, NULL) !=
            CL_SUCCESS ||
        !is_new_enough(version) ||
        api->get_devices(platform, CL_DEVICE_TYPE_ALL, PH_MOST_DEVICES, devices, &count) !=
            CL_SUCCESS)
        return 0;
    return (unsigned)ph_min(count, PH_MOST_DEVICES);
}

static bool is_usable(cl_device_id device, const ph_opencl_queries *api)
{
    char version[1024] = "";
    return ASK(CL_DEVICE_VERSION, version) && is_new_enough(version);
}

unsigned ph_find_opencl_devices(cl_device_id found[PH_MOST_DEVICES], const ph_opencl_queries *api)
{
    cl_platform_id platforms[PH_MOST_DEVICES];
    cl_uint platform_count = 0;
    if (api->get_platforms(PH_MOST_DEVICES, platforms, &platform_count) != CL_SUCCESS)
        return 0;
    card cards[PH_MOST_DEVICES];
    unsigned count = 0;
    for (cl_uint i = 0; i < ph_min(platform_count, PH_MOST_DEVICES); i++) {
        cl_device_id devices[PH_MOST_DEVICES];
        const unsigned device_count = list_platform(devices, platforms[i], api);
        for (unsigned j = 0; j < device_count && count < PH_MOST_DEVICES; j++) {
            if (!is_usable(devices[j], api))
                continue;
            cards[count] = identify(devices[j], platforms[i], api);
            if (!match_known_card(cards, count, &cards[count]))
                found[count++] = devices[j];
        }
    }
    return count;
}
