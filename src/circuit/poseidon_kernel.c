#include "circuit/poseidon_kernel.h"

extern const ph_poseidon_kernel ph_poseidon_kernel_bls12_381_portable,
    ph_poseidon_kernel_bls12_381_adx, ph_poseidon_kernel_bls12_381_avx2,
    ph_poseidon_kernel_bls12_381_ifma;

const ph_poseidon_kernel *ph_poseidon_kernel_for(ph_isa isa)
{
    static const ph_poseidon_kernel *const KERNELS[] = {
        [PH_ISA_PORTABLE] = &ph_poseidon_kernel_bls12_381_portable,
#ifdef __x86_64__
        [PH_ISA_ADX] = &ph_poseidon_kernel_bls12_381_adx,
        [PH_ISA_AVX2] = &ph_poseidon_kernel_bls12_381_avx2,
        [PH_ISA_IFMA] = &ph_poseidon_kernel_bls12_381_ifma,
#endif
    };
    assert(isa < PH_LENGTH(KERNELS));
    return KERNELS[isa];
}
