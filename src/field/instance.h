/* Templates: source files that the build compiles once for each field and instruction set.
 *
 * The build defines, for each copy:
 *   PH_FIELD_HEADER  the generated constants of its one prime field
 *   PH_CURVE_HEADER  those of its curve
 *   PH_GROUP         1 or 2, in templates over G1 and G2
 *   PH_USE_ADX, PH_USE_AVX2, PH_USE_IFMA   0 or 1
 *   PH_IFMA_HEADER   field/ifma.h, or its emulation
 *   PH_SUFFIX        such as bn254_g1_avx2
 * Everything in a template is static, except for one table of functions named by PH_INSTANCE. */
#ifndef PH_FIELD_INSTANCE_H
#define PH_FIELD_INSTANCE_H

#define PH_JOIN_EXPANDED(name, suffix) name##_##suffix
#define PH_JOIN(name, suffix) PH_JOIN_EXPANDED(name, suffix)
#define PH_INSTANCE(name) PH_JOIN(name, PH_SUFFIX)

/* Put before a loop over words or limbs. */
#define PH_UNROLL _Pragma("GCC unroll 16")

#ifdef NDEBUG
#define PH_INLINE static inline __attribute__((always_inline))
#else /* With assertions and sanitizers, full inlining takes minutes to compile. */
#define PH_INLINE static inline
#endif

#endif
