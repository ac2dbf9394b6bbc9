#include "circom/container.h"

#include <stdio.h>

enum { MOST_SECTIONS = 256 };

static ph_label name_section(const ph_container_format *format, uint32_t id)
{
    ph_label label;
    if (id < PH_SECTION_LIMIT && format->section_names[id])
        snprintf(label.text, sizeof label.text, "section %u (%s)", id, format->section_names[id]);
    else
        snprintf(label.text, sizeof label.text, "section %u", id);
    return label;
}

static const char *advice(const ph_container_format *format)
{
    return format->if_truncated ? format->if_truncated : "";
}

/* Reads the section header at `*offset`, and moves past the section. */
static ph_status index_section(ph_container *container, uint64_t *offset, ph_error *error)
{
    const ph_input *input = container->input;
    uint8_t header[PH_SECTION_HEADER_BYTES];
    PH_TRY(ph_input_read(input, header, *offset, sizeof header, error));
    const uint32_t id = ph_load_u32(header);
    const ph_section section = {input, name_section(container->format, id), *offset + sizeof header,
                                ph_load_u64(header + sizeof id)};
    const bool is_known = id < PH_SECTION_LIMIT && container->format->section_names[id];
    if (section.size > input->size - section.offset && !is_known)
        return ph_fail(
            error, PH_BAD_INPUT,
            "%s has a damaged section table: at byte %s is an unknown section that would "
            "run past the end of the file",
            input->name, PH_COUNT(*offset));
    if (section.size > input->size - section.offset)
        return ph_fail(error, PH_BAD_INPUT,
                       "%s is truncated: %s should have %s bytes, but only %s remain%s",
                       input->name, section.name.text, PH_COUNT(section.size),
                       PH_COUNT(input->size - section.offset), advice(container->format));
    *offset = section.offset + section.size;
    if (id >= PH_SECTION_LIMIT)
        return PH_OK;
    if (container->sections[id].input)
        return ph_fail_section(error, &section, "appears twice");
    container->sections[id] = section;
    return PH_OK;
}

ph_status ph_container_open(ph_container *container, const ph_input *input,
                            const ph_container_format *format, ph_error *error)
{
    *container = (ph_container){.input = input, .format = format};
    PH_TRY(ph_expect_file(input, format->kind, format->role, error));
    uint8_t header[PH_FILE_HEADER_BYTES];
    PH_TRY(ph_input_read(input, header, 0, sizeof header, error));
    const uint32_t version = ph_load_u32(header + 4);
    const uint32_t count = ph_load_u32(header + 8);
    if (version > format->newest_version)
        return ph_fail(error, PH_BAD_INPUT, "%s has format version %u, and the newest known is %u",
                       input->name, version, format->newest_version);
    if (count > MOST_SECTIONS)
        return ph_fail(error, PH_BAD_INPUT, "%s is damaged: it claims to have %s sections",
                       input->name, PH_COUNT(count));
    uint64_t offset = sizeof header;
    for (uint32_t i = 0; i < count; i++) {
        if (offset == input->size && format->enough_sections > 0 && i >= format->enough_sections)
            break;
        if (input->size - offset < PH_SECTION_HEADER_BYTES)
            return ph_fail(error, PH_BAD_INPUT,
                           "%s is truncated: it ends after %u of its %u sections%s", input->name, i,
                           count, advice(format));
        PH_TRY(index_section(container, &offset, error));
    }
    return PH_OK;
}

ph_status ph_container_find(const ph_container *container, ph_section *section, uint32_t id,
                            ph_error *error)
{
    *section = container->sections[id];
    if (section->input)
        return PH_OK;
    return ph_fail(error, PH_BAD_INPUT, "%s is damaged: %s is missing", container->input->name,
                   name_section(container->format, id).text);
}

