#include "base/file_kind.h"

#include "base/integer.h"
#include "base/unicode.h"

enum { SAMPLE_BYTES = 256 };

#define SIGNATURE(bytes) bytes, sizeof(bytes) - 1

static const struct {
    const char *bytes;
    size_t size;
    ph_file_identity identity;
} SIGNATURES[] = {
    {SIGNATURE("zkey"), {PH_FILE_ZKEY, "a proving key (.zkey)"}},
    {SIGNATURE("wtns"), {PH_FILE_WTNS, "a witness (.wtns)"}},
    {SIGNATURE("r1cs"), {PH_FILE_R1CS, "a circuit (.r1cs)"}},
    {SIGNATURE("ptau"), {PH_FILE_PTAU, "a powers-of-tau file (.ptau)"}},
    {SIGNATURE("\0asm"), {PH_FILE_WASM, "a witness generator (.wasm)"}},
    {SIGNATURE("pragma circom"), {PH_FILE_FOREIGN, "circom source code"}},
    {SIGNATURE("\x1f\x8b"), {PH_FILE_FOREIGN, "compressed with gzip"}},
    {SIGNATURE("PK\3\4"), {PH_FILE_FOREIGN, "a zip archive"}},
    {SIGNATURE("version https://git-lfs"), {PH_FILE_FOREIGN, "a Git LFS pointer"}},
    {SIGNATURE("<"), {PH_FILE_FOREIGN, "a web page or XML"}},
};

/* Looks past a byte-order mark, blanks and the zero bytes of UTF-16. */
static size_t first_character(const uint8_t *bytes, size_t size)
{
    static const char skipped[] = " \t\r\n";
    size_t i = ph_byte_order_mark_size(bytes, size);
    while (i < size && memchr(skipped, bytes[i], sizeof skipped))
        i++;
    return i;
}

static bool starts_like_json(const uint8_t *bytes, size_t size)
{
    const size_t i = first_character(bytes, size);
    if (i == size) /* Blank lines may have filled the whole sample. */
        return size == SAMPLE_BYTES && memchr(bytes, '\n', size);
    const bool is_null = size - i >= 4 && memcmp(bytes + i, "null", 4) == 0;
    return is_null || bytes[i] == '{' || bytes[i] == '[';
}

/* The output starts with its counts of partitions and of challenges, and the first proof in tree D:
 * variant 0, a root, a leaf, the number of levels, and the first level's one sibling. */
static bool starts_like_bincode_phase1(const uint8_t *bytes, size_t size)
{
    enum { CHALLENGES = 8, VARIANT = 16, LEVELS = VARIANT + 4 + 2 * 32, SIBLINGS = LEVELS + 8 };
    return size >= SIBLINGS + 8 && ph_load_u64(bytes) - 1 < UINT8_MAX &&
           ph_load_u64(bytes + CHALLENGES) - 1 < UINT8_MAX && ph_load_u32(bytes + VARIANT) == 0 &&
           ph_load_u64(bytes + LEVELS) - 1 < 64 && ph_load_u64(bytes + SIBLINGS) == 1;
}

/* filecoin-proofs-api puts two 32-bit variants first: the type of proof, and the sector's size. */
static bool is_bincode_phase1(const uint8_t *bytes, size_t size)
{
    return starts_like_bincode_phase1(bytes, size) ||
           (size >= 8 && ph_load_u32(bytes) <= UINT8_MAX &&
            starts_like_bincode_phase1(bytes + 8, size - 8));
}

ph_status ph_identify_file(ph_file_identity *identity, const ph_input *input, ph_error *error)
{
    uint8_t start[SAMPLE_BYTES];
    const size_t size = ph_min(input->size, sizeof start);
    PH_TRY(ph_input_read(input, start, 0, size, error));
    if (is_bincode_phase1(start, size))
        *identity = (ph_file_identity){PH_FILE_BINCODE_PHASE1,
                                       "an output of seal commit phase 1 in bincode"};
    else if (starts_like_json(start, size))
        *identity = (ph_file_identity){PH_FILE_JSON, "JSON"};
    else
        *identity = (ph_file_identity){PH_FILE_UNKNOWN, size ? "in an unknown format" : "empty"};
    for (size_t i = 0; i < PH_LENGTH(SIGNATURES); i++) {
        if (size >= SIGNATURES[i].size &&
            memcmp(start, SIGNATURES[i].bytes, SIGNATURES[i].size) == 0)
            *identity = SIGNATURES[i].identity;
    }
    return PH_OK;
}

ph_status ph_is_json_list(bool *is_list, const ph_input *input, ph_error *error)
{
    uint8_t start[SAMPLE_BYTES];
    const size_t size = ph_min(input->size, sizeof start);
    PH_TRY(ph_input_read(input, start, 0, size, error));
    const size_t i = first_character(start, size);
    *is_list = i < size && start[i] == '[';
    return PH_OK;
}

ph_status ph_expect_file(const ph_input *input, ph_file_kind kind, const char *role,
                         ph_error *error)
{
    ph_file_identity found;
    PH_TRY(ph_identify_file(&found, input, error));
    if (found.kind == kind)
        return PH_OK;
    const char *advice = "";
    if (kind == PH_FILE_WTNS && found.kind == PH_FILE_JSON)
        advice = ". `proofhouse wtns calculate` makes one from a circuit's input.";
    else if (kind == PH_FILE_ZKEY && found.kind == PH_FILE_JSON)
        advice = ". Are the arguments in the right order? If it is a key of snarkjs before 0.3, "
                 "`proofhouse zkey import json` converts it.";
    else if (kind == PH_FILE_JSON && found.kind == PH_FILE_ZKEY)
        advice = ". Are the arguments in the right order? If a verification key is wanted, "
                 "`proofhouse export-vk` makes it.";
    else if (found.kind <= PH_FILE_JSON)
        advice = ". Are the arguments in the right order?";
    return ph_fail(error, PH_BAD_INPUT, "%s is %s, where %s was expected%s", input->name,
                   found.description, role, advice);
}
