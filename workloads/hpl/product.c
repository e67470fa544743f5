#include "workloads/hpl/product.h"

/* The rows are shared out in multiples that the accelerator accepts. */
static int64_t part_start(int64_t size, int64_t unit, int32_t parts, int32_t index)
{
    return index == parts ? size : tl_divide_up(size / unit * index, parts) * unit;
}

tl_product_part tl_product_part_of(const tl_hpl_product *problem, int32_t rank)
{
    const tl_dpem *const dpem = &problem->blocking.dpem;
    const tl_grid grid = problem->grid;
    const tl_shape whole = problem->whole;
    const int32_t row = rank / grid.columns, column = rank % grid.columns;
    tl_product_part part = {
        .problem = problem,
        .rank = rank,
        .first_row = part_start(whole.rows, dpem->multiple, grid.rows, row),
        .first_column = part_start(whole.columns, 1, grid.columns, column),
    };
    part.shape = (tl_shape){
        part_start(whole.rows, dpem->multiple, grid.rows, row + 1) - part.first_row,
        part_start(whole.columns, 1, grid.columns, column + 1) - part.first_column, whole.depth};
    if (part.shape.rows > 0 && part.shape.columns > 0) {
        part.chunks = tl_dpem_chunk_count(dpem, part.shape.rows);
        part.slabs = (int32_t)tl_divide_up(whole.depth, problem->slab);
    }
    return part;
}

tl_cut_request tl_product_cut_request(const tl_product_part *part)
{
    const tl_dpem *const dpem = &part->problem->blocking.dpem;
    return (tl_cut_request){part->rank, part->shape, tl_dpem_device_rows(dpem, part->shape.rows),
                            .streams = true};
}

int32_t tl_product_block_rows(const tl_product_part *part, char array)
{
    return array == 'B' ? part->slabs : part->chunks;
}

int32_t tl_product_block_columns(const tl_product_part *part, char array)
{
    return array == 'A' ? part->slabs : (int32_t)part->strips.count;
}

tl_product_block tl_product_block_at(const tl_product_part *part, char array, int32_t row,
                                     int32_t column)
{
    const tl_hpl_product *const problem = part->problem;
    const tl_grid grid = problem->grid;
    tl_product_block block = {
        .name = tl_name_of(array, (int64_t)row * grid.rows + part->rank / grid.columns,
                           (int64_t)column * grid.columns + part->rank % grid.columns),
        .first_row = row * problem->slab,
        .first_column = column * problem->slab,
    };
    block.rows = tl_min(problem->slab, part->shape.depth - block.first_row);
    block.columns = tl_min(problem->slab, part->shape.depth - block.first_column);
    if (array != 'B') {
        const tl_dpem *const dpem = &problem->blocking.dpem;
        const int64_t start = tl_dpem_chunk_start(dpem, part->shape.rows, row);
        block.first_row = part->first_row + start;
        block.rows = tl_dpem_chunk_start(dpem, part->shape.rows, row + 1) - start;
    }
    if (array != 'A') {
        block.first_column = part->first_column + part->strips.items[column].start;
        block.columns = part->strips.items[column].width;
    }
    return block;
}
