/* The check of x, and its file. The check starts again from the matrix's rows, so it relies on none
 * of the blocks, links and messages of the solve. */
#include "base/memory.h"
#include "real/gmres/system.h"
#include "traces/summary.h"
#include "workloads/gmres/blocks.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Rows `begin` to `end` - 1 of x; every rank may ask for its own. */
static double *collect(const tl_system *system, int64_t begin, int64_t end)
{
    double *const wanted = tl_allocate((size_t)(end - begin), sizeof *wanted);
    for (int32_t rank = 0; rank < system->team->size; rank++) {
        const int64_t first = tl_system_first_row(system->problem, rank);
        const int64_t rows = tl_system_first_row(system->problem, rank + 1) - first;
        const bool own = rank == system->team->rank;
        double *const share = own ? system->x : tl_allocate((size_t)rows, sizeof *share);
        tl_team_broadcast(system->team, rank, share, tl_gmres_vector_bytes(rows));
        const int64_t low = tl_max(begin, first), high = tl_min(end, first + rows);
        if (low < high)
            memcpy(wanted + (low - begin), share + (low - first),
                   (size_t)(high - low) * sizeof *share);
        if (!own)
            free(share);
    }
    return wanted;
}

typedef struct residual {
    double norm;
    double rounding; /* by how much two ways of computing it may differ */
} residual;

static residual recompute(const tl_system *system)
{
    const tl_gmres *const problem = system->problem;
    const int64_t end = system->first_row + system->rows;
    const int64_t begin = tl_max(system->first_row - problem->matrix.reach, 0);
    double *const x = collect(system, begin, tl_min(end + problem->matrix.reach, problem->n));
    double squares[2] = {0};
    for (int64_t row = system->first_row; row < end; row++) {
        const tl_band_row entries = tl_band_row_at(&problem->matrix, row);
        const double divisor = tl_gmres_divisor(problem, row);
        double sum = -tl_gmres_rhs_at(problem, row), magnitude = fabs(sum);
        for (int64_t at = 0; at < entries.count; at++) {
            const double term =
                entries.values[at] / divisor * x[entries.origin + entries.columns[at] - begin];
            sum += term;
            magnitude += fabs(term);
        }
        const double rounding = 2 * DBL_EPSILON * (double)(entries.count + 1) * magnitude;
        squares[0] += sum * sum;
        squares[1] += rounding * rounding;
    }
    free(x);
    tl_team_sum(system->team, squares, 2);
    const double norm = sqrt(squares[0]);
    return (residual){norm, sqrt(squares[1]) + (double)problem->n * DBL_EPSILON * norm};
}

static const char *verdict(const tl_system *system, residual checked)
{
    const tl_gmres_method *const method = &system->problem->method;
    if (!(fabs(checked.norm - system->hessenberg->latest_norm) <= checked.rounding))
        return "check-failed";
    const double target = tl_gmres_target(method, system->hessenberg->first_norm);
    return method->fixed_iterations || checked.norm <= target ? "ok" : "not-converged";
}

void tl_system_conclude(void *state, bool check, json_t *summary)
{
    const tl_system *const system = state;
    double square = 0;
    for (int64_t row = 0; row < system->rows; row++)
        square += system->x[row] * system->x[row];
    tl_team_sum(system->team, &square, 1);
    tl_summary_set_number(summary, "solution_norm", sqrt(square));

    const residual checked = check ? recompute(system) : (residual){NAN, NAN};
    tl_summary_set_number(summary, "residual", checked.norm);
    if (check)
        tl_summary_set_text(summary, "status", verdict(system, checked));
}

void tl_system_write(void *state, FILE *stream)
{
    const tl_system *const system = state;
    const tl_gmres *const problem = system->problem;
    const int64_t n = stream ? problem->n : 0;
    double *x = collect(system, 0, n);
    if (problem->user_rows) {
        double *const reordered = tl_allocate((size_t)n, sizeof *reordered);
        for (int64_t row = 0; row < n; row++)
            reordered[problem->user_rows[row]] = x[row];
        free(x);
        x = reordered;
    }
    if (stream)
        fprintf(stream, "%%%%MatrixMarket matrix array real general\n%" PRId64 " 1\n", n);
    for (int64_t row = 0; row < n && !ferror(stream); row++)
        fprintf(stream, "%.*g\n", DBL_DECIMAL_DIG, x[row]);
    free(x);
}
