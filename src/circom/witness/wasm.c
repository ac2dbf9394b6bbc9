#include "circom/witness/wasm.h"

#include "base/integer.h"

enum { TYPES = 1, IMPORTS, FUNCTIONS, MEMORY = 5, EXPORTS = 7, ELEMENTS = 9, CODE, DATA };
enum { HEADER_BYTES = 8, FUNCTION_KIND = 0, FUNCTION_TYPE = 0x60, MOST_PAGES = 1 << 16 };
/* Node refuses a module with this many functions or segments. */
enum { MOST_ITEMS = 1 << 20 };

static void fail(ph_wasm_reader *reader)
{
    reader->at = reader->end;
    reader->has_failed = true;
}

static uint8_t read_byte(ph_wasm_reader *reader)
{
    if (reader->at != reader->end)
        return *reader->at++;
    fail(reader);
    return 0;
}

/* Gives the low 32 bits of a LEB128 number. */
static uint32_t read_number(ph_wasm_reader *reader, bool is_signed)
{
    uint32_t value = 0;
    for (unsigned shift = 0; shift < 70; shift += 7) {
        const uint8_t byte = read_byte(reader);
        value |= shift < 32 ? (uint32_t)(byte & 0x7f) << shift : 0;
        if (byte < 0x80)
            return is_signed && byte >= 0x40 && shift < 25 ? value | ~0U << (shift + 7) : value;
    }
    fail(reader);
    return 0;
}

uint32_t ph_wasm_read_u32(ph_wasm_reader *reader)
{
    return read_number(reader, false);
}

ph_wasm_instruction ph_wasm_read_instruction(ph_wasm_reader *reader)
{
    const uint8_t opcode = read_byte(reader);
    uint32_t immediate = 0;
    if (opcode == PH_WASM_CONST || opcode == PH_WASM_CONST_64) {
        immediate = read_number(reader, true);
    } else if (opcode >= PH_WASM_LOAD && opcode <= PH_WASM_LAST_STORE) {
        ph_wasm_read_u32(reader); /* The alignment is only a hint. */
        immediate = ph_wasm_read_u32(reader);
    } else if ((opcode >= PH_WASM_LOCAL_GET && opcode <= PH_WASM_GLOBAL_SET) ||
               (opcode >= PH_WASM_BLOCK && opcode <= PH_WASM_IF) || opcode == PH_WASM_CALL ||
               opcode == PH_WASM_BR || opcode == PH_WASM_BR_IF || opcode == PH_WASM_MEMORY_SIZE ||
               opcode == PH_WASM_MEMORY_GROW) {
        immediate = ph_wasm_read_u32(reader);
    } else if (opcode == PH_WASM_CALL_INDIRECT) {
        immediate = ph_wasm_read_u32(reader);
        ph_wasm_read_u32(reader); /* There is one table. */
    }
    return (ph_wasm_instruction){opcode, immediate};
}

/* Reads a length, and gives a reader of that many bytes. */
static ph_wasm_reader read_bytes(ph_wasm_reader *reader)
{
    const size_t size = ph_wasm_read_u32(reader);
    if (size > (size_t)(reader->end - reader->at)) {
        fail(reader);
        return *reader;
    }
    const uint8_t *start = reader->at;
    reader->at = size > 0 ? start + size : start;
    return (ph_wasm_reader){start, reader->at, false};
}

static uint32_t size_of(const ph_wasm_reader *reader)
{
    return (uint32_t)((uintptr_t)reader->end - (uintptr_t)reader->at);
}

/* Every item takes a byte, so a count is bounded before anything is allocated for it. A section
 * that is absent has no items. */
static uint32_t read_count(ph_wasm_reader *reader)
{
    const uint32_t count = reader->at ? ph_wasm_read_u32(reader) : 0;
    if (count <= ph_min(size_of(reader), MOST_ITEMS))
        return count;
    fail(reader);
    return 0;
}

static bool read_name_is(ph_wasm_reader *reader, const char *name)
{
    const ph_wasm_reader found = read_bytes(reader);
    return size_of(&found) == strlen(name) && memcmp(found.at, name, strlen(name)) == 0;
}

