#include "real/devices/cuda/blas.h"

static const float ONE_SINGLE = 1;
static const double ONE = 1;

bool tl_gpu_gemm(tl_gpu *gpu, const tl_product *product, tl_error *error)
{
    const int m = (int)product->m, n = (int)product->n, k = (int)product->k;
    const tl_matrix a = product->a, b = product->b, c = product->c;
    const cublasOperation_t b_form = product->transpose_b ? CUBLAS_OP_T : CUBLAS_OP_N;
    const float alpha_single = (float)product->alpha;
    return tl_cublas_ok(
        product->precision == TL_SINGLE
            ? cublasSgemm(gpu->blas, CUBLAS_OP_N, b_form, m, n, k, &alpha_single, a.data,
                          (int)a.stride, b.data, (int)b.stride, &ONE_SINGLE, c.data, (int)c.stride)
            : cublasDgemm(gpu->blas, CUBLAS_OP_N, b_form, m, n, k, &product->alpha, a.data,
                          (int)a.stride, b.data, (int)b.stride, &ONE, c.data, (int)c.stride),
        "cuBLAS's gemm", error);
}

bool tl_gpu_trsm(tl_gpu *gpu, const tl_triangular_solve *solve, tl_error *error)
{
    const int m = (int)solve->m, n = (int)solve->n;
    const tl_matrix a = solve->a, factor = solve->factor;
    const cublasDiagType_t diagonal =
        solve->unit_diagonal ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT;
    return tl_cublas_ok(solve->precision == TL_SINGLE
                            ? cublasStrsm(gpu->blas, CUBLAS_SIDE_RIGHT, CUBLAS_FILL_MODE_LOWER,
                                          CUBLAS_OP_T, diagonal, m, n, &ONE_SINGLE, factor.data,
                                          (int)factor.stride, a.data, (int)a.stride)
                            : cublasDtrsm(gpu->blas, CUBLAS_SIDE_RIGHT, CUBLAS_FILL_MODE_LOWER,
                                          CUBLAS_OP_T, diagonal, m, n, &ONE, factor.data,
                                          (int)factor.stride, a.data, (int)a.stride),
                        "cuBLAS's trsm", error);
}
