/* The bits that the witnesses give one wire form a number, its pattern, and the wire's point is
 * added to the bucket of that pattern. A witness's sum is then the sum of the buckets whose
 * patterns have its bit. Every worker has its own buckets. If there would be too many, the
 * witnesses are divided into teams, and a point is added once for each team.
 *
 * The same pass copies out the points of the wide wires, for an ordinary MSM with each witness. */
#include "kernel/msm_shared.h"

#include "kernel/adder.h"
#include "kernel/msm_merged.h"

#include <assert.h>

enum {
    WORD_BITS = 64,
    BLOCK_WIRES = 1024, /* Their points are read at once. */
    TASK_WIRES = 32 * BLOCK_WIRES,
    HELD_POINTS = 4 * BLOCK_WIRES, /* The adder is finished whenever they are all in use. */
    /* A batch that is not much smaller than the table would often hit one bucket twice. So short
     * patterns take turns in several copies of their buckets. */
    FEWEST_TABLE_BITS = 12,
    MOST_TABLE_BITS = 16,
    POINTS_PER_BUCKET = 8, /* At least, since summing a bucket takes two additions. */
};

/* One worker's. */
typedef struct {
    void *adder;
    ph_buckets buckets; /* A table for each team. */
    uint16_t *patterns; /* For each team, one for each wire of the block. */
    uint16_t *kept;     /* The wires of the block that have a point to add. */
    uint8_t *packed;
    uint8_t *held; /* In the kernel's form. */
} workspace;

typedef struct {
    const ph_shared_input *input;
    const ph_affine_kernel *kernel;
    const ph_group *group;
    unsigned threads;
    size_t witness_count;
    size_t team_count;
    size_t team_size; /* The last team may be smaller. */
    unsigned table_bits;
    uint8_t *workspaces;
    size_t workspace_bytes;
    ph_point *partial_sums; /* For each witness, one from every worker. */
    unsigned *no_shifts;
    ph_buffer
        wide_points; /* Packed, one for each wide wire. It is infinity if the wire has none. */
} pass;

/* A task's progress through its wires. */
typedef struct {
    workspace space;
    ph_adder *adder;
    size_t held_count;
    size_t next_wide;
} cursor;

static size_t lay_out_workspace(workspace *space, const pass *p, void *memory)
{
    ph_arena arena = {.base = memory};
    const size_t bucket_count = p->team_count << p->table_bits;
    space->adder = ph_arena_take(&arena, 1, ph_adder_bytes(p->kernel));
    space->buckets.states = ph_arena_take(&arena, bucket_count, sizeof *space->buckets.states);
    space->buckets.points = ph_arena_take(&arena, bucket_count, p->kernel->point_bytes);
    space->patterns = ph_arena_take(&arena, p->team_count * BLOCK_WIRES, sizeof *space->patterns);
    space->kept = ph_arena_take(&arena, BLOCK_WIRES, sizeof *space->kept);
    space->packed = ph_arena_take(&arena, BLOCK_WIRES, p->group->point_bytes);
    space->held = ph_arena_take(&arena, HELD_POINTS, p->kernel->point_bytes);
    return arena.used;
}

static size_t lay_out(pass *p, void *memory)
{
    ph_arena arena = {.base = memory};
    p->workspace_bytes = lay_out_workspace(&(workspace){0}, p, NULL);
    p->workspaces = ph_arena_take(&arena, p->threads, p->workspace_bytes);
    p->partial_sums = ph_arena_take(&arena, p->witness_count * p->threads, sizeof(ph_point));
    p->no_shifts = ph_arena_take(&arena, p->threads, sizeof *p->no_shifts);
    return arena.used;
}

static cursor start_cursor(const pass *p, unsigned worker)
{
    cursor c = {0};
    lay_out_workspace(&c.space, p, p->workspaces + worker * p->workspace_bytes);
    c.adder = ph_adder_start(c.space.adder, p->kernel, c.space.buckets);
    return c;
}

