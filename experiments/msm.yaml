# What each technique in proofhouse's MSM is worth, alone and with the others, on one thread.
# bench/msm_ablation has the program. It prints the sum, so a combination that changes it is rejected.
version: 1
name: G1 MSM of BN254, 2^16 points
command: msm-ablation --log-size 16 {fold} {sort} {batch} {lanes}
extract: {msm-seconds: 'msm ([\d.]+) s'}
metric: msm-seconds
design: factorial
runs: 10
confound:
  - The scalars are synthetic, with 40% bits, 15% words, 15% small negative numbers and 30% field elements.
  - Window widths are planned from the scalars' lengths, so folding can change them too.

changes:
  fold:
    off: --no-fold
    on: ''
    removed: an addition in every window for each small negative scalar
    replaced-by: a comparison with r/2, and the negation of the scalar and its point
  sort:
    off: --no-sort
    on: ''
    removed: reading the zero digits of short scalars in the upper windows
    replaced-by: a counting sort of each block by length
  batch:
    off: --no-batch
    on: ''
    removed: a field inversion for every 4 additions
    replaced-by: one for up to 1,024, and three products for each addition
  lanes:
    off: --no-lanes
    on: ''
    removed: field products one at a time, in 64-bit words with ADX
    replaced-by: four at a time, in 29-bit limbs with AVX2
