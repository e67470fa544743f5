#include "workloads/cholesky/kernels.h"

#include <math.h>

const char *const tl_cholesky_kernel_names[TL_CHOLESKY_KERNELS] = {"potrf", "trsm", "syrk", "gemm"};

/* These counts add up to exactly n³/3 + n²/2 + n/6. */
static double flops_of(tl_cholesky_kernel kernel, double rows, double tile)
{
    switch (kernel) {
    case TL_POTRF:
        return rows * (rows + 1) * (2 * rows + 1) / 6;
    case TL_TRSM:
        return rows * tile * tile;
    case TL_SYRK:
        return rows * (rows + 1) * tile;
    default:
        return 2 * rows * tile * tile;
    }
}

tl_work tl_cholesky_work(tl_cholesky_kernel kernel, int64_t rows, int64_t tile)
{
    tl_work work = {flops_of(kernel, (double)rows, (double)tile), .size = (double)tile};
    if (rows < tile)
        work.size *= cbrt(work.flops / flops_of(kernel, (double)tile, (double)tile));
    return work;
}
