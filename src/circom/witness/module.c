#include "circom/witness/module.h"

#include "base/file_kind.h"
#include "base/text.h"
#include "circom/witness/element.h"

#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>

/* The stack has room for every function at once, and this much more for recursion. */
enum { RECURSION_BYTES = 8 << 20 };
/* A function reserves its stack within this many instructions. */
enum { PROLOGUE_LENGTH = 12 };
enum { TEMPLATE_NAME_BYTES = 240 };
/* An entry is a name's hash, its first signal and, from circom 2.0.4, its length. */
enum { SHORT_ENTRY_BYTES = 12, ENTRY_BYTES = 16 };

/* What hash_arithmetic gives for every version from 2.0.0 to 2.2.3. */
static const uint64_t ARITHMETIC_HASHES[PH_CURVE_COUNT] = {
    [PH_BN254] = 0x73825ced84d3929d,
    [PH_BLS12_381] = 0xd5ebc5e4e2842e9d,
};

static const uint64_t FNV_BASIS = 0xcbf29ce484222325;

static uint64_t fnv_step(uint64_t hash, uint64_t value)
{
    return (hash ^ value) * 0x100000001b3;
}

ph_status ph_refuse_damaged_module(const ph_module *module, ph_error *error)
{
    return ph_fail(error, PH_BAD_KEY,
                   "%s is damaged, or has been changed since circom wrote it. Use the .wasm as "
                   "circom 2.0.0 to 2.2.3 made it, with no optimiser.",
                   module->name);
}

/* Finds facts in the runtime's code. Once something is missing, it only gives zeros. */
typedef struct {
    const ph_wasm *wasm;
    bool has_failed;
} scanner;

static uint32_t exported(scanner *s, const char *name)
{
    uint32_t function = 0;
    s->has_failed |= !ph_wasm_find_export(&function, s->wasm, name);
    return function;
}

static ph_wasm_reader body_of(scanner *s, uint32_t function)
{
    s->has_failed |= function < s->wasm->import_count || function >= s->wasm->function_count;
    return s->has_failed ? (ph_wasm_reader){0} : ph_wasm_body(NULL, s->wasm, function);
}

/* The function's 32-bit constant of this position, counting from 0. */
static uint32_t constant_in(scanner *s, uint32_t function, unsigned position)
{
    for (ph_wasm_reader body = body_of(s, function); body.at != body.end;) {
        const ph_wasm_instruction next = ph_wasm_read_instruction(&body);
        if (next.opcode == PH_WASM_CONST && position-- == 0)
            return next.immediate;
    }
    s->has_failed = true;
    return 0;
}

static const uint8_t *data_at(scanner *s, uint32_t address, uint64_t size)
{
    const uint8_t *data = ph_wasm_data(s->wasm, address, size);
    s->has_failed |= !data;
    return data;
}

/* Calls are counted from the first field function, because the number of imports varies. */
static uint64_t hash_arithmetic(scanner *s)
{
    const uint32_t first = s->wasm->import_count;
    uint64_t hash = FNV_BASIS;
    for (uint32_t i = 0; i < PH_FIELD_FUNCTIONS; i++) {
        for (ph_wasm_reader body = body_of(s, first + i); body.at != body.end;) {
            const ph_wasm_instruction next = ph_wasm_read_instruction(&body);
            const uint32_t immediate = next.immediate - (next.opcode == PH_WASM_CALL ? first : 0);
            hash = fnv_step(hash, (uint64_t)immediate << 8 | next.opcode);
        }
    }
    return hash;
}

