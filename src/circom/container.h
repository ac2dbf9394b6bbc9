/* The container that .zkey, .wtns, .r1cs and .ptau share: a magic word, a version and numbered
 * sections, in any order. All integers are little-endian. */
#ifndef PH_CIRCOM_CONTAINER_H
#define PH_CIRCOM_CONTAINER_H

#include "base/file_kind.h"
#include "base/text.h"
#include "kernel/point_check.h"

enum { PH_SECTION_LIMIT = 16, PH_FILE_HEADER_BYTES = 12, PH_SECTION_HEADER_BYTES = 12 };

typedef struct {
    ph_file_kind kind;
    const char *role;
    uint32_t newest_version;
    const char *section_names[PH_SECTION_LIMIT];
    const char *if_truncated; /* Optional advice, which starts with a full stop. */
    /* If this is not zero, a file may end after so many sections, although it states more. */
    uint32_t enough_sections;
} ph_container_format;

/* The bytes of a section that are still to be read. */
typedef struct {
    const ph_input *input; /* Null if the file has no such section. */
    ph_label name;
    uint64_t offset;
    uint64_t size;
} ph_section;

/* Every section lies within the file. */
typedef struct {
    const ph_input *input;
    const ph_container_format *format;
    ph_section sections[PH_SECTION_LIMIT];
} ph_container;

/* Borrows the input. */
ph_status ph_container_open(ph_container *container, const ph_input *input,
                            const ph_container_format *format, ph_error *error);

/* Fails if the section is missing. */
ph_status ph_container_find(const ph_container *container, ph_section *section, uint32_t id,
                            ph_error *error);

/* Fails unless exactly `count` items remain. This is what ties a header's counts to the size of the
 * file, before anything is allocated for them. */
ph_status ph_section_expect(const ph_section *section, uint64_t count, size_t item_bytes,
                            ph_error *error);

/* These consume what they read. */
ph_status ph_section_take(ph_section *section, void *out, size_t size, ph_error *error);
ph_status ph_section_take_u32(ph_section *section, uint32_t *out, ph_error *error);

typedef enum { PH_BASE_FIELD, PH_SCALAR_FIELD } ph_field_role;

/* Takes a length and a prime, and finds the curve that has it in that role. */
ph_status ph_section_take_prime(ph_section *section, ph_curve_id *curve, ph_field_role role,
                                ph_error *error);

/* A section, or a part of one, that holds only packed points. */
typedef struct {
    ph_section section;
    ph_group_id group;
    size_t point_bytes;
} ph_point_section;

/* Fails unless the section has exactly `count` points. */
ph_status ph_container_find_points(const ph_container *container, ph_point_section *points,
                                   uint32_t id, ph_curve_id curve, ph_group_id group,
                                   uint64_t count, ph_error *error);

ph_point_section ph_point_section_slice(ph_point_section points, uint64_t first, uint64_t count);

/* Borrows `points`. */
ph_point_source ph_point_section_source(const ph_point_section *points);

ph_status ph_point_section_read(const ph_point_section *points, ph_point *out, uint64_t index,
                                ph_error *error);

/* Returns PH_INVALID if a point fails, with a message that starts with the section's name. */
ph_status ph_point_section_check(const ph_point_section *points, const ph_cpu *cpu,
                                 ph_point_demand demand, ph_job *job);

/* Sets "FILE is damaged: SECTION " followed by the formatted text. */
#define ph_fail_section(error, section, ...)                                                       \
    (ph_error_set((error), __VA_ARGS__),                                                           \
     ph_error_prefix((error), "%s is damaged: %s ", (section)->input->name, (section)->name.text), \
     PH_BAD_INPUT)

#endif
