/* Prints what `filecoin-oracle rows CIRCUIT` and `filecoin-oracle values C1 PARTITION` do. */
#include "backend/select.h"
#include "circuit/evaluation.h"
#include "circuit/gadget_circuits.h"
#include "filecoin/kinds.h"
#include "filecoin/request_read.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static ph_status print_row(void *context, uint64_t row, const ph_terms sides[3], ph_error *error)
{
    (void)row, (void)error;
    const uint64_t inputs = *(const uint64_t *)context;
    for (size_t side = 0; side < 3; side++) {
        printf("%s%c", side > 0 ? " " : "", "ABC"[side]);
        for (size_t i = 0; i < sides[side].count; i++) {
            const ph_scalar coefficient = ph_term_coefficient(&sides[side], i);
            const uint64_t wire = ph_term_wire(&sides[side], i);
            size_t word = (ph_scalar_bit_length_var(&coefficient) - 1) / 64;
            printf(" %" PRIx64, coefficient.word[word]);
            while (word-- > 0)
                printf("%016" PRIx64, coefficient.word[word]);
            printf("*%c%" PRIu64, wire < inputs ? 'I' : 'A', wire < inputs ? wire : wire - inputs);
        }
    }
    putchar('\n');
    return PH_OK;
}

/* The name is a size, for PoRep, or a kind and a size, as in snap-2KiB. */
static ph_status parse_circuit(ph_vanilla *blank, const char *name, ph_error *error)
{
    const char *dash = strchr(name, '-');
    char kind[16] = "porep";
    if (dash)
        snprintf(kind, sizeof kind, "%.*s", (int)(dash - name), name);
    PH_TRY(ph_filecoin_kind_parse(&blank->kind, kind, error));
    return ph_sector_parse(&blank->sector, dash ? dash + 1 : name, error);
}

static ph_status print_rows(const char *name, const ph_scalar_field *field, ph_job *job)
{
    const gadget_circuit *gadget = gadget_circuits;
    while (gadget->name && strcmp(gadget->name, name) != 0)
        gadget++;
    ph_vanilla blank = {0};
    const ph_partition partition = {.vanilla = &blank};
    ph_circuit circuit = {.field = field, .build = gadget->build, .data = &gadget->size};
    if (!gadget->name) {
        PH_TRY(parse_circuit(&blank, name, &job->error));
        circuit = blank.kind->circuit(&partition, field);
    }
    PH_TRY(ph_circuit_count(&circuit, job));
    const ph_constraint_source source = ph_circuit_constraints(&circuit);
    return source.visit(source.data, print_row, &circuit.size.inputs, job);
}

static ph_status print_values(const char *path, const char *index, const ph_scalar_field *field,
                              ph_job *job)
{
    static ph_input input;
    static ph_vanilla vanilla;
    static ph_assignment assignment;
    PH_TRY(ph_input_open(&input, path, &job->error));
    PH_TRY(ph_vanilla_read(&vanilla, &input, 0, job));
    const ph_partition partition = {&vanilla, (unsigned)strtoul(index, NULL, 10) %
                                                  vanilla.kind->partitions(vanilla.sector)};
    ph_circuit circuit = vanilla.kind->circuit(&partition, field);
    PH_TRY(ph_circuit_count(&circuit, job));
    PH_TRY(ph_circuit_evaluate(&assignment, &circuit, job));
    puts(digest_of_values(&assignment).hex);
    return PH_OK;
}

static ph_status dump(int argc, char **argv, ph_job *job)
{
    ph_backend_choice backends;
    PH_TRY(ph_backend_select(&backends, "auto", &job->error));
    const ph_scalar_field *field = backends.on_curve[PH_BLS12_381]->curve->fr;
    PH_TRY(ph_pool_create(&job->pool, 1, &job->error));
    random_restart();
    if (argc == 3 && strcmp(argv[1], "rows") == 0)
        return print_rows(argv[2], field, job);
    if (argc == 4 && strcmp(argv[1], "values") == 0)
        return print_values(argv[2], argv[3], field, job);
    return ph_fail(&job->error, PH_BAD_ARGUMENT, "Usage: dump-circuit rows CIRCUIT | values C1 K");
}

int main(int argc, char **argv)
{
    ph_job job = {0};
    if (dump(argc, argv, &job) == PH_OK)
        return 0;
    fprintf(stderr, "%s\n", job.error.message);
    return 2;
}