static pass plan_pass(const ph_cpu *cpu, const ph_points *points, size_t witness_count,
                      const ph_job *job)
{
    assert(witness_count >= 1);
    pass p = {.kernel = cpu->affine[points->group],
              .group = cpu->backend.curve->group[points->group],
              .threads = ph_job_threads(job),
              .witness_count = witness_count};
    const unsigned affordable =
        ph_bit_length(points->source.count / POINTS_PER_BUCKET / p.threads / 2);
    p.team_count =
        ph_divide_up(witness_count, ph_min(ph_max(affordable, FEWEST_TABLE_BITS), MOST_TABLE_BITS));
    p.team_size = ph_divide_up(witness_count, p.team_count);
    p.table_bits = (unsigned)ph_max(p.team_size, FEWEST_TABLE_BITS);
    return p;
}

/* Which of the 64 wires of a word have points. */
static uint64_t mask_of(const ph_shared_input *input, uint64_t word)
{
    if (input->density)
        return input->density->mask[word];
    const uint64_t start = word * WORD_BITS;
    const uint64_t before = input->first_wire - ph_min(input->first_wire, start);
    const uint64_t within = input->witnesses->count - start;
    const uint64_t from_first = before < WORD_BITS ? UINT64_MAX << before : 0;
    return within < WORD_BITS ? from_first & (ph_power_of_two((unsigned)within) - 1) : from_first;
}

/* How many wires before this one have points. It starts a word, or is the count of all. */
static uint64_t points_before(const ph_shared_input *input, uint64_t wire)
{
    if (wire == input->witnesses->count)
        return input->points->source.count;
    if (input->density)
        return ((const uint64_t *)input->density->ranks.data)[wire / WORD_BITS];
    return wire - ph_min(wire, input->first_wire);
}

/* Transposes one word of each witness of a team. A sum of shifted words holds four patterns. */
static void find_patterns(uint16_t patterns[WORD_BITS], const pass *p, size_t team, uint64_t word)
{
    enum { PATTERN_BITS = 16 };
    const size_t first = team * p->team_size;
    uint64_t quads[PATTERN_BITS] = {0};
    for (size_t k = first; k < ph_min(first + p->team_size, p->witness_count); k++) {
        const uint64_t bits = p->input->witnesses[k].bits[word];
        PH_UNROLL
        for (unsigned i = 0; i < PATTERN_BITS; i++)
            quads[i] |= (bits >> i & 0x0001000100010001) << (k - first);
    }
    for (unsigned i = 0; i < WORD_BITS; i++)
        patterns[i] = (uint16_t)(quads[i % PATTERN_BITS] >> (i - i % PATTERN_BITS));
}

/* Goes through one word's points, from `point`, and returns their end. It copies out those of wide
 * wires, and moves those that some witness needs to the front of the block. */
static const uint8_t *sort_word(const pass *p, cursor *c, size_t *kept_count, uint64_t word,
                                const uint8_t *point)
{
    const ph_bit_values *witnesses = p->input->witnesses;
    const size_t size = p->group->point_bytes;
    const uint64_t mask = mask_of(p->input, word);
    uint64_t wanted = 0;
    for (size_t k = 0; k < p->witness_count; k++)
        wanted |= witnesses[k].bits[word];
    for (; c->next_wide < witnesses->wide_count &&
           witnesses->wide_indices[c->next_wide] / WORD_BITS == word;
         c->next_wide++) {
        const uint64_t bit = ph_power_of_two(witnesses->wide_indices[c->next_wide] % WORD_BITS);
        wanted &= ~bit;
        if (mask & bit)
            memcpy((uint8_t *)p->wide_points.data + c->next_wide * size,
                   point + (size_t)__builtin_popcountll(mask & (bit - 1)) * size, size);
    }
    for (uint64_t rest = mask; rest; rest &= rest - 1, point += size) {
        const unsigned place = (unsigned)__builtin_ctzll(rest);
        if (!(wanted >> place & 1) || ph_is_zero(point, size))
            continue;
        uint8_t *front = c->space.packed + *kept_count * size;
        if (front != point)
            memcpy(front, point, size);
        c->space.kept[(*kept_count)++] = (uint16_t)(word * WORD_BITS % BLOCK_WIRES + place);
    }
    return point;
}