static ph_status find_curve(ph_module *module, scanner *s, ph_error *error)
{
    const size_t words = constant_in(s, exported(s, "getFieldNumLen32"), 0);
    const uint8_t *prime = data_at(s, constant_in(s, exported(s, "getRawPrime"), 0), 4 * words);
    if (s->has_failed)
        return ph_refuse_damaged_module(module, error);
    for (ph_curve_id id = 0; id < PH_CURVE_COUNT; id++) {
        const ph_scalar *modulus = &ph_curves_portable[id].fr->modulus;
        if (4 * words != sizeof *modulus || memcmp(prime, modulus, sizeof *modulus) != 0)
            continue;
        module->curve = id;
        return hash_arithmetic(s) == ARITHMETIC_HASHES[id]
                   ? PH_OK
                   : ph_refuse_damaged_module(module, error);
    }
    return ph_fail(error, PH_BAD_KEY,
                   "%s was compiled for another prime than bn128 or bls12381, which are the two "
                   "that Groth16 can prove here. Give circom one of those with --prime.",
                   module->name);
}

static void find_version(ph_module *module, scanner *s)
{
    uint32_t minor = 0;
    const bool has_version = ph_wasm_find_export(&minor, s->wasm, "getMinorVersion");
    module->may_read_stale_stack = !has_version;
    if (has_version)
        snprintf(module->version, sizeof module->version, "2.%u.%u",
                 constant_in(s, minor, 0) % 1000,
                 constant_in(s, exported(s, "getPatchVersion"), 0) % 1000);
    else
        snprintf(module->version, sizeof module->version, "2.0.7 or earlier");
}

/* The functions that are not exported have fixed places beside those that are. */
static void find_runtime(ph_module *module, scanner *s)
{
    const uint32_t next_character = exported(s, "getMessageChar");
    ph_runtime *runtime = &module->runtime;
    module->init = exported(s, "init");
    *runtime = (ph_runtime){.raise = PH_NO_FUNCTION,
                            .end_log = PH_NO_FUNCTION,
                            .reserve = module->init - 1,
                            .log_value = next_character - 1,
                            .log_text = PH_NO_FUNCTION,
                            .name_error = next_character + 1};
    s->has_failed |= !ph_wasm_find_import(&runtime->raise, s->wasm, "exceptionHandler");
    module->first_own = next_character + 2;
    if (ph_wasm_find_import(&runtime->end_log, s->wasm, "writeBufferMessage"))
        runtime->log_text = module->first_own++;
    module->message = constant_in(s, next_character, 0);
    module->template_names = constant_in(s, runtime->name_error, 0);
    s->has_failed |= module->init >= s->wasm->function_count;
}

/* setInputSignal ends by running the main template, on a constant address. */
static void find_main(ph_module *module, scanner *s)
{
    ph_wasm_instruction previous = {0};
    for (ph_wasm_reader body = body_of(s, exported(s, "setInputSignal")); body.at != body.end;) {
        const ph_wasm_instruction next = ph_wasm_read_instruction(&body);
        if (next.opcode == PH_WASM_CALL && next.immediate >= module->first_own &&
            next.immediate < s->wasm->function_count && previous.opcode == PH_WASM_CONST) {
            module->main = next.immediate;
            module->main_component = previous.immediate;
            return;
        }
        previous = next;
    }
    s->has_failed = true;
}

static uint32_t entry_field(const ph_module *module, uint32_t entry, size_t offset)
{
    return ph_load_u32(module->input_map + (size_t)entry * module->input_entry_bytes + offset);
}

static uint64_t entry_hash(const ph_module *module, uint32_t entry)
{
    return ph_load_u64(module->input_map + (size_t)entry * module->input_entry_bytes);
}

/* The lowest first signal of an input that is at least `least`, or else `none`. */
static uint32_t next_input(const ph_module *module, uint32_t least, uint32_t none)
{
    for (uint32_t i = 0; i < module->input_map_size; i++) {
        const uint32_t first = entry_field(module, i, 8);
        const bool is_empty =
            module->input_entry_bytes == ENTRY_BYTES && entry_field(module, i, 12) == 0;
        if (entry_hash(module, i) != 0 && !is_empty && first >= least && first < none)
            none = first;
    }
    return none;
}

