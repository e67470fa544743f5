/* The name of a block of data, the same on all ranks and printed as A[3,2]. */
#ifndef TL_BASE_NAME_H
#define TL_BASE_NAME_H

#include <stdint.h>

typedef uint64_t tl_name;

enum {
    TL_NAME_INDEX_BITS = 28,
    TL_NAME_INDEX_MAX = (1 << TL_NAME_INDEX_BITS) - 1,
};

/* `array` is an ASCII letter; the indices lie in 0..TL_NAME_INDEX_MAX. */
static inline tl_name tl_name_of(char array, int64_t row, int64_t column)
{
    return (uint64_t)array << 2 * TL_NAME_INDEX_BITS | (uint64_t)row << TL_NAME_INDEX_BITS |
           (uint64_t)column;
}

static inline char tl_name_array(tl_name name)
{
    return (char)(name >> 2 * TL_NAME_INDEX_BITS);
}

static inline int32_t tl_name_row(tl_name name)
{
    return (int32_t)(name >> TL_NAME_INDEX_BITS & TL_NAME_INDEX_MAX);
}

static inline int32_t tl_name_column(tl_name name)
{
    return (int32_t)(name & TL_NAME_INDEX_MAX);
}

#endif
