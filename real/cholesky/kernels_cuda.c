/* Cholesky's four tasks on a GPU, as workloads/cholesky/cholesky.h defines them. */
#include "real/devices/cuda/gpu.h"
#include "workloads/cholesky/cholesky.h"

#define LOWER CUBLAS_FILL_MODE_LOWER

static const float ONE_SINGLE = 1, MINUS_ONE_SINGLE = -1;
static const double ONE = 1, MINUS_ONE = -1;

static bool potrf(tl_gpu *gpu, tl_precision precision, int n, void *a, tl_error *error)
{
    const bool single = precision == TL_SINGLE;
    int elements = 0;
    if (!tl_cusolver_ok(single
                            ? cusolverDnSpotrf_bufferSize(gpu->solver, LOWER, n, a, n, &elements)
                            : cusolverDnDpotrf_bufferSize(gpu->solver, LOWER, n, a, n, &elements),
                        "cuSOLVER's potrf_bufferSize", error) ||
        !tl_gpu_reserve_workspace(gpu, (size_t)(elements * tl_element_bytes(precision)), error))
        return false;
    return tl_cusolver_ok(
        single
            ? cusolverDnSpotrf(gpu->solver, LOWER, n, a, n, gpu->workspace, elements, gpu->status)
            : cusolverDnDpotrf(gpu->solver, LOWER, n, a, n, gpu->workspace, elements, gpu->status),
        "cuSOLVER's potrf", error);
}

static cublasStatus_t trsm(cublasHandle_t blas, tl_precision precision, int m, int n, void *a,
                           const void *factor)
{
    if (precision == TL_SINGLE)
        return cublasStrsm(blas, CUBLAS_SIDE_RIGHT, LOWER, CUBLAS_OP_T, CUBLAS_DIAG_NON_UNIT, m, n,
                           &ONE_SINGLE, factor, n, a, m);
    return cublasDtrsm(blas, CUBLAS_SIDE_RIGHT, LOWER, CUBLAS_OP_T, CUBLAS_DIAG_NON_UNIT, m, n,
                       &ONE, factor, n, a, m);
}

static cublasStatus_t syrk(cublasHandle_t blas, tl_precision precision, int n, int k, void *a,
                           const void *b)
{
    if (precision == TL_SINGLE)
        return cublasSsyrk(blas, LOWER, CUBLAS_OP_N, n, k, &MINUS_ONE_SINGLE, b, n, &ONE_SINGLE, a,
                           n);
    return cublasDsyrk(blas, LOWER, CUBLAS_OP_N, n, k, &MINUS_ONE, b, n, &ONE, a, n);
}

static cublasStatus_t gemm(cublasHandle_t blas, tl_precision precision, int m, int n, int k,
                           void *a, const void *b, const void *c)
{
    if (precision == TL_SINGLE)
        return cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_T, m, n, k, &MINUS_ONE_SINGLE, b, m, c, n,
                           &ONE_SINGLE, a, m);
    return cublasDgemm(blas, CUBLAS_OP_N, CUBLAS_OP_T, m, n, k, &MINUS_ONE, b, m, c, n, &ONE, a, m);
}

static bool launch(tl_gpu *gpu, void *worker, const tl_call *call, tl_gpu_reports *reports,
                   tl_error *error)
{
    (void)worker;
    const int m = (int)call->job.arguments[0];
    const int n = (int)call->job.arguments[1];
    const int k = (int)call->job.arguments[2];
    void *const *const tiles = call->operands;
    switch (call->job.task.kernel) {
    case TL_POTRF:
        reports->status = true;
        return potrf(gpu, call->precision, n, tiles[0], error);
    case TL_TRSM:
        return tl_cublas_ok(trsm(gpu->blas, call->precision, m, n, tiles[0], tiles[1]),
                            "cuBLAS's trsm", error);
    case TL_SYRK:
        return tl_cublas_ok(syrk(gpu->blas, call->precision, n, k, tiles[0], tiles[1]),
                            "cuBLAS's syrk", error);
    default:
        return tl_cublas_ok(gemm(gpu->blas, call->precision, m, n, k, tiles[0], tiles[1], tiles[2]),
                            "cuBLAS's gemm", error);
    }
}

const tl_cuda_kernels tl_cuda_kernels_cholesky = {.launch = launch};