ph_status ph_section_expect(const ph_section *section, uint64_t count, size_t item_bytes,
                            ph_error *error)
{
    if (section->size % item_bytes == 0 && section->size / item_bytes == count)
        return PH_OK;
    return ph_fail_section(error, section,
                           "has %s bytes, but the file's counts call for %s items of %zu",
                           PH_COUNT(section->size), PH_COUNT(count), item_bytes);
}

ph_status ph_section_take(ph_section *section, void *out, size_t size, ph_error *error)
{
    if (size > section->size)
        return ph_fail_section(error, section, "ends too early");
    PH_TRY(ph_input_read(section->input, out, section->offset, size, error));
    section->offset += size;
    section->size -= size;
    return PH_OK;
}

ph_status ph_section_take_u32(ph_section *section, uint32_t *out, ph_error *error)
{
    return ph_section_take(section, out, sizeof *out, error);
}

ph_status ph_section_take_prime(ph_section *section, ph_curve_id *curve, ph_field_role role,
                                ph_error *error)
{
    uint32_t size = 0;
    uint64_t prime[PH_MOST_WORDS];
    PH_TRY(ph_section_take_u32(section, &size, error));
    if (size > section->size)
        return ph_fail_section(error, section, "claims a prime of %s bytes", PH_COUNT(size));
    PH_TRY(ph_section_take(section, prime, ph_min(size, sizeof prime), error));
    for (*curve = 0; *curve < PH_CURVE_COUNT; (*curve)++) {
        const ph_curve *known = &ph_curves_portable[*curve];
        const bool is_base = role == PH_BASE_FIELD;
        const uint64_t *modulus = is_base ? known->group[PH_G1]->modulus : known->fr->modulus.word;
        const size_t words = is_base ? known->base_words : PH_SCALAR_WORDS;
        if (size == words * sizeof(uint64_t) && memcmp(prime, modulus, size) == 0)
            return PH_OK;
    }
    return ph_fail(error, PH_BAD_INPUT,
                   "%s uses an unsupported prime. The curves are BN254 and BLS12-381 (circom's "
                   "--prime bn128 and --prime bls12381).",
                   section->input->name);
}

ph_status ph_container_find_points(const ph_container *container, ph_point_section *points,
                                   uint32_t id, ph_curve_id curve, ph_group_id group,
                                   uint64_t count, ph_error *error)
{
    points->group = group;
    points->point_bytes = ph_curves_portable[curve].group[group]->point_bytes;
    PH_TRY(ph_container_find(container, &points->section, id, error));
    return ph_section_expect(&points->section, count, points->point_bytes, error);
}

ph_point_section ph_point_section_slice(ph_point_section points, uint64_t first, uint64_t count)
{
    assert((first + count) * points.point_bytes <= points.section.size);
    points.section.offset += first * points.point_bytes;
    points.section.size = count * points.point_bytes;
    return points;
}

static ph_status read_points(const void *data, void *out, uint64_t first, size_t count,
                             ph_error *error)
{
    const ph_point_section *points = data;
    return ph_input_read(points->section.input, out,
                         points->section.offset + first * points->point_bytes,
                         count * points->point_bytes, error);
}

ph_point_source ph_point_section_source(const ph_point_section *points)
{
    return (ph_point_source){
        .read = read_points, .data = points, .count = points->section.size / points->point_bytes};
}

ph_status ph_point_section_read(const ph_point_section *points, ph_point *out, uint64_t index,
                                ph_error *error)
{
    *out = (ph_point){{0}};
    return read_points(points, out, index, 1, error);
}

ph_status ph_point_section_check(const ph_point_section *points, const ph_cpu *cpu,
                                 ph_point_demand demand, ph_job *job)
{
    const ph_point_source source = ph_point_section_source(points);
    const ph_status status = ph_check_points(cpu, points->group, &source, demand, job);
    if (status == PH_INVALID)
        ph_error_prefix(&job->error, "%s ", points->section.name.text);
    return status;
}
