#include "base/map.h"

#include "base/memory.h"
#include "base/random.h"

#include <stdlib.h>

/* Linear probing in a table whose size is a power of two. */
typedef struct tl_map_cell {
    uint64_t key;
    int32_t id;
    bool used;
} cell;

static size_t home_of(const tl_map *map, uint64_t key)
{
    return tl_mix(key) & (map->capacity - 1);
}

static cell *probe(const tl_map *map, uint64_t key)
{
    size_t index = home_of(map, key);
    while (map->cells[index].used && map->cells[index].key != key)
        index = (index + 1) & (map->capacity - 1);
    return &map->cells[index];
}

static void grow(tl_map *map)
{
    const tl_map old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : 16;
    map->cells = tl_allocate(map->capacity, sizeof *map->cells);
    for (size_t index = 0; index < old.capacity; index++)
        if (old.cells[index].used)
            *probe(map, old.cells[index].key) = old.cells[index];
    free(old.cells);
}

int32_t tl_map_get(const tl_map *map, uint64_t key)
{
    if (map->count == 0)
        return -1;
    const cell *const found = probe(map, key);
    return found->used ? found->id : -1;
}

void tl_map_put(tl_map *map, uint64_t key, int32_t id)
{
    if (4 * (map->count + 1) > 3 * map->capacity)
        grow(map);
    cell *const found = probe(map, key);
    map->count += !found->used;
    *found = (cell){key, id, true};
}

void tl_map_remove(tl_map *map, uint64_t key)
{
    if (tl_map_get(map, key) < 0)
        return;
    const size_t mask = map->capacity - 1;
    size_t hole = (size_t)(probe(map, key) - map->cells);
    /* Pull back each later cell of the run that the hole would cut off from its home. */
    for (size_t next = (hole + 1) & mask; map->cells[next].used; next = (next + 1) & mask) {
        if (((next - home_of(map, map->cells[next].key)) & mask) >= ((next - hole) & mask)) {
            map->cells[hole] = map->cells[next];
            hole = next;
        }
    }
    map->cells[hole].used = false;
    map->count--;
}

void tl_map_free(tl_map *map)
{
    free(map->cells);
    *map = (tl_map){0};
}
