/* Seeded random numbers (SplitMix64), the same on every machine. */
#ifndef TL_BASE_RANDOM_H
#define TL_BASE_RANDOM_H

#include <stdint.h>

typedef struct tl_random {
    uint64_t state;
} tl_random;

/* Scrambles a value; also serves as a hash, and as a generator indexed by position. */
static inline uint64_t tl_mix(uint64_t value)
{
    value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9U;
    value = (value ^ (value >> 27)) * 0x94d049bb133111ebU;
    return value ^ (value >> 31);
}

/* Different streams of one seed are independent. */
static inline tl_random tl_random_stream(uint64_t seed, uint64_t stream)
{
    return (tl_random){tl_mix(tl_mix(seed + 1) + stream)};
}

static inline uint64_t tl_random_next(tl_random *random)
{
    return tl_mix(random->state += 0x9e3779b97f4a7c15U);
}

/* In [0, limit). */
static inline uint64_t tl_random_below(tl_random *random, uint64_t limit)
{
    return tl_random_next(random) % limit;
}

/* In [0, 1). */
static inline double tl_random_unit(tl_random *random)
{
    return (double)(tl_random_next(random) >> 11) * 0x1p-53;
}

#endif
