/* A phase-1 output, bare or wrapped, is refused or holds only values in range. */
#include "curve/curve.h"
#include "filecoin/porep/circuit.h"
#include "filecoin/porep/phase1_check.h"
#include "filecoin/porep/phase1_read.h"
#include "target.h"

static void require_in_range(const ph_phase1 *phase1)
{
    const ph_scalar_field *field = ph_curves_portable[PH_BLS12_381].fr;
    for (unsigned k = 0; k < phase1->sector->partitions; k++) {
        ph_scalar inputs[PH_MOST_POREP_INPUTS];
        ph_porep_inputs(inputs, phase1, k);
        for (size_t i = 0; i < ph_porep_input_count(phase1->sector); i++) {
            REQUIRE(ph_scalar_is_reduced_var(field, &inputs[i]));
            REQUIRE(i < 3 || ph_scalar_bit_length_var(&inputs[i]) <= phase1->sector->index_bits);
        }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    ph_error error;
    ph_input input;
    ph_phase1 phase1;
    REQUIRE(ph_input_borrow(&input, "input", data, size, &error) == PH_OK);
    ph_job reading = {0};
    if (fuzz_accepted(ph_phase1_read(&phase1, &input, &reading), &reading.error)) {
        require_in_range(&phase1);
        const ph_status status = ph_phase1_check(&phase1, 1000, &error);
        if (status != PH_INVALID && fuzz_accepted(status, &error))
            REQUIRE(phase1.seal.has_version && ph_challenge_at(&phase1, 0, 0)->node > 0);
    }
    ph_phase1_free(&phase1);
    ph_input_close(&input);
    return 0;
}
