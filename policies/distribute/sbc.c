/* Symmetric block-cyclic (Beaumont et al. 2022). In a repeating r x r pattern, positions (a, b) and
 * (b, a) belong to one rank, so a tile's row and its column are read by the same few ranks. */
#include "base/numbers.h"
#include "policies/tilelab_policy.h"

#include <math.h>
#include <stdio.h>

static int32_t pair_count(int32_t side)
{
    return side * (side - 1) / 2;
}

/* The pattern's side, or 0. It takes r(r-1)/2 ranks, or for even r, r²/2 with the diagonal's own.
 */
static int32_t side_for(int32_t ranks)
{
    const int32_t side = (int32_t)ceil(sqrt(2.0 * ranks));
    return pair_count(side) == ranks || side * side == 2 * ranks ? side : 0;
}

static bool suits(const tl_grid *grid, char *reason, size_t reason_size)
{
    if (side_for(grid->ranks))
        return true;
    int32_t fewer = grid->ranks, more = grid->ranks;
    while (!side_for(fewer))
        fewer--;
    while (!side_for(more))
        more++;
    snprintf(reason, reason_size, "it has no pattern for %d ranks; the nearest are %d and %d",
             grid->ranks, fewer, more);
    return false;
}

static int32_t owner_of_pair(int32_t a, int32_t b)
{
    return pair_count((int32_t)tl_max(a, b)) + (int32_t)tl_min(a, b);
}

static int32_t owner(const tl_grid *grid, const double *parameters, int32_t row, int32_t column)
{
    const int32_t side = side_for(grid->ranks);
    if (side < 2)
        return TL_NONE;
    const int32_t a = row % side, b = column % side;
    if (a != b)
        return owner_of_pair(a, b);
    if (grid->ranks > pair_count(side))
        return pair_count(side) + a % (side / 2);
    /* Rotate among the pairs that hold a, which read its row anyway. */
    const int32_t turn = (row / side + column / side) % (side - 1);
    return owner_of_pair(a, (a + 1 + turn) % side);
}

const tl_distribute_policy tl_distribute_sbc = {
    .info = {.name = "sbc",
             .summary = "symmetric block-cyclic, on r(r-1)/2 or, for even r, r*r/2 ranks",
             .workloads = "cholesky"},
    .suits = suits,
    .owner = owner,
};
