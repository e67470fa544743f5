/* Memory limits all of this, so a sweep reads each column once, and turns back where the pass
 * before it ended, while those rows are still in the cache. */
#include "workloads/gmres/arithmetic.h"

#include "workloads/gmres/strips.h"

#include <string.h>

enum {
    STRETCH_ROWS = 16384 /* always read forwards, as the hardware prefetches best */
};

void tl_gmres_multiply(const tl_gmres_csr *matrix, const double *source, const double *b,
                       double *target)
{
    const int32_t *const starts = matrix->row_starts;
    const int64_t rows = matrix->rows;
    tl_entries entries = {matrix->values, matrix->columns};
    int64_t row = 0;
    for (; !b && row + TL_LANES <= rows; row += TL_LANES) {
        const int32_t *const at = starts + row;
        const int32_t lengths[] = {at[1] - at[0], at[2] - at[1], at[3] - at[2], at[4] - at[3]};
        tl_multiply_abreast(&entries, lengths, source, target + row);
    }
    for (; row < rows; row++)
        target[row] =
            tl_multiply_row(&entries, starts[row + 1] - starts[row], source, b ? -b[row] : 0);
}

TL_INNER_LOOP tl_gmres_strip stream_strip(const double *elements)
{
    tl_prefetch_lines(elements, TL_AHEAD_BYTES, sizeof(tl_gmres_strip) / TL_LINE_BYTES);
    return tl_load_strip(elements);
}

TL_INNER_LOOP void combine_strip(const tl_gmres_pass *pass, int64_t row)
{
    tl_gmres_strip sum = tl_scale_strip(pass->scale, tl_load_strip(pass->target + row));
    for (int32_t term = 0; term < pass->term_count; term++)
        sum = tl_add_strip(sum, pass->weights[term], stream_strip(pass->terms[term] + row));
    tl_store_strip(pass->target + row, sum);
}

TL_INNER_LOOP void dot_strip(const tl_gmres_pass *pass, int64_t row, tl_lane_sums *lanes)
{
    const tl_gmres_strip probe = tl_load_strip(pass->probe + row);
    for (int32_t dot = 0; dot < pass->dot_count; dot++)
        tl_dot_strips(probe, stream_strip(pass->dots[dot] + row), &lanes->of[dot]);
}

TL_VECTORISED static void pass_strips(const tl_gmres_pass *pass, tl_gmres_rows rows, double *sums)
{
    tl_lane_sums lanes;
    tl_clear_lanes(&lanes, pass->dot_count);
    for (int64_t row = rows.begin; row < rows.end; row += TL_STRIP_ROWS) {
        if (pass->target)
            combine_strip(pass, row);
        if (pass->dot_count > 0)
            dot_strip(pass, row, &lanes);
    }
    tl_add_lanes(&lanes, pass->dot_count, sums);
}

static void pass_row(const tl_gmres_pass *pass, int64_t row, double *sums)
{
    if (pass->target) {
        pass->target[row] *= pass->scale;
        for (int32_t term = 0; term < pass->term_count; term++)
            pass->target[row] += pass->weights[term] * pass->terms[term][row];
    }
    for (int32_t dot = 0; dot < pass->dot_count; dot++)
        sums[dot] += pass->dots[dot][row] * pass->probe[row];
}

void tl_gmres_run_pass(const tl_gmres_pass *pass, tl_gmres_rows rows, double *sums)
{
    const int64_t strips_end = rows.end - (rows.end - rows.begin) % TL_STRIP_ROWS;
    const int64_t stretches = tl_divide_up(strips_end - rows.begin, STRETCH_ROWS);
    for (int64_t turn = 0; turn < stretches; turn++) {
        const int64_t begin =
            rows.begin + (pass->backwards ? stretches - 1 - turn : turn) * STRETCH_ROWS;
        pass_strips(pass, (tl_gmres_rows){begin, tl_min(begin + STRETCH_ROWS, strips_end)}, sums);
    }
    for (int64_t row = strips_end; row < rows.end; row++)
        pass_row(pass, row, sums);
}

void tl_gmres_find_pass(const tl_gmres_sweep *sweep, void *const *panels, int64_t rows,
                        const double *weights, tl_gmres_pass *pass)
{
    pass->target = NULL;
    pass->backwards = sweep->backwards;
    pass->term_count = sweep->terms.count;
    pass->dot_count = sweep->dots.count;
    if (sweep->target != TL_GMRES_NO_COLUMN) {
        pass->target = tl_gmres_column_of(sweep, panels, rows, sweep->target);
        pass->scale = weights[0];
        pass->weights = weights + sweep->first_weight;
    }
    for (int32_t term = 0; term < pass->term_count; term++)
        pass->terms[term] = tl_gmres_column_of(sweep, panels, rows, sweep->terms.first + term);
    for (int32_t dot = 0; dot < pass->dot_count; dot++)
        pass->dots[dot] = tl_gmres_column_of(sweep, panels, rows, sweep->dots.first + dot);
    if (pass->dot_count > 0)
        pass->probe = tl_gmres_column_of(sweep, panels, rows, sweep->probe);
}

void tl_gmres_run_sweep(const tl_gmres_sweep *sweep, void *const *operands, int64_t rows)
{
    void *const *scalars = operands + sweep->panel_count;
    const double *const weights = sweep->target == TL_GMRES_NO_COLUMN ? NULL : *scalars++;
    tl_gmres_pass pass;
    tl_gmres_find_pass(sweep, operands, rows, weights, &pass);
    double *const sums =
        pass.dot_count > 0 ? memset(*scalars, 0, (size_t)pass.dot_count * sizeof *sums) : NULL;
    tl_gmres_run_pass(&pass, (tl_gmres_rows){0, rows}, sums);
}