static void find_signals(ph_module *module, scanner *s)
{
    const uint32_t get_witness = exported(s, "getWitness"), find_input = module->init + 1;
    module->wire_count = constant_in(s, exported(s, "getWitnessSize"), 0);
    module->wire_signals =
        data_at(s, constant_in(s, get_witness, 0), (uint64_t)module->wire_count * 4);
    module->signals = constant_in(s, get_witness, 3);
    module->input_count = constant_in(s, module->init, 1);
    module->input_map_size = constant_in(s, find_input, 0) + 1;
    module->input_entry_bytes = constant_in(s, find_input, 2);
    module->input_map = data_at(s, constant_in(s, find_input, 1),
                                (uint64_t)module->input_map_size * module->input_entry_bytes);
    s->has_failed |=
        module->wire_count == 0 || module->input_map_size == 0 ||
        (module->input_entry_bytes != ENTRY_BYTES &&
         (module->input_entry_bytes != SHORT_ENTRY_BYTES || module->input_map_size > 256));
    if (s->has_failed)
        return;
    module->first_input = module->input_count > 0 ? next_input(module, 0, UINT32_MAX) : 0;
    uint64_t signal_count = (uint64_t)module->first_input + module->input_count;
    for (size_t i = 0; i < module->wire_count; i++)
        signal_count = ph_max(signal_count, ph_load_u32(module->wire_signals + 4 * i) + 1ULL);
    s->has_failed |= module->signals + signal_count * sizeof(ph_element) > s->wasm->memory_bytes;
}

static uint64_t stack_of(const ph_module *module, uint32_t function)
{
    ph_wasm_reader body = ph_wasm_body(NULL, &module->wasm, function);
    ph_wasm_instruction previous = {0};
    for (unsigned i = 0; i < PROLOGUE_LENGTH; i++) {
        const ph_wasm_instruction next = ph_wasm_read_instruction(&body);
        if (next.opcode == PH_WASM_CALL && next.immediate == module->runtime.reserve)
            return previous.immediate;
        previous = next;
    }
    return 0;
}

static ph_status refuse_foreign(const ph_module *module, ph_error *error)
{
    if (ph_wasm_find_export(&(uint32_t){0}, &module->wasm, "getNVars"))
        return ph_fail(error, PH_BAD_KEY,
                       "%s was made by circom 1, whose modules cannot be run here. Compile the "
                       "circuit with circom 2, or make the .wtns with snarkjs.",
                       module->name);
    return ph_fail(error, PH_BAD_KEY,
                   "%s is a WebAssembly module, but circom did not make it. `circom --wasm` puts "
                   "the witness generator in NAME_js/NAME.wasm.",
                   module->name);
}

static ph_status recognize(ph_module *module, ph_error *error)
{
    ph_wasm *wasm = &module->wasm;
    if (!ph_wasm_open(wasm, module->bytes.data, module->bytes.size))
        return ph_fail(error, PH_BAD_KEY, "%s is truncated or damaged: a section is not whole",
                       module->name);
    if (!ph_wasm_find_export(&(uint32_t){0}, wasm, "setInputSignal"))
        return refuse_foreign(module, error);
    const ph_status status = ph_wasm_index(wasm, error);
    if (status != PH_OK)
        return status == PH_BAD_INPUT ? ph_refuse_damaged_module(module, error) : status;
    scanner s = {.wasm = wasm};
    PH_TRY(find_curve(module, &s, error));
    find_version(module, &s);
    find_runtime(module, &s);
    find_main(module, &s);
    find_signals(module, &s);
    if (s.has_failed)
        return ph_refuse_damaged_module(module, error);
    uint64_t bytes = wasm->memory_bytes + RECURSION_BYTES;
    for (uint32_t function = module->first_own; function < wasm->function_count; function++)
        bytes += stack_of(module, function);
    module->memory_bytes = ph_min(bytes, UINT32_MAX);
    return module->memory_bytes >= wasm->memory_bytes ? PH_OK
                                                      : ph_refuse_damaged_module(module, error);
}

