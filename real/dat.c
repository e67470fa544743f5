#include "real/dat.h"

static bool check_ranks(const tl_dat_cases *cases, int32_t ranks, tl_error *error)
{
    for (int32_t grid = 0; grid < cases->dat.grid_rows.count; grid++) {
        const int32_t rows = cases->dat.grid_rows.values[grid];
        const int32_t columns = cases->dat.grid_columns.values[grid];
        if (rows * columns != ranks)
            return TL_FAIL(
                error, TL_EXIT_USAGE,
                "grid %dx%d of %s needs %d ranks, but MPI started %d; choose a grid with "
                "--grid, or let tilelab start the ranks for each (see --launcher)",
                rows, columns, tl_setting_text(cases->request->settings, "dat"), rows * columns,
                ranks);
    }
    return true;
}

bool tl_run_dat(const tl_invocation *invocation, const tl_request *request, tl_case_runner runner,
                int *status, tl_error *error)
{
    const tl_team *const team = invocation->team;
    tl_dat_cases cases;
    const bool read =
        tl_dat_cases_read(request, invocation->count, invocation->arguments, &cases, error) &&
        check_ranks(&cases, team->size, error);
    if (!tl_team_agree(team, read, error))
        return false;
    if (!invocation->launched)
        tl_dat_cases_warn(&cases);
    return tl_dat_cases_run(&cases, runner, invocation, team->rank == 0 ? stdout : NULL, status,
                            error);
}
