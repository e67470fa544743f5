/* What the peers' programs share. Each prints its rate in Gflop/s, and nothing else. */
#ifndef TL_BENCH_PEER_H
#define TL_BENCH_PEER_H

#include "base/monotonic.h"
#include "base/random.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

/* On huge pages, as tilelab's tiles are. */
static inline double *peer_matrix(int64_t rows, int64_t columns)
{
    const size_t page = 2 << 20;
    const size_t bytes = ((size_t)(rows * columns) * sizeof(double) / page + 1) * page;
    double *const matrix = aligned_alloc(page, bytes);
    if (!matrix)
        abort();
    madvise(matrix, bytes, MADV_HUGEPAGE);
    return matrix;
}

/* Of a symmetric positive definite matrix of order n. */
static inline double peer_entry(int64_t n, int64_t row, int64_t column)
{
    tl_random random = {(uint64_t)(row * column * n + row + column)};
    return tl_random_unit(&random) - 0.5 + (row == column ? (double)n : 0);
}

static inline double peer_cholesky_flops(double n)
{
    return n * n * n / 3 + n * n / 2 + n / 6;
}

static inline int peer_integer(const char *argument)
{
    return (int)strtol(argument, NULL, 10);
}

#endif