static void add_kept(const pass *p, cursor *c, size_t count)
{
    if (c->held_count + count > HELD_POINTS) {
        ph_adder_finish(c->adder);
        c->held_count = 0;
    }
    const size_t size = p->kernel->point_bytes;
    uint8_t *points = c->space.held + c->held_count * size;
    ph_enter_points(p->kernel, points, &p->input->points->source, c->space.packed, count);
    const size_t in_table = ph_power_of_two(p->table_bits) - 1;
    for (size_t team = 0; team < p->team_count; team++) {
        const uint16_t *patterns = c->space.patterns + team * BLOCK_WIRES;
        for (size_t i = 0; i < count; i++) {
            const size_t pattern = patterns[c->space.kept[i]];
            const size_t copy = (c->held_count + i) << p->team_size & in_table;
            if (pattern != 0)
                ph_adder_add(c->adder, (uint32_t)(team << p->table_bits | copy | pattern),
                             points + i * size, false);
        }
    }
    c->held_count += count;
}

static ph_status add_block(const pass *p, cursor *c, uint64_t start, uint64_t end, ph_error *error)
{
    const ph_point_source *source = &p->input->points->source;
    const uint64_t first = points_before(p->input, start);
    const size_t count = points_before(p->input, end) - first;
    if (count > 0)
        PH_TRY(ph_read_for_kernel(source, c->space.packed, first, count, error));
    const uint8_t *point = c->space.packed;
    size_t kept_count = 0;
    for (uint64_t wire = start; wire < end; wire += WORD_BITS) {
        point = sort_word(p, c, &kept_count, wire / WORD_BITS, point);
        for (size_t team = 0; team < p->team_count; team++)
            find_patterns(c->space.patterns + team * BLOCK_WIRES + (wire - start), p, team,
                          wire / WORD_BITS);
    }
    add_kept(p, c, kept_count);
    return PH_OK;
}

static ph_status add_wires(void *context, uint64_t index, unsigned worker, ph_error *error)
{
    const pass *p = context;
    const ph_bit_values *witness = p->input->witnesses;
    const uint64_t end = ph_min((index + 1) * TASK_WIRES, witness->count);
    cursor c = start_cursor(p, worker);
    c.next_wide = ph_wide_before(witness, index * TASK_WIRES);
    ph_status status = PH_OK;
    for (uint64_t wire = index * TASK_WIRES; wire < end && status == PH_OK; wire += BLOCK_WIRES)
        status = add_block(p, &c, wire, ph_min(wire + BLOCK_WIRES, end), error);
    ph_adder_finish(c.adder);
    return status;
}

static void fold_table(ph_adder *adder, size_t table, size_t size)
{
    for (size_t half = size / 2; half > 0; half /= 2) {
        ph_adder_fold(adder, table, size, half, 0, half);
        ph_adder_finish(adder);
    }
}

/* Sums the buckets that worker `owner` filled, in that worker's memory. */
static ph_status sum_buckets(void *context, uint64_t owner, unsigned worker, ph_error *error)
{
    (void)worker, (void)error;
    const pass *p = context;
    const cursor c = start_cursor(p, (unsigned)owner);
    for (size_t k = 0; k < p->witness_count; k++) {
        const size_t table = k / p->team_size << p->table_bits;
        const unsigned bit = (unsigned)(k % p->team_size);
        if (bit == 0)
            fold_table(c.adder, table, ph_power_of_two(p->table_bits));
        ph_adder_read(c.adder, &p->partial_sums[k * p->threads + owner],
                      table + ph_power_of_two(bit), 1);
    }
    return PH_OK;
}

