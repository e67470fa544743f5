#include "real/devices/cuda/gpu.h"

static bool create_handles(tl_gpu *gpu, tl_error *error)
{
    /* The default math mode keeps full precision: TF32 is used only where it is asked for. */
    return tl_cublas_ok(cublasCreate(&gpu->blas), "cublasCreate", error) &&
           tl_cublas_ok(cublasSetStream(gpu->blas, gpu->stream), "cublasSetStream", error) &&
           tl_cublas_ok(cublasSetMathMode(gpu->blas, CUBLAS_DEFAULT_MATH), "cublasSetMathMode",
                        error) &&
           tl_cusolver_ok(cusolverDnCreate(&gpu->solver), "cusolverDnCreate", error) &&
           tl_cusolver_ok(cusolverDnSetStream(gpu->solver, gpu->stream), "cusolverDnSetStream",
                          error);
}

bool tl_gpu_open(cudaStream_t stream, tl_gpu *gpu, tl_error *error)
{
    *gpu = (tl_gpu){.stream = stream};
    void *payload = NULL;
    if (!tl_cuda_ok(cudaMalloc(&payload, 2 * sizeof(double)), "cudaMalloc", error))
        return false;
    gpu->value = payload;
    gpu->status = (int *)(gpu->value + 1);
    return create_handles(gpu, error);
}

void tl_gpu_close(tl_gpu *gpu)
{
    tl_error error;
    if (gpu->solver && !tl_cusolver_ok(cusolverDnDestroy(gpu->solver), "cusolverDnDestroy", &error))
        tl_warn("%s", error.message);
    if (gpu->blas && !tl_cublas_ok(cublasDestroy(gpu->blas), "cublasDestroy", &error))
        tl_warn("%s", error.message);
    tl_cuda_warn_on_failure(cudaFree(gpu->workspace), "cudaFree");
    tl_cuda_warn_on_failure(cudaFree(gpu->value), "cudaFree");
}

bool tl_gpu_reserve_workspace(tl_gpu *gpu, size_t bytes, tl_error *error)
{
    if (gpu->workspace && bytes <= gpu->workspace_bytes)
        return true;
    if (!tl_cuda_ok(cudaStreamSynchronize(gpu->stream), "cudaStreamSynchronize", error) ||
        !tl_cuda_ok(cudaFree(gpu->workspace), "cudaFree", error))
        return false;
    gpu->workspace = NULL;
    gpu->workspace_bytes = bytes > sizeof(double) ? bytes : sizeof(double);
    return tl_cuda_ok(cudaMalloc(&gpu->workspace, gpu->workspace_bytes), "cudaMalloc", error);
}
