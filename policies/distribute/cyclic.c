#include "policies/tilelab_policy.h"

static int32_t owner(const tl_grid *grid, const double *parameters, int32_t row, int32_t column)
{
    return row % grid->rows * grid->columns + column % grid->columns;
}

const tl_distribute_policy tl_distribute_cyclic = {
    .info = {.name = "cyclic",
             .summary = "2D block-cyclic over --grid, with ranks numbered by rows"},
    .owner = owner,
};