static ph_status sum_bits(pass *p, ph_point *sums, ph_job *job)
{
    ph_buffer memory;
    PH_TRY(ph_buffer_create(&memory, lay_out(p, NULL), 1, &job->error));
    lay_out(p, memory.data);
    const uint64_t tasks = ph_divide_up(p->input->witnesses->count, TASK_WIRES);
    ph_job_expect(job, tasks + p->threads);
    ph_status status = ph_job_run(job, tasks, add_wires, p);
    if (status == PH_OK)
        status = ph_job_run(job, p->threads, sum_buckets, p);
    for (size_t k = 0; k < p->witness_count && status == PH_OK; k++)
        p->group->shifted_sum_var(&sums[k], &p->partial_sums[k * p->threads], p->no_shifts,
                                  p->threads);
    ph_buffer_free(&memory);
    return status;
}

static ph_status read_wide_points(const void *data, void *out, uint64_t first, size_t count,
                                  ph_error *error)
{
    (void)error;
    const pass *p = data;
    const size_t size = p->group->point_bytes;
    memcpy(out, (const uint8_t *)p->wide_points.data + first * size, count * size);
    return PH_OK;
}

typedef struct {
    const ph_shared_input *input;
    const ph_bit_values *witness;
} wide_scalars;

/* A wire without a point reads as zero, so that the MSM does not plan for it. */
static void read_wide_scalars(const void *data, ph_scalar *out, uint64_t first, size_t count)
{
    const wide_scalars *wide = data;
    for (size_t i = 0; i < count; i++) {
        const uint64_t wire = wide->witness->wide_indices[first + i];
        const bool has_point = mask_of(wide->input, wire / WORD_BITS) >> wire % WORD_BITS & 1;
        out[i] = has_point ? wide->witness->wide_values[first + i] : (ph_scalar){{0}};
    }
}

static ph_status add_wide(const ph_cpu *cpu, const pass *p, ph_point *sum,
                          const ph_bit_values *witness, ph_job *job)
{
    ph_point_source points = {.data = p, .count = witness->wide_count};
    *(p->input->points->source.read_plain ? &points.read_plain : &points.read) = read_wide_points;
    const ph_msm_input input = {points,
                                {.read = read_wide_scalars,
                                 .data = &(wide_scalars){p->input, witness},
                                 .count = witness->wide_count}};
    ph_job step = ph_job_within(job);
    ph_point wide_sum;
    const ph_status status =
        ph_msm_merged(cpu, &wide_sum, p->input->points->group, &input, 1, &step);
    if (status == PH_OK)
        ph_point_add_var(p->group, sum, sum, &wide_sum);
    explicit_bzero(&wide_sum, sizeof wide_sum);
    return ph_job_return(job, &step, status);
}

#ifndef NDEBUG
static bool is_consistent(const ph_shared_input *input)
{
    const ph_bit_values *first = input->witnesses;
    for (const ph_bit_values *other = first + 1; other < first + input->witness_count; other++) {
        if (other->count != first->count || other->wide_count != first->wide_count ||
            (first->wide_count > 0 && memcmp(other->wide_indices, first->wide_indices,
                                             first->wide_count * sizeof(uint64_t)) != 0))
            return false;
    }
    const ph_density *density = input->density;
    return density ? density->length == first->count && density->kept == input->points->source.count
                   : input->first_wire + input->points->source.count == first->count;
}
#endif

ph_status ph_msm_shared(const ph_cpu *cpu, ph_point *sums, const ph_shared_input *input,
                        ph_job *job)
{
    assert(is_consistent(input));
    pass p = plan_pass(cpu, input->points, input->witness_count, job);
    p.input = input;
    PH_TRY(ph_buffer_create(&p.wide_points, input->witnesses->wide_count, p.group->point_bytes,
                            &job->error));
    ph_status status = sum_bits(&p, sums, job);
    for (size_t k = 0; k < input->witness_count && status == PH_OK; k++)
        status = add_wide(cpu, &p, &sums[k], &input->witnesses[k], job);
    ph_buffer_free(&p.wide_points);
    return status;
}

size_t ph_msm_shared_bytes(const ph_cpu *cpu, const ph_points *points, ph_shared_size size,
                           const ph_job *job)
{
    pass p = plan_pass(cpu, points, size.witness_count, job);
    return size.wide_count * p.group->point_bytes +
           ph_max(lay_out(&p, NULL), ph_msm_merged_bytes(cpu, points->group, size.wide_count, job));
}
