/* Assigns places to blocks of any size within a device's memory. */
#ifndef TL_ENGINE_ARENA_H
#define TL_ENGINE_ARENA_H

#include "base/list.h"
#include "base/pool.h"

typedef struct tl_extent {
    int64_t offset, bytes;
    int32_t before, after; /* the neighbours in address order, or -1 */
    bool free;
} tl_extent;

typedef struct tl_arena {
    TL_ARRAY(tl_extent) extents;
    tl_pool ids;
    tl_chain free_by_size[64]; /* by the size's highest bit */
    uint64_t sizes_with_room;  /* a bit for each of those chains that is not empty */
    tl_links links;
} tl_arena;

void tl_arena_init(tl_arena *arena, int64_t bytes);
void tl_arena_free(tl_arena *arena);

/* An extent's id, or -1 if no gap is large enough. */
int32_t tl_arena_take(tl_arena *arena, int64_t bytes);
void tl_arena_return(tl_arena *arena, int32_t extent);

#endif
