#include "workloads/cholesky/local_tiles.h"

#include "base/memory.h"

#include <stdlib.h>

static void index_columns(tl_local_tiles *local, int32_t side)
{
    /* A counting sort, shifted by one so that filling a column leaves the next one's start. */
    int32_t *const starts = tl_allocate((size_t)side + 2, sizeof *starts);
    for (int32_t index = 0; index < local->count; index++)
        starts[local->tiles[index].column + 2]++;
    for (int32_t column = 1; column <= side; column++)
        starts[column + 1] += starts[column];
    local->by_column = tl_allocate((size_t)local->count, sizeof *local->by_column);
    for (int32_t index = 0; index < local->count; index++)
        local->by_column[starts[local->tiles[index].column + 1]++] = index;
    local->column_starts = starts;
}

void tl_local_tiles_init(tl_local_tiles *local, const tl_cholesky *problem, int32_t rank)
{
    TL_ARRAY(tl_local_tile) tiles = {0};
    local->row_starts = tl_allocate((size_t)problem->tiles + 1, sizeof *local->row_starts);
    for (int32_t row = 0; row < problem->tiles; row++) {
        for (int32_t column = 0; column <= row; column++)
            if (tl_cholesky_owner(problem, row, column) == rank)
                TL_APPEND(tiles, (tl_local_tile){row, column, .step = 0});
        local->row_starts[row + 1] = (int32_t)tiles.count;
    }
    local->tiles = tiles.items;
    local->count = (int32_t)tiles.count;
    index_columns(local, problem->tiles);
}

void tl_local_tiles_free(tl_local_tiles *local)
{
    free(local->tiles);
    free(local->row_starts);
    free(local->column_starts);
    free(local->by_column);
}

int32_t tl_first_tile_from(const tl_local_tiles *local, int32_t row, int32_t column)
{
    int32_t low = local->row_starts[row], high = local->row_starts[row + 1];
    while (low < high) {
        const int32_t middle = (low + high) / 2;
        if (local->tiles[middle].column >= column)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

tl_readers tl_readers_of(const tl_local_tiles *local, int32_t row, int32_t column)
{
    tl_readers readers = {.first_in_row = tl_first_tile_from(local, row, column + 1),
                          .first_in_column = local->column_starts[row]};
    const int32_t column_end = local->column_starts[row + 1];
    /* The diagonal tile belongs to the row. */
    if (readers.first_in_column < column_end &&
        local->tiles[local->by_column[readers.first_in_column]].row == row)
        readers.first_in_column++;
    readers.in_row = local->row_starts[row + 1] - readers.first_in_row;
    readers.count = readers.in_row + column_end - readers.first_in_column;
    return readers;
}