static ph_status read_module(ph_module *module, const ph_input *file, ph_error *error)
{
    const ph_status status =
        ph_expect_file(file, PH_FILE_WASM, "a witness generator (.wasm)", error);
    if (status != PH_OK)
        return status == PH_BAD_INPUT ? PH_BAD_KEY : status;
    if (file->size > PH_LARGEST_MODULE)
        return ph_fail(error, PH_BAD_KEY, "%s has %s, and a module may have at most %s", file->name,
                       ph_format_bytes(file->size).text, ph_format_bytes(PH_LARGEST_MODULE).text);
    module->name = strdup(file->name);
    if (!module->name)
        return ph_fail_memory(error);
    PH_TRY(ph_buffer_create(&module->bytes, file->size, 1, error));
    PH_TRY(ph_input_read(file, module->bytes.data, 0, file->size, error));
    return recognize(module, error);
}

ph_status ph_module_open(ph_module *module, const ph_input *file, ph_error *error)
{
    *module = (ph_module){0};
    const ph_status status = read_module(module, file, error);
    if (status != PH_OK)
        ph_module_close(module);
    return status;
}

void ph_module_close(ph_module *module)
{
    ph_wasm_close(&module->wasm);
    ph_buffer_free(&module->bytes);
    free(module->name);
    *module = (ph_module){0};
}

ph_module_hash ph_hash_module(const ph_module *module)
{
    ph_module_hash hash;
    uint8_t bytes[sizeof hash.text / 2];
    char text[sizeof hash.text + 1];
    /* This selects the fastest BLAKE2b for the processor. If it fails, the portable one is used. */
    const int ignored = sodium_init();
    (void)ignored;
    crypto_generichash(bytes, sizeof bytes, module->bytes.data, module->bytes.size, NULL, 0);
    memcpy(hash.text, sodium_bin2hex(text, sizeof text, bytes, sizeof bytes), sizeof hash.text);
    return hash;
}

uint64_t ph_module_bytes(const ph_module *module)
{
    const ph_wasm *wasm = &module->wasm;
    return ph_buffer_footprint(module->bytes.size) +
           ph_buffers_footprint(wasm->functions.size + wasm->table.size + wasm->segments.size, 3);
}

bool ph_module_find_input(ph_input_span *span, const ph_module *module, const char *name,
                          size_t length)
{
    uint64_t hash = FNV_BASIS;
    for (size_t i = 0; i < length; i++)
        hash = fnv_step(hash, (uint8_t)name[i]);
    const uint32_t end = module->first_input + module->input_count;
    uint32_t entry = (uint32_t)(hash % module->input_map_size);
    for (uint32_t left = module->input_map_size; entry_hash(module, entry) != hash; left--) {
        if (left == 0 || entry_hash(module, entry) == 0)
            return false;
        entry = (entry + 1) % module->input_map_size;
    }
    const uint32_t first = entry_field(module, entry, 8);
    const uint32_t count = module->input_entry_bytes == ENTRY_BYTES
                               ? entry_field(module, entry, 12)
                               : next_input(module, first + 1, end) - first;
    *span = (ph_input_span){count > 0 ? first - module->first_input : 0, count};
    return count == 0 || (first >= module->first_input && (uint64_t)first + count <= end);
}

/* The module has "Error in template NAME_NUMBER". The number tells instances apart. */
void ph_module_name_template(char name[PH_MESSAGE_BYTES], const ph_module *module, uint32_t number)
{
    static const char START[] = "Error in ";
    uint64_t address = module->template_names + (uint64_t)number * TEMPLATE_NAME_BYTES;
    size_t length = 0;
    const uint8_t *start = ph_wasm_data(&module->wasm, address, strlen(START));
    if (start && memcmp(start, START, strlen(START)) == 0) {
        for (const uint8_t *next; length < TEMPLATE_NAME_BYTES; name[length++] = (char)*next) {
            next = ph_wasm_data(&module->wasm, address + strlen(START) + length, 1);
            if (!next || *next == 0)
                break;
        }
    }
    name[length] = '\0';
    char *suffix = strrchr(name, '_');
    if (suffix && suffix[1 + strspn(suffix + 1, "0123456789")] == '\0')
        *suffix = '\0';
    if (length == 0)
        snprintf(name, PH_MESSAGE_BYTES, "a template");
}
