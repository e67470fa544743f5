/* Memory limits all of this, so a sweep reads each column once, and turns back where the pass
 * before it ended, while those rows are still in the cache. */
#include "workloads/gmres/arithmetic.h"

#include <string.h>

/* Sums are taken in a fixed order and nothing is contracted, so every clone gives the same bits. */
#if defined(__x86_64__) && defined(__GLIBC__)
#define VECTORISED __attribute__((target_clones("avx2", "default")))
#else
#define VECTORISED
#endif

enum {
    LANES = 4,
    STRIP_ROWS = 4 * LANES, /* what a sweep keeps in registers */
    STRETCH_ROWS = 16384,   /* always read forwards, as the hardware prefetches best */
    ROWS_ABREAST = 4,
    AHEAD_ENTRIES = 256,
    LINE_BYTES = 64,
};

typedef double lanes __attribute__((vector_size(LANES * sizeof(double)), aligned(8), may_alias));

static void multiply_row(const tl_gmres_csr *matrix, int64_t row, const double *source,
                         const double *b, double *target)
{
    double sum = b ? -b[row] : 0;
    for (int64_t at = matrix->row_starts[row]; at < matrix->row_starts[row + 1]; at++)
        sum += matrix->values[at] * source[matrix->columns[at]];
    target[row] = sum;
}

static void prefetch_lines(const void *start, size_t element_bytes, size_t count)
{
    for (size_t line = 0; line < count; line++)
        __builtin_prefetch((const char *)start + AHEAD_ENTRIES * element_bytes + line * LINE_BYTES);
}

/* Four rows of one length share a loop, which hides the latency of each row's sum. */
static bool multiply_abreast(const tl_gmres_csr *matrix, int64_t row, const double *source,
                             double *target)
{
    const int32_t *const starts = matrix->row_starts + row;
    const int64_t length = starts[1] - starts[0];
    const double *value = matrix->values + starts[0];
    const int32_t *column = matrix->columns + starts[0];
    prefetch_lines(value, sizeof *value, 3);
    prefetch_lines(column, sizeof *column, 2);
    if (starts[2] - starts[1] != length || starts[3] - starts[2] != length ||
        starts[4] - starts[3] != length)
        return false;
    double first = 0, second = 0, third = 0, fourth = 0;
    for (const double *const end = value + length; value < end; value++, column++) {
        first += value[0] * source[column[0]];
        second += value[length] * source[column[length]];
        third += value[2 * length] * source[column[2 * length]];
        fourth += value[3 * length] * source[column[3 * length]];
    }
    *(lanes *)(target + row) = (lanes){first, second, third, fourth};
    return true;
}

void tl_gmres_multiply(const tl_gmres_csr *matrix, const double *source, const double *b,
                       double *target)
{
    const tl_gmres_csr own = *matrix; /* which no store can alias */
    for (int64_t first = 0; first < own.rows; first += ROWS_ABREAST) {
        if (!b && first + ROWS_ABREAST <= own.rows && multiply_abreast(&own, first, source, target))
            continue;
        for (int64_t row = first; row < tl_min(first + ROWS_ABREAST, own.rows); row++)
            multiply_row(&own, row, source, b, target);
    }
}

/* A sweep, with its columns found. */
typedef struct pass {
    double *target; /* or NULL */
    const double *probe, *weights;
    double scale;
    int32_t term_count, dot_count;
    const double *terms[TL_GMRES_MAX_RESTART + 1], *dots[TL_GMRES_MAX_RESTART + 1];
} pass;

static inline void combine_strip(const pass *self, int64_t row)
{
    lanes *const target = (lanes *)(self->target + row);
    lanes a = self->scale * target[0], b = self->scale * target[1];
    lanes c = self->scale * target[2], d = self->scale * target[3];
    for (int32_t term = 0; term < self->term_count; term++) {
        const lanes *const column = (const lanes *)(self->terms[term] + row);
        const double weight = self->weights[term];
        a += weight * column[0];
        b += weight * column[1];
        c += weight * column[2];
        d += weight * column[3];
    }
    target[0] = a;
    target[1] = b;
    target[2] = c;
    target[3] = d;
}

static inline void dot_strip(const pass *self, int64_t row, lanes *partial)
{
    const lanes *const probe = (const lanes *)(self->probe + row);
    const lanes a = probe[0], b = probe[1], c = probe[2], d = probe[3];
    for (int32_t dot = 0; dot < self->dot_count; dot++) {
        const lanes *const column = (const lanes *)(self->dots[dot] + row);
        partial[dot] += (a * column[0] + b * column[1]) + (c * column[2] + d * column[3]);
    }
}

VECTORISED static void sweep_strips(const pass *self, int64_t begin, int64_t end, double *sums)
{
    _Alignas(LINE_BYTES) lanes partial[TL_GMRES_MAX_RESTART + 1];
    memset(partial, 0, (size_t)self->dot_count * sizeof *partial);
    for (int64_t row = begin; row < end; row += STRIP_ROWS) {
        if (self->target)
            combine_strip(self, row);
        if (self->dot_count > 0)
            dot_strip(self, row, partial);
    }
    for (int32_t dot = 0; dot < self->dot_count; dot++)
        sums[dot] += (partial[dot][0] + partial[dot][1]) + (partial[dot][2] + partial[dot][3]);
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

/* Returns the sums, zeroed. */
static double *find_columns(const tl_gmres_sweep *sweep, void *const *operands, int64_t rows,
                            pass *self)
{
    void *const *scalars = operands + sweep->panel_count;
    self->target = NULL;
    self->term_count = sweep->terms.count;
    self->dot_count = sweep->dots.count;
    if (sweep->target != TL_GMRES_NO_COLUMN) {
        const double *const weights = *scalars++;
        self->target = tl_gmres_column_of(sweep, operands, rows, sweep->target);
        self->scale = weights[0];
        self->weights = weights + sweep->first_weight;
    }
    for (int32_t term = 0; term < self->term_count; term++)
        self->terms[term] = tl_gmres_column_of(sweep, operands, rows, sweep->terms.first + term);
    for (int32_t dot = 0; dot < self->dot_count; dot++)
        self->dots[dot] = tl_gmres_column_of(sweep, operands, rows, sweep->dots.first + dot);
    if (self->dot_count <= 0)
        return NULL;
    self->probe = tl_gmres_column_of(sweep, operands, rows, sweep->probe);
    return memset(*scalars, 0, (size_t)self->dot_count * sizeof(double));
}

void tl_gmres_run_sweep(const tl_gmres_sweep *sweep, void *const *operands, int64_t rows)
{
    pass self;
    double *const sums = find_columns(sweep, operands, rows, &self);
    const int64_t strip_rows = rows - rows % STRIP_ROWS;
    const int64_t stretches = tl_divide_up(strip_rows, STRETCH_ROWS);
    for (int64_t turn = 0; turn < stretches; turn++) {
        const int64_t begin = (sweep->backwards ? stretches - 1 - turn : turn) * STRETCH_ROWS;
        sweep_strips(&self, begin, tl_min(begin + STRETCH_ROWS, strip_rows), sums);
    }
    for (int64_t row = strip_rows; row < rows; row++)
        sweep_row(&self, row, sums);
}