bool ph_wasm_open(ph_wasm *wasm, const uint8_t *bytes, size_t size)
{
    *wasm = (ph_wasm){.bytes = bytes};
    if (size < HEADER_BYTES || memcmp(bytes, "\0asm\1\0\0\0", HEADER_BYTES) != 0)
        return false;
    ph_wasm_reader reader = {bytes + HEADER_BYTES, bytes + size, false};
    while (reader.at < reader.end) {
        const uint8_t id = read_byte(&reader);
        const ph_wasm_reader section = read_bytes(&reader);
        if (id < PH_LENGTH(wasm->sections))
            wasm->sections[id] = section;
    }
    return !reader.has_failed;
}

bool ph_wasm_find_export(uint32_t *function, const ph_wasm *wasm, const char *name)
{
    ph_wasm_reader reader = wasm->sections[EXPORTS];
    for (uint32_t left = read_count(&reader); left > 0; left--) {
        const bool is_named = read_name_is(&reader, name);
        const uint8_t kind = read_byte(&reader);
        *function = ph_wasm_read_u32(&reader);
        if (is_named && kind == FUNCTION_KIND && !reader.has_failed)
            return true;
    }
    return false;
}

/* Gives the index of its type. Any import but a function's is a failure. */
static uint32_t read_import(bool *is_named, ph_wasm_reader *reader, const char *name)
{
    read_bytes(reader);
    *is_named = read_name_is(reader, name);
    if (read_byte(reader) != FUNCTION_KIND)
        fail(reader);
    return ph_wasm_read_u32(reader);
}

bool ph_wasm_find_import(uint32_t *function, const ph_wasm *wasm, const char *name)
{
    ph_wasm_reader reader = wasm->sections[IMPORTS];
    const uint32_t count = read_count(&reader);
    bool is_named = false;
    for (uint32_t i = 0; i < count && !is_named; i++) {
        read_import(&is_named, &reader, name);
        if (is_named)
            *function = i;
    }
    return is_named;
}

enum { MOST_TYPES = 64 };

/* Only `parameters` and `results` are set. */
typedef struct {
    ph_wasm_function items[MOST_TYPES];
    uint32_t count;
} type_list;

static bool read_types(type_list *types, ph_wasm_reader reader)
{
    types->count = read_count(&reader);
    for (uint32_t i = 0; i < types->count; i++) {
        if (i == MOST_TYPES || read_byte(&reader) != FUNCTION_TYPE)
            return false;
        const ph_wasm_reader parameters = read_bytes(&reader), results = read_bytes(&reader);
        if (size_of(&parameters) > UINT8_MAX || size_of(&results) > 1)
            return false;
        types->items[i] = (ph_wasm_function){.parameters = (uint8_t)size_of(&parameters),
                                             .results = (uint8_t)size_of(&results)};
    }
    return !reader.has_failed;
}

static ph_status index_functions(ph_wasm *wasm, ph_error *error)
{
    type_list types;
    ph_wasm_reader imports = wasm->sections[IMPORTS], declared = wasm->sections[FUNCTIONS],
                   code = wasm->sections[CODE];
    wasm->code_bytes = size_of(&code);
    wasm->import_count = read_count(&imports);
    const uint32_t own_count = read_count(&declared);
    if (!read_types(&types, wasm->sections[TYPES]) || read_count(&code) != own_count)
        return PH_BAD_INPUT;
    wasm->function_count = wasm->import_count + own_count;
    PH_TRY(
        ph_buffer_create(&wasm->functions, wasm->function_count, sizeof(ph_wasm_function), error));
    ph_wasm_function *functions = wasm->functions.data;
    for (uint32_t i = 0; i < wasm->function_count; i++) {
        const bool is_import = i < wasm->import_count;
        const uint32_t type =
            is_import ? read_import(&(bool){false}, &imports, "") : ph_wasm_read_u32(&declared);
        if (type >= types.count)
            return PH_BAD_INPUT;
        functions[i] = types.items[type];
        functions[i].table_index = PH_WASM_NOT_IN_TABLE;
        if (!is_import) {
            const ph_wasm_reader body = read_bytes(&code);
            functions[i].offset = (uint32_t)(body.at - wasm->bytes);
            functions[i].size = size_of(&body);
        }
    }
    return imports.has_failed || declared.has_failed || code.has_failed ? PH_BAD_INPUT : PH_OK;
}

