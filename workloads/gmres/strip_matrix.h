/* A part's matrix as wavefronts read it: in a tl_gmres_csr's room, but in one stream of values and
 * one of indices, strip by strip.
 *
 * Where a strip's entries lie on diagonals, as a stencil's do, its indices are minus their number
 * and the column at which each begins, and its values go diagonal by diagonal. Other strips have
 * the lengths of their rows and then the columns, and keep their values in order. */
#ifndef TL_WORKLOADS_GMRES_STRIP_MATRIX_H
#define TL_WORKLOADS_GMRES_STRIP_MATRIX_H

#include "workloads/gmres/blocks.h"
#include "workloads/gmres/strips.h"

/* In place. */
void tl_strip_matrix_convert(const tl_gmres_csr *matrix);

/* As tl_gmres_multiply. */
void tl_strip_matrix_multiply(const tl_gmres_csr *matrix, const double *source, const double *b,
                              double *target);

/* Multiplies the next `rows` rows, which are whole strips or all that are left. */
void tl_strip_matrix_take(tl_entries *entries, int64_t rows, const double *source, double *target);

/* Multiplies the next strip. */
TL_INNER_LOOP void tl_strip_matrix_take_strip(tl_entries *entries, const double *source,
                                              double *target)
{
    const int32_t *const head = entries->columns;
    if (head[0] >= 0) {
        entries->columns += TL_STRIP_ROWS;
        for (int64_t row = 0; row < TL_STRIP_ROWS; row += TL_LANES)
            tl_multiply_abreast(entries, head + row, source, target + row);
        return;
    }
    tl_gmres_strip sum = {0};
    for (int32_t diagonal = 1; diagonal <= -head[0]; diagonal++) {
        const tl_gmres_strip left = tl_load_strip(entries->values);
        const tl_gmres_strip right = tl_load_strip(source + head[diagonal]);
        tl_prefetch_lines(entries->values, TL_AHEAD_ENTRIES * sizeof(double), 2);
        sum = (tl_gmres_strip){sum.a + left.a * right.a, sum.b + left.b * right.b,
                               sum.c + left.c * right.c, sum.d + left.d * right.d};
        entries->values += TL_STRIP_ROWS;
    }
    tl_prefetch_lines(head, TL_AHEAD_ENTRIES / 2, 1);
    entries->columns += 1 - head[0];
    tl_store_strip(target, sum);
}

#endif
