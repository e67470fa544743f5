/* cuSOLVER's handle and its Cholesky factorisation. */
#include "tests/cuda_standin/standin.h"

#include <cusolverDn.h>
#include <lapacke.h>
#include <stdlib.h>
#include <string.h>

cusolverStatus_t cusolverDnCreate(cusolverDnHandle_t *handle)
{
    if (standin_injects_failure(__func__))
        return CUSOLVER_STATUS_ALLOC_FAILED;
    *handle = calloc(1, sizeof **handle);
    return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t cusolverDnDestroy(cusolverDnHandle_t handle)
{
    free(handle);
    return standin_injects_failure(__func__) ? CUSOLVER_STATUS_NOT_INITIALIZED
                                             : CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t cusolverDnSetStream(cusolverDnHandle_t handle, cudaStream_t streamId)
{
    if (standin_injects_failure(__func__))
        return CUSOLVER_STATUS_NOT_INITIALIZED;
    handle->stream = streamId;
    return CUSOLVER_STATUS_SUCCESS;
}

typedef struct factorisation {
    size_t element_bytes;
    cublasFillMode_t half;
    int n, lda, work_elements;
} factorisation;

/* Any size that grows with n will do: the point is that the caller must ask. */
static int elements_of_work(int n)
{
    return 8 * n;
}

static cusolverStatus_t report_size(const char *name, int n, int *elements)
{
    *elements = elements_of_work(n);
    return standin_injects_failure(name) ? CUSOLVER_STATUS_INTERNAL_ERROR : CUSOLVER_STATUS_SUCCESS;
}

/* NOLINTBEGIN(readability-non-const-parameter): cuSOLVER's own prototypes */
cusolverStatus_t cusolverDnSpotrf_bufferSize(cusolverDnHandle_t handle, cublasFillMode_t uplo,
                                             int n, float *A, int lda, int *Lwork)
{
    (void)handle, (void)uplo, (void)A, (void)lda;
    return report_size(__func__, n, Lwork);
}

cusolverStatus_t cusolverDnDpotrf_bufferSize(cusolverDnHandle_t handle, cublasFillMode_t uplo,
                                             int n, double *A, int lda, int *Lwork)
{
    (void)handle, (void)uplo, (void)A, (void)lda;
    return report_size(__func__, n, Lwork);
}
/* NOLINTEND(readability-non-const-parameter) */

static void perform_potrf(const void *arguments, void *const *memory)
{
    const factorisation *const f = arguments;
    const char half = f->half == CUBLAS_FILL_MODE_LOWER ? 'L' : 'U';
    memset(memory[1], 0xff, f->work_elements * f->element_bytes);
    *(int *)memory[2] = f->element_bytes == sizeof(float)
                            ? LAPACKE_spotrf_work(LAPACK_COL_MAJOR, half, f->n, memory[0], f->lda)
                            : LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, half, f->n, memory[0], f->lda);
}

static cusolverStatus_t potrf(const char *name, cusolverDnHandle_t handle, factorisation f, void *a,
                              void *workspace, int *info)
{
    if (standin_injects_failure(name) || !workspace || f.work_elements < elements_of_work(f.n))
        return CUSOLVER_STATUS_INVALID_VALUE;
    const standin_work work = {
        name,
        perform_potrf,
        &f,
        sizeof f,
        {standin_matrix(a, f.n, f.n, f.lda, f.element_bytes, true),
         standin_on_device(workspace, f.work_elements * f.element_bytes, true),
         standin_on_device(info, sizeof *info, true)}};
    standin_enqueue(handle->stream, &work);
    return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t cusolverDnSpotrf(cusolverDnHandle_t handle, cublasFillMode_t uplo, int n, float *A,
                                  int lda, float *Workspace, int Lwork, int *devInfo)
{
    return potrf(__func__, handle, (factorisation){sizeof *A, uplo, n, lda, Lwork}, A, Workspace,
                 devInfo);
}

cusolverStatus_t cusolverDnDpotrf(cusolverDnHandle_t handle, cublasFillMode_t uplo, int n,
                                  double *A, int lda, double *Workspace, int Lwork, int *devInfo)
{
    return potrf(__func__, handle, (factorisation){sizeof *A, uplo, n, lda, Lwork}, A, Workspace,
                 devInfo);
}
