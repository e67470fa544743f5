/* vendor-rate dpotrf|dgemm N: prints the best Gflop/s of NVIDIA's own routine on the first GPU,
 * with the matrix already there. It is the yardstick of gpu-check. */
#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <cusolverDn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    TRIES = 3, /* the first one warms up */
};

#define MUST(call) require((call) == 0, #call)

static void require(bool holds, const char *what)
{
    if (holds)
        return;
    fprintf(stderr, "vendor-rate: %s failed\n", what);
    exit(3);
}

typedef struct bench {
    int n;
    cudaStream_t stream;
    cublasHandle_t blas;
    cusolverDnHandle_t solver;
    double *diagonals; /* pinned; the value of each of the 2n diagonals */
    double *a, *work;
    int work_count;
    int *info;
} bench;

/* A Toeplitz matrix needs no copy on the host. Its heavy diagonal makes it positive definite. */
static void load(const bench *self, double *matrix)
{
    const size_t n = (size_t)self->n;
    for (size_t column = 0; column < n; column++)
        MUST(cudaMemcpyAsync(matrix + column * n, self->diagonals + n - column, n * sizeof(double),
                             cudaMemcpyHostToDevice, self->stream));
}

static void set_up(bench *self, bool factors)
{
    const size_t n = (size_t)self->n;
    MUST(cudaSetDevice(0));
    MUST(cudaStreamCreateWithFlags(&self->stream, cudaStreamNonBlocking));
    MUST(cublasCreate(&self->blas));
    MUST(cublasSetStream(self->blas, self->stream));
    MUST(cusolverDnCreate(&self->solver));
    MUST(cusolverDnSetStream(self->solver, self->stream));
    MUST(cudaMallocHost((void **)&self->diagonals, 2 * n * sizeof(double)));
    for (size_t i = 0; i < 2 * n; i++)
        self->diagonals[i] = i == n ? (double)n : drand48() - 0.5;
    MUST(cudaMalloc((void **)&self->a, n * n * sizeof(double)));
    MUST(cudaMalloc((void **)&self->info, sizeof(int)));
    if (factors)
        MUST(cusolverDnDpotrf_bufferSize(self->solver, CUBLAS_FILL_MODE_LOWER, self->n, self->a,
                                         self->n, &self->work_count));
    const size_t work_count = factors ? (size_t)self->work_count + 1 : n * n;
    MUST(cudaMalloc((void **)&self->work, work_count * sizeof(double)));
    if (!factors)
        load(self, self->work);
}

static void launch(const bench *self, bool factors)
{
    const int n = self->n;
    const double minus_one = -1, one = 1;
    if (factors)
        MUST(cusolverDnDpotrf(self->solver, CUBLAS_FILL_MODE_LOWER, n, self->a, n, self->work,
                              self->work_count, self->info));
    else
        MUST(cublasDgemm(self->blas, CUBLAS_OP_N, CUBLAS_OP_T, n, n, n, &minus_one, self->work, n,
                         self->work, n, &one, self->a, n));
}

static double time_once(const bench *self, bool factors)
{
    cudaEvent_t start, end;
    float milliseconds = 0;
    int *info = NULL;
    MUST(cudaEventCreateWithFlags(&start, cudaEventDefault));
    MUST(cudaEventCreateWithFlags(&end, cudaEventDefault));
    MUST(cudaMallocHost((void **)&info, sizeof *info));
    *info = 0;
    load(self, self->a);
    MUST(cudaEventRecord(start, self->stream));
    launch(self, factors);
    MUST(cudaEventRecord(end, self->stream));
    if (factors)
        MUST(cudaMemcpyAsync(info, self->info, sizeof *info, cudaMemcpyDeviceToHost, self->stream));
    MUST(cudaStreamSynchronize(self->stream));
    MUST(cudaEventElapsedTime(&milliseconds, start, end));
    require(*info == 0, "the factorisation");
    MUST(cudaFreeHost(info));
    MUST(cudaEventDestroy(start));
    MUST(cudaEventDestroy(end));
    return 1e-3 * milliseconds;
}

static void tear_down(const bench *self)
{
    MUST(cudaFree(self->work));
    MUST(cudaFree(self->info));
    MUST(cudaFree(self->a));
    MUST(cudaFreeHost(self->diagonals));
    MUST(cusolverDnDestroy(self->solver));
    MUST(cublasDestroy(self->blas));
    MUST(cudaStreamDestroy(self->stream));
}

int main(int argc, char **argv)
{
    const long order = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
    const bool factors = order > 0 && strcmp(argv[1], "dpotrf") == 0;
    /* These routines index with 32 bits. */
    if (order < 1 || order > 46340 || (!factors && strcmp(argv[1], "dgemm") != 0)) {
        fputs("usage: vendor-rate dpotrf|dgemm N, with N from 1 to 46340\n", stderr);
        return 2;
    }
    bench self = {.n = (int)order};
    set_up(&self, factors);
    const double n = (double)order;
    const double flops = factors ? n * (n + 1) * (2 * n + 1) / 6 : 2 * n * n * n;
    double best = 0;
    for (int i = 0; i < TRIES; i++) {
        const double gflops = flops / time_once(&self, factors) / 1e9;
        best = gflops > best ? gflops : best;
    }
    tear_down(&self);
    printf("%.6g\n", best);
    return 0;
}
