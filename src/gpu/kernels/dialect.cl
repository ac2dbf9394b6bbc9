/* All that differs between CUDA and OpenCL C: a few keywords, and the carry chains.
 *
 * A chain is a run of steps with no other chain in between. In PTX the carry lives in the
 * hardware's flag, and `carry` is unused. `is_first` is known once loops are unrolled. */
typedef unsigned int u32;

#ifdef __CUDACC__

#define KERNEL extern "C" __global__ __launch_bounds__(PH_GROUP_THREADS) void
#define FUNCTION static __device__ __forceinline__
#define OUTLINED static __device__ __noinline__
#define CONSTANT static __device__ const
#define OPAQUE_CONSTANT __constant__
#define SHARED __shared__
#define IN_GLOBAL
#define IN_SHARED
#define GROUP_INDEX blockIdx.x
#define LOCAL_INDEX threadIdx.x
#define SYNCHRONISE() __syncthreads()
#define ATOMIC_ADD atomicAdd
#define COUNT_BITS __popc

FUNCTION u32 reverse_word(u32 word)
{
    return __brev(word);
}

FUNCTION u32 chain_add(u32 a, u32 b, bool is_first, u32 *carry)
{
    u32 sum;
    if (is_first)
        asm volatile("add.cc.u32 %0, %1, %2;" : "=r"(sum) : "r"(a), "r"(b));
    else
        asm volatile("addc.cc.u32 %0, %1, %2;" : "=r"(sum) : "r"(a), "r"(b));
    return sum;
}

FUNCTION u32 chain_sub(u32 a, u32 b, bool is_first, u32 *borrow)
{
    u32 difference;
    if (is_first)
        asm volatile("sub.cc.u32 %0, %1, %2;" : "=r"(difference) : "r"(a), "r"(b));
    else
        asm volatile("subc.cc.u32 %0, %1, %2;" : "=r"(difference) : "r"(a), "r"(b));
    return difference;
}

/* Adds a * b to two limbs. ptxas makes one wide multiply-add of each pair. */
FUNCTION void chain_mad(u32 *low, u32 *high, u32 a, u32 b, bool is_first, u32 *carry)
{
    u32 sum_low;
    u32 sum_high;
    if (is_first)
        asm volatile("mad.lo.cc.u32 %0, %2, %3, %4; madc.hi.cc.u32 %1, %2, %3, %5;"
                     : "=r"(sum_low), "=r"(sum_high)
                     : "r"(a), "r"(b), "r"(*low), "r"(*high));
    else
        asm volatile("madc.lo.cc.u32 %0, %2, %3, %4; madc.hi.cc.u32 %1, %2, %3, %5;"
                     : "=r"(sum_low), "=r"(sum_high)
                     : "r"(a), "r"(b), "r"(*low), "r"(*high));
    *low = sum_low;
    *high = sum_high;
}

#else

#define KERNEL __kernel __attribute__((reqd_work_group_size(PH_GROUP_THREADS, 1, 1))) void
#define INLINED static inline __attribute__((always_inline))
#define OUTLINED static __attribute__((noinline))
#define CONSTANT static __constant
#define OPAQUE_CONSTANT static __constant
#define SHARED __local
#define IN_GLOBAL __global
#define IN_SHARED __local
#define GROUP_INDEX ((u32)get_group_id(0))
#define LOCAL_INDEX ((u32)get_local_id(0))
#define SYNCHRONISE() barrier(CLK_LOCAL_MEM_FENCE)
#define ATOMIC_ADD atomic_add
#define COUNT_BITS popcount

/* Inlining a function that returns a struct leaves an intrinsic that Oclgrind 21.10 lacks. */
#ifdef IS_SIMULATED
#define FUNCTION OUTLINED
#else
#define FUNCTION INLINED
#endif

/* With only shifts, LLVM would turn this into an intrinsic that Oclgrind lacks. */
FUNCTION u32 reverse_word(u32 word)
{
    word = (word >> 1 & 0x55555555) | (word & 0x55555555) << 1;
    word = (word >> 2 & 0x33333333) | (word & 0x33333333) << 2;
    word = (word >> 4 & 0x0f0f0f0f) | (word & 0x0f0f0f0f) << 4;
    return rotate(word & 0x00ff00ffU, 24U) | rotate(word & 0xff00ff00U, 8U);
}

INLINED u32 chain_add(u32 a, u32 b, bool is_first, u32 *carry)
{
    const ulong sum = (ulong)a + b + (is_first ? 0 : *carry);
    *carry = (u32)(sum >> 32);
    return (u32)sum;
}

INLINED u32 chain_sub(u32 a, u32 b, bool is_first, u32 *borrow)
{
    const ulong difference = (ulong)a - b - (is_first ? 0 : *borrow);
    *borrow = (u32)(difference >> 63);
    return (u32)difference;
}

INLINED void chain_mad(u32 *low, u32 *high, u32 a, u32 b, bool is_first, u32 *carry)
{
    const ulong sum = (ulong)a * b + *low + (is_first ? 0 : *carry);
    *low = (u32)sum;
    *high = chain_add(*high, (u32)(sum >> 32), true, carry);
}

#endif

#define GLOBAL_INDEX (GROUP_INDEX * PH_GROUP_THREADS + LOCAL_INDEX)
#define UNROLL _Pragma("unroll")
#define KEEP_ROLLED _Pragma("unroll 1")
