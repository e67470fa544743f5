#include "workloads/cholesky/layout.h"

#include "base/memory.h"

bool tl_cholesky_distribute(tl_cholesky *problem, const tl_setup *setup, tl_error *error)
{
    const tl_distribute_policy *const policy = setup->policies.distribute;
    const size_t side = (size_t)problem->tiles;
    int32_t *owner = problem->owners = tl_allocate(side * (side + 1) / 2, sizeof *owner);
    for (int32_t row = 0; row < problem->tiles; row++) {
        for (int32_t column = 0; column <= row; column++, owner++) {
            *owner =
                policy->owner(&setup->grid, setup->policies.parameters[TL_DISTRIBUTE], row, column);
            if (*owner < 0 || *owner >= setup->grid.ranks)
                return TL_FAIL(error, TL_EXIT_USAGE,
                               "policy '%s' gave A[%d,%d] to rank %d, but there are %d ranks; "
                               "correct it (see tilelab_policy.h) or choose another",
                               policy->info.name, row, column, *owner, setup->grid.ranks);
        }
    }
    return true;
}

/* As wide as fits the devices at the remaining height, counted as a full rectangle as in Su et al.,
 * with one more row for the finished column that passes through. */
static int64_t panel_width(const tl_cholesky *problem, const tl_setup *setup, int64_t slots,
                           int32_t begin)
{
    if (problem->schedule != TL_SCHEDULE_PANEL || setup->devices == 0)
        return problem->tiles;
    const int64_t own_rows =
        tl_divide_up(problem->tiles - begin, (int64_t)setup->grid.rows * setup->devices);
    return tl_max(1, slots / (own_rows + 1)) * setup->grid.columns;
}

void tl_cholesky_cut_panels(tl_cholesky *problem, const tl_setup *setup)
{
    const int64_t device_bytes = tl_smallest_device_bytes(setup);
    const int64_t slots = device_bytes / tl_cholesky_tile_bytes(problem, 0, 0);
    const bool all_fits = device_bytes >= tl_cholesky_bytes(problem);
    problem->panel_starts = tl_allocate((size_t)problem->tiles + 1, sizeof(int32_t));
    problem->panel_of_column = tl_allocate((size_t)problem->tiles, sizeof(int32_t));
    for (int32_t column = 0; column < problem->tiles;) {
        const int64_t width =
            all_fits ? problem->tiles : panel_width(problem, setup, slots, column);
        const int64_t end = tl_min(problem->tiles, column + width);
        while (column < end)
            problem->panel_of_column[column++] = problem->panel_count;
        problem->panel_starts[++problem->panel_count] = column;
    }
}
