/* What sorting hands to the buckets: one nonzero digit of a scalar, or pattern of a wire. */
typedef struct __attribute__((aligned(8))) {
    u32 bucket; /* Counted over all windows. */
    u32 point;  /* Twice its index in the chunk, plus one to negate it. */
} entry;
