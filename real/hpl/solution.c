/* HPL's test of the solution, and its Matrix Market file. */
#include "real/elements.h"
#include "real/hpl/hooks.h"
#include "traces/summary.h"

#include <cblas.h>
#include <inttypes.h>
#include <stdlib.h>

static double *gather_solution(const tl_hpl_system *system)
{
    const tl_hpl *const problem = system->part.problem;
    double *const x = tl_allocate((size_t)problem->n, sizeof *x);
    for (int32_t step = 0; step < problem->steps; step++)
        for (int64_t i = 0; system->solutions[step] && i < tl_hpl_width(problem, step); i++)
            x[step * problem->tile + i] =
                tl_element(system->solutions[step], problem->blocking.precision, i);
    tl_team_sum(system->team, x, problem->n);
    return x;
}

/* ‖A x - b‖∞ / (ε n (‖A‖∞ ‖x‖∞ + ‖b‖∞)) */
static double scaled_residual(const tl_hpl_system *system)
{
    const tl_hpl_part *const part = &system->part;
    const tl_hpl *const problem = part->problem;
    const int64_t n = problem->n;
    const int64_t own_of_a = tl_hpl_local_columns(problem, part->grid_column, n);
    double *const sums = tl_allocate(3 * (size_t)n, sizeof *sums);
    double *const residuals = sums, *const row_norms = sums + n, *const b = sums + 2 * n;
    double *const values = tl_allocate(2 * (size_t)part->columns, sizeof *values);
    double *const own_x = values + part->columns;
    for (int64_t j = 0; j < own_of_a; j++)
        own_x[j] = system->x[tl_hpl_global(problem, problem->grid.columns, part->grid_column, j)];

    for (int64_t local = 0; local < part->rows; local++) {
        const int64_t row = tl_hpl_global(problem, problem->grid.rows, part->grid_row, local);
        tl_hpl_original_row(system, local, values);
        b[row] = own_of_a < part->columns ? values[own_of_a] : 0;
        residuals[row] = cblas_ddot((int)own_of_a, values, 1, own_x, 1) - b[row];
        row_norms[row] = cblas_dasum((int)own_of_a, values, 1);
    }
    tl_team_sum(system->team, sums, 3 * n);
    const double scale = tl_max_norm(row_norms, n) * tl_max_norm(system->x, n) + tl_max_norm(b, n);
    const double residual =
        tl_max_norm(residuals, n) / scale / (tl_epsilon(problem->blocking.precision) * (double)n);
    free(values);
    free(sums);
    return residual;
}

void tl_hpl_conclude(void *state, bool check, json_t *summary)
{
    tl_hpl_system *const system = state;
    const tl_hpl *const problem = system->part.problem;
    system->x = gather_solution(system);
    tl_summary_set_number(summary, "solution_norm", cblas_dnrm2((int)problem->n, system->x, 1));
    if (check && problem->threshold > 0)
        tl_judge_residual(summary, scaled_residual(system), problem->threshold);
}

void tl_hpl_write(void *state, FILE *stream)
{
    const tl_hpl_system *const system = state;
    const tl_hpl *const problem = system->part.problem;
    if (!stream)
        return;
    const int digits = problem->blocking.precision == TL_SINGLE ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG;
    fputs("%%MatrixMarket matrix array real general\n% The solution x of A x = b\n", stream);
    fprintf(stream, "%" PRId64 " 1\n", problem->n);
    for (int64_t i = 0; i < problem->n; i++)
        fprintf(stream, "%.*g\n", digits, system->x[i]);
}
