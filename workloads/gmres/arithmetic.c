#include "workloads/gmres/arithmetic.h"

#include <string.h>

/* The lanes are summed in a fixed order and nothing is contracted, so every clone gives the same
 * bits. */
#if defined(__x86_64__) && defined(__GLIBC__)
#define VECTORISED __attribute__((target_clones("avx2", "default")))
#else
#define VECTORISED
#endif

enum {
    LANES = 4,
    STRIP_ROWS = 4 * LANES,
    AHEAD_ROWS = 128,
};

typedef double lanes __attribute__((vector_size(LANES * sizeof(double)), aligned(8), may_alias));

void tl_gmres_multiply(const tl_gmres_csr *matrix, const double *source, const double *b,
                       double *target)
{
    const double *const values = matrix->values;
    const int32_t *const columns = matrix->columns;
    int64_t at = 0;
    for (int64_t row = 0; row < matrix->rows; row++) {
        double sum = b ? -b[row] : 0;
        for (const int64_t end = matrix->row_starts[row + 1]; at < end; at++)
            sum += values[at] * source[columns[at]];
        target[row] = sum;
    }
}

/* A sweep, with its columns found. */
typedef struct pass {
    double *target;
    const double *probe, *weights;
    double scale;
    int32_t term_count, dot_count;
    const double *terms[TL_GMRES_MAX_RESTART + 1], *dots[TL_GMRES_MAX_RESTART + 1];
} pass;

VECTORISED static void sweep_strips(const pass *self, int64_t rows, double *sums)
{
    lanes partial[TL_GMRES_MAX_RESTART + 1];
    memset(partial, 0, (size_t)self->dot_count * sizeof *partial);
    for (int64_t row = 0; row < rows; row += STRIP_ROWS) {
        if (self->target) {
            lanes *const target = (lanes *)(self->target + row);
            lanes a = self->scale * target[0], b = self->scale * target[1];
            lanes c = self->scale * target[2], d = self->scale * target[3];
            for (int32_t term = 0; term < self->term_count; term++) {
                const lanes *const column = (const lanes *)(self->terms[term] + row);
                const double weight = self->weights[term];
                __builtin_prefetch(column + AHEAD_ROWS / LANES);
                __builtin_prefetch(column + AHEAD_ROWS / LANES + 2);
                a += weight * column[0];
                b += weight * column[1];
                c += weight * column[2];
                d += weight * column[3];
            }
            target[0] = a, target[1] = b, target[2] = c, target[3] = d;
        }
        if (self->dot_count > 0) {
            const lanes *const probe = (const lanes *)(self->probe + row);
            const lanes a = probe[0], b = probe[1], c = probe[2], d = probe[3];
            for (int32_t dot = 0; dot < self->dot_count; dot++) {
                const lanes *const column = (const lanes *)(self->dots[dot] + row);
                partial[dot] += (a * column[0] + b * column[1]) + (c * column[2] + d * column[3]);
            }
        }
    }
    for (int32_t dot = 0; dot < self->dot_count; dot++)
        sums[dot] = (partial[dot][0] + partial[dot][1]) + (partial[dot][2] + partial[dot][3]);
}

static void sweep_row(const pass *self, int64_t row, double *sums)
{
    if (self->target) {
        self->target[row] *= self->scale;
        for (int32_t term = 0; term < self->term_count; term++)
            self->target[row] += self->weights[term] * self->terms[term][row];
    }
    for (int32_t dot = 0; dot < self->dot_count; dot++)
        sums[dot] += self->dots[dot][row] * self->probe[row];
}

void tl_gmres_run_sweep(const tl_gmres_sweep *sweep, void *const *operands, int64_t rows)
{
    pass self;
    void *const *scalars = operands + sweep->panel_count;
    self.target = NULL;
    self.term_count = sweep->terms.count;
    self.dot_count = sweep->dots.count;
    if (sweep->target != TL_GMRES_NO_COLUMN) {
        const double *const weights = *scalars++;
        self.target = tl_gmres_column_of(sweep, operands, rows, sweep->target);
        self.scale = weights[0];
        self.weights = weights + sweep->first_weight;
    }
    for (int32_t term = 0; term < self.term_count; term++)
        self.terms[term] = tl_gmres_column_of(sweep, operands, rows, sweep->terms.first + term);
    for (int32_t dot = 0; dot < self.dot_count; dot++)
        self.dots[dot] = tl_gmres_column_of(sweep, operands, rows, sweep->dots.first + dot);
    double *const sums = self.dot_count > 0 ? *scalars : NULL;
    self.probe = sums ? tl_gmres_column_of(sweep, operands, rows, sweep->probe) : NULL;

    const int64_t strip_rows = rows - rows % STRIP_ROWS;
    sweep_strips(&self, strip_rows, sums);
    for (int64_t row = strip_rows; row < rows; row++)
        sweep_row(&self, row, sums);
}