/* Reads the start of a segment that is placed at a constant offset. */
static uint32_t read_placement(ph_wasm_reader *reader)
{
    const uint32_t flags = ph_wasm_read_u32(reader);
    const ph_wasm_instruction offset = ph_wasm_read_instruction(reader);
    if (flags != 0 || offset.opcode != PH_WASM_CONST || read_byte(reader) != PH_WASM_END)
        fail(reader);
    return offset.immediate;
}

static ph_status index_table(ph_wasm *wasm, ph_error *error)
{
    ph_wasm_reader reader = wasm->sections[ELEMENTS];
    if (read_count(&reader) != 1 || read_placement(&reader) != 0)
        return PH_BAD_INPUT;
    wasm->table_size = read_count(&reader);
    PH_TRY(ph_buffer_create(&wasm->table, wasm->table_size, sizeof(uint32_t), error));
    uint32_t *table = wasm->table.data;
    for (uint32_t i = 0; i < wasm->table_size; i++) {
        table[i] = ph_wasm_read_u32(&reader);
        if (table[i] >= wasm->function_count)
            return PH_BAD_INPUT;
        ph_wasm_function *function = (ph_wasm_function *)wasm->functions.data + table[i];
        function->table_index = (uint32_t)ph_min(function->table_index, i);
    }
    return reader.has_failed ? PH_BAD_INPUT : PH_OK;
}

static ph_status index_data(ph_wasm *wasm, ph_error *error)
{
    ph_wasm_reader memory = wasm->sections[MEMORY], reader = wasm->sections[DATA];
    const bool has_memory = read_count(&memory) == 1 && read_byte(&memory) <= 1;
    const uint64_t pages = ph_wasm_read_u32(&memory);
    if (!has_memory || pages > MOST_PAGES)
        return PH_BAD_INPUT;
    wasm->memory_bytes = pages * PH_WASM_PAGE_BYTES;
    wasm->segment_count = read_count(&reader);
    PH_TRY(ph_buffer_create(&wasm->segments, wasm->segment_count, sizeof(ph_wasm_segment), error));
    ph_wasm_segment *segments = wasm->segments.data;
    for (uint32_t i = 0; i < wasm->segment_count; i++) {
        const uint32_t address = read_placement(&reader);
        const ph_wasm_reader data = read_bytes(&reader);
        if ((uint64_t)address + size_of(&data) > wasm->memory_bytes)
            return PH_BAD_INPUT;
        segments[i] = (ph_wasm_segment){address, (uint32_t)(data.at - wasm->bytes), size_of(&data)};
    }
    return reader.has_failed ? PH_BAD_INPUT : PH_OK;
}

ph_status ph_wasm_index(ph_wasm *wasm, ph_error *error)
{
    ph_status status = index_functions(wasm, error);
    if (status == PH_OK)
        status = index_table(wasm, error);
    if (status == PH_OK)
        status = index_data(wasm, error);
    if (status != PH_OK)
        ph_wasm_close(wasm);
    return status;
}

void ph_wasm_close(ph_wasm *wasm)
{
    ph_buffer_free(&wasm->functions);
    ph_buffer_free(&wasm->table);
    ph_buffer_free(&wasm->segments);
}

ph_wasm_reader ph_wasm_body(uint64_t *locals, const ph_wasm *wasm, uint32_t function)
{
    const ph_wasm_function *found = ph_wasm_function_at(wasm, function);
    const uint8_t *start = wasm->bytes + found->offset;
    ph_wasm_reader reader = {start, start + found->size, false};
    uint64_t count = found->parameters;
    for (uint32_t groups = read_count(&reader); groups > 0; groups--) {
        count += ph_wasm_read_u32(&reader);
        read_byte(&reader);
    }
    if (locals)
        *locals = count;
    return reader;
}

const uint8_t *ph_wasm_data(const ph_wasm *wasm, uint64_t address, uint64_t size)
{
    const ph_wasm_segment *segments = wasm->segments.data;
    for (uint32_t i = 0; i < wasm->segment_count; i++) {
        if (address >= segments[i].address &&
            address + size <= (uint64_t)segments[i].address + segments[i].size)
            return wasm->bytes + segments[i].offset + (address - segments[i].address);
    }
    return NULL;
}
