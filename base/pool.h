/* Hands out small non-negative ids, the most recently returned first. Empty when zeroed. */
#ifndef TL_BASE_POOL_H
#define TL_BASE_POOL_H

#include "base/memory.h"

#include <stdint.h>

typedef struct tl_pool {
    int32_t limit; /* every id handed out lies below it */
    TL_ARRAY(int32_t) returned;
} tl_pool;

static inline int32_t tl_pool_take(tl_pool *pool)
{
    return pool->returned.count ? pool->returned.items[--pool->returned.count] : pool->limit++;
}

static inline void tl_pool_return(tl_pool *pool, int32_t id)
{
    TL_APPEND(pool->returned, id);
}

static inline int32_t tl_pool_in_use(const tl_pool *pool)
{
    return pool->limit - (int32_t)pool->returned.count;
}

#endif
