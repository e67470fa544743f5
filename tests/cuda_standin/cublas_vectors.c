/* cuBLAS's routines on vectors of doubles with unit stride, in both pointer modes; and memset. */
#include "tests/cuda_standin/standin.h"

#include <cblas.h>
#include <cublas_v2.h>
#include <string.h>

typedef struct routine {
    int rows, columns, stride;
    bool transposed;
    double alpha, beta;
    bool alpha_on_device; /* then it is the last access */
} routine;

cublasStatus_t cublasSetPointerMode(cublasHandle_t handle, cublasPointerMode_t mode)
{
    if (standin_injects_failure(__func__))
        return CUBLAS_STATUS_NOT_INITIALIZED;
    handle->scalars_on_device = mode == CUBLAS_POINTER_MODE_DEVICE;
    return CUBLAS_STATUS_SUCCESS;
}

static standin_access vector(const double *address, int length, int step, bool writes)
{
    if (step != 1)
        standin_fault("the stand-in takes only vectors with unit stride");
    return standin_on_device(address, (size_t)length * sizeof *address, writes);
}

static cublasStatus_t launch(cublasHandle_t handle, routine r, standin_work work)
{
    if (standin_injects_failure(work.entry_point))
        return CUBLAS_STATUS_EXECUTION_FAILED;
    work.arguments = &r;
    work.argument_bytes = sizeof r;
    standin_enqueue(handle->stream, &work);
    return CUBLAS_STATUS_SUCCESS;
}

static standin_access take_alpha(cublasHandle_t handle, const double *alpha, routine *r)
{
    r->alpha_on_device = handle->scalars_on_device;
    if (r->alpha_on_device)
        return vector(alpha, 1, 1, false);
    r->alpha = *alpha;
    return (standin_access){0};
}

static double alpha_of(const routine *r, const double *on_device)
{
    return r->alpha_on_device ? *on_device : r->alpha;
}

static void perform_scal(const void *arguments, void *const *memory)
{
    const routine *const r = arguments;
    cblas_dscal(r->rows, alpha_of(r, memory[1]), memory[0], 1);
}

cublasStatus_t cublasDscal(cublasHandle_t handle, int n, const double *alpha, double *x, int incx)
{
    routine r = {.rows = n};
    const standin_access scalar = take_alpha(handle, alpha, &r);
    return launch(handle, r,
                  (standin_work){"cublasDscal", perform_scal,
                                 .accesses = {vector(x, n, incx, true), scalar}});
}

static void perform_axpy(const void *arguments, void *const *memory)
{
    const routine *const r = arguments;
    cblas_daxpy(r->rows, alpha_of(r, memory[2]), memory[0], 1, memory[1], 1);
}

cublasStatus_t cublasDaxpy(cublasHandle_t handle, int n, const double *alpha, const double *x,
                           int incx, double *y, int incy)
{
    routine r = {.rows = n};
    const standin_access scalar = take_alpha(handle, alpha, &r);
    return launch(
        handle, r,
        (standin_work){"cublasDaxpy", perform_axpy,
                       .accesses = {vector(x, n, incx, false), vector(y, n, incy, true), scalar}});
}

static void perform_dot(const void *arguments, void *const *memory)
{
    const routine *const r = arguments;
    *(double *)memory[2] = cblas_ddot(r->rows, memory[0], 1, memory[1], 1);
}

cublasStatus_t cublasDdot(cublasHandle_t handle, int n, const double *x, int incx, const double *y,
                          int incy, double *result)
{
    if (!handle->scalars_on_device)
        standin_fault("cublasDdot blocks in host pointer mode");
    return launch(handle, (routine){.rows = n},
                  (standin_work){"cublasDdot", perform_dot,
                                 .accesses = {vector(x, n, incx, false), vector(y, n, incy, false),
                                              vector(result, 1, 1, true)}});
}

static void perform_gemv(const void *arguments, void *const *memory)
{
    const routine *const r = arguments;
    if (r->beta == 0) /* cuBLAS then does not read y, but OpenBLAS may carry a NaN over */
        memset(memory[2], 0, (size_t)(r->transposed ? r->columns : r->rows) * sizeof(double));
    cblas_dgemv(CblasColMajor, r->transposed ? CblasTrans : CblasNoTrans, r->rows, r->columns,
                r->alpha, memory[0], r->stride, memory[1], 1, r->beta, memory[2], 1);
}

cublasStatus_t cublasDgemv(cublasHandle_t handle, cublasOperation_t trans, int m, int n,
                           const double *alpha, const double *A, int lda, const double *x, int incx,
                           const double *beta, double *y, int incy)
{
    if (handle->scalars_on_device)
        standin_fault("the stand-in's cublasDgemv takes its scalars from the host");
    const bool transposed = trans != CUBLAS_OP_N;
    return launch(handle, (routine){m, n, lda, transposed, *alpha, *beta, false},
                  (standin_work){"cublasDgemv", perform_gemv,
                                 .accesses = {standin_matrix(A, m, n, lda, sizeof *A, false),
                                              vector(x, transposed ? m : n, incx, false),
                                              vector(y, transposed ? n : m, incy, true)}});
}

typedef struct filling {
    int value;
    size_t bytes;
} filling;

static void perform_memset(const void *arguments, void *const *memory)
{
    const filling *const fill = arguments;
    memset(memory[0], fill->value, fill->bytes);
}

cudaError_t cudaMemsetAsync(void *devPtr, int value, size_t count, cudaStream_t stream)
{
    if (standin_injects_failure(__func__))
        return cudaErrorLaunchFailure;
    standin_enqueue(stream, &(standin_work){__func__, perform_memset, &(filling){value, count},
                                            sizeof(filling),
                                            .accesses = {standin_on_device(devPtr, count, true)}});
    return cudaSuccess;
}
